//! A GPU gives the processor's results bit for bit: an emulated one always, and a real one where there is one.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use tepui::graph::CoreDistance;
use tepui::methods::classify::{Method, Weighting};
use tepui::tuning::EngineChoice;
use tepui::*;

use crate::emulator::{Counts, Emulator};
use crate::generate::{ALL, Kind, Table, pick, rng};

fn on<T: Send>(device: Device, job: impl FnOnce(&Monitor) -> Result<T> + Send) -> Result<T> {
    Run { device, ..Run::default() }.watch(job, |_| ControlFlow::Continue(()))
}

/// The tree, the lists, and what new rows get.
fn results(
    table: &Table,
    new: &Table,
    metric: Metric,
    min_samples: usize,
    monitor: &Monitor,
) -> Result<impl PartialEq + Send + use<>> {
    let params = GraphParams {
        metric,
        max_min_samples: min_samples,
        engine: EngineChoice::Int8,
        ..GraphParams::default()
    };
    let graph = DensityGraph::fit(&table.data(), &params, monitor)?;
    let hierarchy = graph.hierarchy(min_samples, 10, monitor)?;
    let new = hierarchy
        .clusters(&Selection::default(), Guidance::default(), monitor)?
        .predict(&new.data(), monitor)?;
    Ok((hierarchy.tree().clone(), graph.lists(0, monitor)?, new.labels, new.outlier_scores))
}

/// Fitted rows and 300 new ones, a metric and `min_samples`.
fn case(seed: u64, n: usize, dims: &[usize]) -> (Table, Table, Metric, usize) {
    let (rng, kind) = (&mut rng(seed), ALL[seed as usize % ALL.len()]);
    let (all, rows) = (Table::new(kind, n + 300, pick(rng, dims), rng), Vec::from_iter(0..n + 300));
    let metric = if seed % 3 == 1 { Metric::Cosine } else { Metric::Euclidean };
    (all.select(&rows[..n]), all.select(&rows[n..]), metric, pick(rng, &[1, 4, 10, 40]))
}

#[test]
fn an_emulated_gpu_changes_nothing() {
    let counts = Arc::<Counts>::default();
    for seed in 0..11 {
        let (table, new, metric, min_samples) = case(seed, 700 + 70 * seed as usize, &[8, 40]);
        // Room for a block or two at a time, for the items and little else, or for everything.
        let room = [150_000, 450_000, 1 << 30][(seed as usize + seed as usize / 3) % 3];
        let gpu = Monitor::with_gpu(Emulator::new(room, pick(&mut rng(seed), &[0, 1 << 20]), &counts));
        let [found, expected] = [gpu, Monitor::default()]
            .map(|monitor| results(&table, &new, metric, min_samples, &monitor).unwrap());
        assert!(found == expected, "seed {seed}");
    }
    let Counts { answered, crowded, again, paged } = &*counts;
    assert!([answered, crowded, again, paged].iter().all(|count| count.load(Relaxed) > 10), "{counts:?}");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_real_gpu_changes_nothing() {
    for seed in 0..40 {
        let (table, new, metric, min_samples) = case(seed, 900 + 500 * seed as usize, &[8, 40, 64, 200, 390]);
        let [found, expected] = [Device::Cuda, Device::Cpu]
            .map(|device| on(device, |monitor| results(&table, &new, metric, min_samples, monitor)).unwrap());
        assert!(found == expected, "seed {seed}");
    }
}

/// Pairwise weighting stretches distances, and the all-points core searches within fixed radii.
#[test]
fn other_methods_use_the_gpu_and_change_nothing() {
    let table = Table::new(Kind::Blobs, 600, 36, &mut rng(5));
    let labels: Vec<i32> = (0..600).map(|row| if row % 50 == 0 { row / 50 % 3 } else { -1 }).collect();
    let classify = |monitor: &Monitor| {
        let (method, weighting, core_distance) =
            (Method::Expansion, Weighting::Pairwise, CoreDistance::AllPoints);
        let classifier = Classifier { method, weighting, core_distance, ..Classifier::default() };
        Ok(classifier.fit(&table.data(), &labels, monitor)?.labels())
    };
    let (expected, counts) = (classify(&Monitor::default()), Arc::<Counts>::default());
    assert_eq!(classify(&Monitor::with_gpu(Emulator::new(1 << 30, 1 << 20, &counts))), expected);
    assert!(counts.answered.load(Relaxed) > 0);
    assert_eq!(
        on(if Device::Cuda.check().is_ok() { Device::Cuda } else { Device::Auto }, classify),
        expected
    );
}

#[test]
fn what_a_gpu_cannot_do_is_refused() {
    let table = Table::new(Kind::Blobs, 600, 40, &mut rng(0));
    let refusal = |metric, room| {
        let monitor = Monitor::with_gpu(Emulator::new(room, 0, &Arc::default()));
        DensityGraph::fit(&table.data(), &GraphParams { metric, ..GraphParams::default() }, &monitor)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(Metric::Euclidean, 50_000).contains("too little free memory"));
    assert!(refusal(Metric::Manhattan, 1 << 30).contains("use auto or cpu"));
    let fit = on(Device::Cuda, |monitor| DensityGraph::fit(&table.data(), &GraphParams::default(), monitor));
    assert_eq!(fit.map(drop), Device::Cuda.check());
}
