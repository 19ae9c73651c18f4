//! Every method's estimates of memory against its true peak. It is a program of its own, since it counts all allocations.
//!
//! Under a cap, a job is refused where an estimate does not fit, and aborts where an allocation does not. So if the
//! memory in use never passes the highest mark that an estimate has asked for, no cap can make it abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use tepui::methods::classify::{Method, Weighting};
use tepui::methods::peaks::{Cutoff, DensityKernel};
use tepui::*;

/// Buffers that do not grow with the rows, and estimates too small to be tried. `memory::MARGIN` covers these.
const FIXED: usize = 3 << 19;
/// The same where rows are compared in tiles, for which each thread has buffers.
const FIXED_FOR_TILES: usize = 20 << 20;
/// An estimate may be this many times the peak. More would refuse jobs that fit.
const CAUTION: f64 = 2.5;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
/// The highest mark that was asked for, and the most by which the memory in use has passed it.
static MARK: AtomicUsize = AtomicUsize::new(0);
static EXCESS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: Every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let Some(estimate) = memory::estimate_behind(layout) {
            MARK.fetch_max(IN_USE.load(Relaxed) + estimate, Relaxed);
        } else {
            let in_use = IN_USE.fetch_add(layout.size(), Relaxed) + layout.size();
            PEAK.fetch_max(in_use, Relaxed);
            EXCESS.fetch_max(in_use.saturating_sub(MARK.load(Relaxed)), Relaxed);
        }
        // SAFETY: The caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        if memory::estimate_behind(layout).is_none() {
            IN_USE.fetch_sub(layout.size(), Relaxed);
        }
        // SAFETY: The caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Measures jobs on one table, and collects what is wrong with their estimates.
struct Scales<'a> {
    name: &'a str,
    n_rows: usize,
    faults: &'a mut Vec<String>,
}

impl Scales<'_> {
    fn weigh<T: Send>(&mut self, job: &str, work: impl FnOnce(&Monitor) -> Result<T> + Send) -> T {
        let before = IN_USE.load(Relaxed);
        [(&PEAK, before), (&MARK, before), (&EXCESS, 0)]
            .iter()
            .for_each(|(count, start)| count.store(*start, Relaxed));
        let result = Run { threads: Some(2), ..Run::default() }.watch(work, |_| ControlFlow::Continue(()));
        let [peak, mark, excess] =
            [PEAK.load(Relaxed) - before, MARK.load(Relaxed) - before, EXCESS.load(Relaxed)];
        let [per_row, estimate, beyond] = [peak, mark, excess].map(|bytes| bytes / self.n_rows);
        let line =
            format!("{}, {job}: {per_row} bytes a row, {estimate} estimated, {beyond} beyond", self.name);
        println!("{line}");
        let fixed = if self.name == "narrow" { FIXED } else { FIXED_FOR_TILES };
        if excess > fixed || mark as f64 > CAUTION * (peak + fixed) as f64 {
            self.faults.push(line);
        }
        result.unwrap()
    }
}

/// Rows around ten centres, and the classes of one in a hundred.
fn blobs(n_rows: usize, n_columns: usize) -> (Vec<f64>, Vec<i32>) {
    let mut rng = SmallRng::seed_from_u64(1);
    let centres = Vec::from_iter((0..10 * n_columns).map(|_| 20.0 * rng.random::<f64>()));
    let values =
        (0..n_rows * n_columns).map(|at| centres[at % centres.len()] + rng.random::<f64>()).collect();
    (values, (0..n_rows as i32).map(|row| if row % 1000 < 10 { row % 10 } else { -1 }).collect())
}

fn results(clustering: &Clustering, monitor: &Monitor) -> Result<()> {
    let hierarchy = clustering.hierarchy().build(monitor)?;
    black_box((clustering.labels(), clustering.probabilities(), hierarchy.outlier_scores()));
    Ok(())
}

fn weigh_fits(scales: &mut Scales, data: &Data, metric: Metric) {
    let (plain, unguided) = (Hdbscan { metric, ..Hdbscan::default() }, Guidance::default());
    for (job, hdbscan) in
        [("HDBSCAN", plain), ("min_samples 50", Hdbscan { min_samples: Some(50.into()), ..plain })]
    {
        let fitted = scales.weigh(job, |monitor| {
            let fitted = hdbscan.fit(data, unguided, monitor)?;
            results(&fitted, monitor).map(|()| fitted)
        });
        scales.weigh("predict", |monitor| fitted.predict(data, monitor));
    }
}

fn weigh_methods(scales: &mut Scales, data: &Data, labels: &[i32]) {
    let (plain, unguided, guided) = (Hdbscan::default(), Guidance::default(), Guidance::labels(labels));
    let selecting = |selection| Hdbscan { selection, ..plain };
    for (job, hdbscan, guidance) in [
        ("automatic sizes", Hdbscan { min_cluster_size: Size::Auto, ..plain }, unguided),
        ("least sizes", Hdbscan { min_cluster_size: 2.into(), ..plain }, unguided),
        ("topics", Hdbscan { smooth: Smooth::Always, ..Hdbscan::automatic() }, unguided),
        ("guided", plain, guided),
        ("assigned noise", selecting(Selection { assign_noise: true, ..Selection::default() }), unguided),
        ("a count", selecting(Selection { n_clusters: Some(300), ..Selection::default() }), unguided),
    ] {
        scales.weigh(job, |monitor| results(&hdbscan.fit(data, guidance, monitor)?, monitor));
    }
    let dbscan = scales.weigh("DBSCAN", |monitor| Dbscan::default().fit(data, monitor));
    scales.weigh("DBSCAN's predict", |monitor| dbscan.predict(data, monitor));
    let optics = scales.weigh("OPTICS", |monitor| {
        Optics { min_cluster_size: Some(100), ..Optics::default() }.fit(data, monitor)
    });
    scales.weigh("ordering", |monitor| Ok(optics.hierarchy().build(monitor)?.ordering()));
    scales.weigh("linkage", |monitor| Ok(optics.hierarchy().build(monitor)?.linkage()));
    scales.weigh("condensed rows", |monitor| Ok(optics.hierarchy().build(monitor)?.condensed_rows()));
    scales.weigh("membership", |monitor| optics.membership(None, monitor));
    scales.weigh("GLOSH", |monitor| OutlierScores::default().fit(data, monitor));
    let outliers = scales.weigh("outliers", |monitor| OutlierDetector::default().fit(data, monitor));
    scales.weigh("their scores", |monitor| outliers.scores(data, monitor));

    let expansion = |weighting| Classifier { method: Method::Expansion, weighting, ..Classifier::default() };
    let spreading = [Method::Auto, Method::Diffusion, Method::Gfhf, Method::Rmgt]
        .map(|method| Classifier { method, ..Classifier::default() });
    for classifier in spreading.into_iter().chain([Weighting::Tree, Weighting::Pairwise].map(expansion)) {
        let job = format!("{:?} {:?}", classifier.method, classifier.weighting);
        let fitted = scales.weigh(&job, |monitor| classifier.fit(data, labels, monitor));
        if matches!(classifier.method, Method::Auto | Method::Expansion) {
            scales.weigh("its predict", |monitor| fitted.predict(data, monitor));
        }
    }
    scales.weigh("SSDBSCAN", |monitor| Ssdbscan::default().fit(data, labels, monitor));
    scales.weigh("HISSCLU", |monitor| Hissclu::default().fit(data, labels, monitor));

    let nearest = DensityPeaks { kernel: DensityKernel::Knn, ..DensityPeaks::default() };
    let close = DensityPeaks { cutoff: Cutoff::Fraction(0.001), ..DensityPeaks::default() };
    scales.weigh("peaks", |monitor| close.fit(data, unguided, monitor));
    let peaks = scales.weigh("nearest peaks", |monitor| nearest.fit(data, unguided, monitor));
    scales.weigh("its predict", |monitor| peaks.place(data, monitor));
    scales.weigh("projection", |monitor| {
        ConstraintProjection::default().fit(data, guided)?.transform(data, monitor)
    });
    let smoothing = scales.weigh("smoothing", |monitor| GraphSmoothing::default().fit(data, monitor));
    scales.weigh("its transform", |monitor| smoothing.transform(data, monitor));
    scales.weigh("DBCV", |monitor| {
        metrics::dbcv(
            data,
            &Vec::from_iter((0..labels.len() as i32).map(|row| row % 10)),
            Metric::Euclidean,
            monitor,
        )
    });

    let graph = scales.weigh("graph", |monitor| DensityGraph::fit(data, &GraphParams::default(), monitor));
    let sweep = SweepParams { min_samples: vec![2, 4, 8, 16], ..SweepParams::default() };
    scales.weigh("sweep", |monitor| graph.sweep(&sweep, unguided, monitor));
    scales.weigh("suggest", |monitor| graph.suggest(labels, 10, monitor));

    let bubbles = BubbleHdbscan { n_bubbles: 2000, ..BubbleHdbscan::default() };
    scales.weigh("bubbles", |monitor| bubbles.fit(data, unguided, monitor));
    scales.weigh("stream", |monitor| {
        let mut stream = Stream::new(&bubbles)?;
        stream.push(data, None, monitor)?;
        stream.update(monitor)?;
        stream.predict(data, monitor)
    });
}

#[test]
fn no_method_uses_more_memory_than_it_has_asked_for() {
    let faults = &mut Vec::new();
    let (n_rows, (values, labels)) = (20_000, blobs(20_000, 2));
    let (data, scales) =
        (&Data::dense(&values[..], 2).unwrap(), &mut Scales { name: "narrow", n_rows, faults });
    weigh_fits(scales, data, Metric::Euclidean);
    weigh_methods(scales, data, &labels);
    for (name, n_rows, n_columns, metric) in [
        ("wide", 12_000, 64, Metric::Euclidean),
        ("30 columns", 3000, 30, Metric::Euclidean),
        ("embeddings", 1500, 384, Metric::Cosine),
        ("correlation", 1500, 128, Metric::Correlation),
        ("manhattan", 1500, 128, Metric::Manhattan),
        ("hamming", 1500, 128, Metric::Hamming),
    ] {
        let values = Vec::from_iter(blobs(n_rows, n_columns).0.into_iter().map(|value| value as f32));
        weigh_fits(
            &mut Scales { name, n_rows, faults },
            &Data::dense(&values[..], n_columns).unwrap(),
            metric,
        );
    }

    let (n_rows, line) = (1500, blobs(1500, 1).0);
    let distances = Arc::new(Vec::from_iter(
        (0..n_rows * n_rows).map(|at| (line[at / n_rows] - line[at % n_rows]).abs()),
    ));
    for (name, data) in [
        ("distances", Data::dense(&distances[..], n_rows)),
        ("shared", Data::shared(distances.clone(), n_rows)),
    ] {
        weigh_fits(&mut Scales { name, n_rows, faults }, &data.unwrap(), Metric::Precomputed);
    }

    let (n_rows, stored) = (2000, 40);
    let offsets = Vec::from_iter((0..=n_rows).map(|row| row * stored));
    let columns = Vec::from_iter(
        (0..n_rows * stored).map(|at| (at % stored * 50 + at / stored * (at % 7 + 1) % 50) as u32),
    );
    let values = blobs(n_rows, stored).0;
    for metric in [Metric::Cosine, Metric::Jaccard, Metric::Precomputed] {
        let data = Data::sparse(&offsets, &columns, &values[..], n_rows).unwrap();
        weigh_fits(&mut Scales { name: &format!("sparse {}", metric.name()), n_rows, faults }, &data, metric);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
