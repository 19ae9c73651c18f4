//! Every method on every kind of input, with few, equal, missing, unconnected and lightly weighted rows.
//! Each must answer with numbers in range, or refuse.

use rand::prelude::*;
use tepui::graph::CoreDistance;
use tepui::methods::classify::{Method, Weighting};
use tepui::methods::peaks::{Centres, Cutoff, DensityKernel};
use tepui::select::Criterion;
use tepui::*;

use crate::classes::METHODS;
use crate::generate::{METRICS, Table, pick, rng};

fn in_unit_range(values: impl IntoIterator<Item = f64>) -> bool {
    values.into_iter().all(|value| (0.0..=1.0 + 1e-6).contains(&value))
}

fn examine_clustering(clustering: Clustering, data: &Data) -> Result<()> {
    let (monitor, hierarchy, labels) = (&Monitor::default(), clustering.hierarchy(), clustering.labels());
    let scores = hierarchy.outlier_scores();
    let missing = |row: usize| hierarchy.graph().missing_rows().contains(&(row as u32));
    assert!((0..labels.len()).all(|row| if missing(row) {
        labels[row] == -1
    } else {
        in_unit_range([scores[row]])
    }));
    assert!(in_unit_range(clustering.probabilities()) && in_unit_range(clustering.score()));
    assert!(
        in_unit_range(clustering.membership(None, monitor)?)
            && in_unit_range(clustering.membership(Some(data), monitor)?)
    );
    assert!(in_unit_range(clustering.predict(data, monitor)?.probabilities));
    assert_eq!(clustering.medoids(monitor)?.len(), clustering.exemplars().len());
    assert_eq!(hierarchy.linkage().len() + 1, hierarchy.ordering().rows.len());
    assert!(hierarchy.condensed_rows().iter().all(|row| row.lambda.is_finite()));
    assert_eq!(hierarchy.agreement(hierarchy)?, 1.0);
    let Model::Clustering(loaded) =
        Model::from_record(Model::Clustering(clustering.clone()).to_record(), monitor).unwrap()
    else {
        panic!("another kind")
    };
    assert_eq!(loaded.labels(), labels);
    Ok(())
}

fn examine_classification(classification: Classification, data: &Data) -> Result<()> {
    let new = classification.predict(data, &Monitor::default())?;
    for shares in
        [classification.confidences(), classification.distributions()?, new.confidences, new.distributions]
    {
        assert!(in_unit_range(shares.into_iter().map(f64::from)));
    }
    Model::from_record(Model::Classification(classification.clone()).to_record(), &Monitor::default())
        .unwrap();
    classification.groups().map_or(Ok(()), |groups| examine_clustering(groups.clone(), data))
}

fn examine(method: u64, data: &Data, metric: Metric, rng: &mut SmallRng) -> Result<()> {
    let (monitor, min_samples, assign_noise) = (&Monitor::default(), pick(rng, &[1, 2, 3, 9]), rng.random());
    let labels: Vec<i32> = (0..data.n_rows()).map(|_| pick(rng, &[-1, -1, -1, 0, 1, 5])).collect();
    let guidance = pick(rng, &[Guidance::default(), Guidance::labels(&labels)]);
    let core_distance = pick(rng, &[CoreDistance::Knn, CoreDistance::Knn, CoreDistance::AllPoints]);
    let n_clusters = pick(rng, &[None, None, Some(1), Some(3)]);
    let criterion = pick(rng, &[Criterion::BCubed, Criterion::Constraints]);
    let selection = Selection {
        assign_noise,
        n_clusters,
        criterion,
        allow_single_cluster: rng.random(),
        ..Selection::default()
    };
    let graph = || {
        DensityGraph::fit(
            data,
            &GraphParams { metric, max_min_samples: 4, ..GraphParams::default() },
            monitor,
        )
    };
    match method {
        0 | 1 => {
            let (min_cluster_size, min_samples) =
                (pick(rng, &[Size::Auto, 2.into(), 4.into()]), pick(rng, &[None, Some(min_samples.into())]));
            examine_clustering(
                Hdbscan {
                    min_cluster_size,
                    min_samples,
                    metric,
                    core_distance,
                    selection,
                    ..Hdbscan::default()
                }
                .fit(data, guidance, monitor)?,
                data,
            )
        }
        2 => {
            let dbscan = Dbscan {
                eps: pick(rng, &[0.3, 1.0, f64::INFINITY]),
                min_samples,
                border: rng.random(),
                assign_noise,
                metric,
                ..Dbscan::default()
            };
            examine_clustering(dbscan.fit(data, monitor)?, data)
        }
        3 => examine_classification(
            Classifier { method: pick(rng, &METHODS), metric, ..Classifier::default() }
                .fit(data, &labels, monitor)?,
            data,
        ),
        4 => {
            let (method, weighting) = (Method::Expansion, pick(rng, &[Weighting::Tree, Weighting::Pairwise]));
            let classifier =
                Classifier { method, weighting, min_samples, core_distance, metric, ..Classifier::default() };
            examine_classification(classifier.fit(data, &labels, monitor)?, data)
        }
        5 => examine_classification(
            Ssdbscan { min_samples, assign_noise, metric }.fit(data, &labels, monitor)?,
            data,
        ),
        6 => examine_classification(
            Hissclu { min_samples, assign_noise, metric, ..Hissclu::default() }
                .fit(data, &labels, monitor)?,
            data,
        ),
        7 => {
            let kernel = pick(rng, &[DensityKernel::Gaussian, DensityKernel::Cutoff, DensityKernel::Knn]);
            let (centres, cutoff) = (
                pick(rng, &[Centres::Auto, Centres::Count(3)]),
                pick(rng, &[Cutoff::Fraction(0.02), Cutoff::Auto]),
            );
            let peaks = DensityPeaks { centres, kernel, cutoff, min_samples: 3, halo: rng.random(), metric }
                .fit(data, guidance, monitor)?;
            assert!(
                peaks
                    .centres()
                    .iter()
                    .all(|&row| peaks.densities()[row].is_finite() && peaks.deltas()[row].is_finite())
            );
            Model::from_record(Model::Peaks(peaks.clone()).to_record(), monitor).unwrap();
            peaks.predict(data, monitor).map(drop)
        }
        8 => {
            let sweep = graph()?.sweep(
                &SweepParams { min_samples: vec![4, 1, 2], min_cluster_size: None, selection },
                guidance,
                monitor,
            )?;
            assert!(
                sweep.settings.iter().all(|setting| setting.score.is_finite())
                    && in_unit_range(sweep.agreement)
            );
            graph()?.suggest(&labels, 3, monitor).map(drop)
        }
        9 => metrics::dbcv(data, &labels, metric, monitor)
            .map(|dbcv| assert!(in_unit_range([dbcv.score.abs()]))),
        10 => GraphSmoothing { n_components: 2, metric, ..GraphSmoothing::default() }
            .fit(data, monitor)?
            .transform(data, monitor)
            .map(drop),
        11 => Ssdpc { peaks: DensityPeaks { metric, ..DensityPeaks::default() }, n_components: None }
            .fit(data, guidance, monitor)
            .map(drop),
        _ => OutlierScores { metric, ..OutlierScores::default() }.fit(data, monitor).map(drop),
    }
}

#[test]
fn every_method_answers_or_refuses() {
    let (mut answered, mut failed) = (0, Vec::new());
    for seed in 0..4000 {
        let rng = &mut rng(seed);
        let (n, known) = (pick(rng, &[1, 2, 3, 6, 14, 40]), pick(rng, &METRICS));
        let metric = pick(rng, &[Metric::Precomputed, Metric::Euclidean, known, known]);
        let dim = match metric {
            Metric::Precomputed => n,
            Metric::Haversine => 2,
            _ => pick(rng, &[1, 3, 34]),
        };
        let palettes: [&[f64]; 4] =
            [&[1.0], &[0.0, 1.0], &[0.0, 0.0, 0.0, 0.5, 1.0, 1e-9], &[0.1, 0.2, 0.7, 1.5, 1.1]];
        let palette = pick(rng, &palettes);
        let mut table = Table { values: (0..n * dim).map(|_| pick(rng, palette)).collect(), dim };
        for _ in 0..pick(rng, &[0, 0, 1, n]) {
            table.values[rng.random_range(0..n * dim)] =
                if metric == Metric::Precomputed { f64::INFINITY } else { f64::NAN };
        }
        if metric == Metric::Precomputed {
            (0..n * n).for_each(|at| {
                table.values[at] = table.values[(at / n).min(at % n) * n + (at / n).max(at % n)]
            });
        }
        let (offsets, columns, values) = table.compressed(|value| value != 0.0);
        let data = if rng.random() {
            table.data()
        } else {
            Data::sparse(&offsets, &columns, &values[..], dim).unwrap()
        };
        let weights: Vec<f64> =
            (0..n).map(|row| if row == 0 { 0.3 } else { pick(rng, &[0.0, 0.05, 1.0, 1.0, 6.5]) }).collect();
        let data = if rng.random_bool(0.3) { data.weighted(&weights).unwrap() } else { data };
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            examine(seed % 13, &data, metric, rng)
        })) {
            Ok(result) => answered += usize::from(result.is_ok()),
            Err(_) => failed.push((seed % 13, metric, n, seed)),
        }
    }
    assert_eq!(failed, []);
    assert!(answered > 2000, "only {answered} answers");
}

#[cfg(feature = "ndarray")]
#[test]
fn a_matrix_is_borrowed_only_in_row_order() {
    let rows = ndarray::arr2(&[[0.0f32, 1.0, 2.0], [3.0, 4.0, 5.0]]);
    let data = Data::try_from(rows.view()).unwrap();
    assert_eq!((data.n_rows(), data.n_columns()), (2, 3));
    assert!(Data::try_from(rows.t()).unwrap_err().to_string().contains("as_standard_layout"));
}

#[test]
fn a_given_covariance_reaches_groups_and_filled_rows() {
    let monitor = &Monitor::default();
    let mut values = Vec::from_iter((0..20).flat_map(|row| [f64::from(row), 0.0, 0.0]));
    values[1] = f64::NAN;
    let measure = data::Measure::Covariance(vec![4.0; 3]);
    let data = Data::dense(&values[..], 3).unwrap().measured_by(&measure);
    let hdbscan =
        Hdbscan { min_cluster_size: 2.into(), metric: Metric::StandardEuclidean, ..Hdbscan::default() };
    let estimator = job::Estimator::Hdbscan(hdbscan);
    let last_core = |model: &Model| match model {
        Model::Clustering(clustering) => clustering.hierarchy().core_distances()[19],
        _ => unreachable!(),
    };

    let groups = estimator.fit_groups(&data, &job::Grouping::new(&[0; 20], 1), Guidance::default(), monitor);
    assert_eq!(last_core(groups.unwrap().0[0].as_ref().unwrap()), 0.5);

    let mut job = job::Job::new(estimator);
    job.preparing.fill = true;
    assert_eq!(last_core(&job.fit(&data, Guidance::default(), monitor).unwrap().model), 0.5);
}

#[test]
fn portraits_refuse_a_huge_cluster_number() {
    let (data, monitor) = (Data::dense(&[0.0, 1.0, 2.0][..], 1).unwrap(), &Monitor::default());
    let graph = DensityGraph::fit(&data, &GraphParams::default(), monitor).unwrap();
    assert!(matches!(graph.portraits(&[0, 0, i32::MAX], monitor), Err(Error::Memory { .. })));
}

#[test]
fn the_plot_that_optics_keeps_is_that_of_a_new_walk() {
    let (table, monitor) =
        (Table::bells(&[vec![0.0; 2], vec![30.0; 2]], 50, &mut rng(0)), &Monitor::default());
    let fitted = Optics::default().fit(&table.data(), monitor).unwrap();
    let graph = DensityGraph::fit(&table.data(), &GraphParams::default(), monitor).unwrap();
    let fresh = graph.hierarchy(5, 5, monitor).unwrap();
    for max_eps in [f64::INFINITY, 1.0] {
        let optics = Optics { max_eps, ..Optics::default() };
        assert_eq!(optics.plot(fitted.hierarchy(), monitor), optics.plot(&fresh, monitor));
    }
}
