//! The default classifier's use of the features, its confidence, and the audit of labels.

use rand::prelude::*;
use tepui::methods::classify::Method;
use tepui::record::Record;
use tepui::tuning::EngineChoice;
use tepui::{Classification, Classifier, Metric, Model, Monitor};

use crate::generate::{METRICS, Table, few_labels, pick, rng};

/// Bells of `size` rows with their classes, and labels on every `step`-th row of the first `n_labelled` classes.
struct Problem {
    table: Table,
    classes: Vec<i32>,
    labels: Vec<i32>,
}

impl Problem {
    fn new(centres: &[Vec<f64>], size: usize, step: usize, n_labelled: usize, seed: u64) -> Self {
        let classes: Vec<i32> = (0..centres.len() * size).map(|row| (row / size) as i32).collect();
        let label =
            |row: usize| if row.is_multiple_of(step) && row < n_labelled * size { classes[row] } else { -1 };
        Self {
            table: Table::bells(centres, size, &mut rng(seed)),
            labels: (0..classes.len()).map(label).collect(),
            classes,
        }
    }

    fn fit(&self, method: Method, metric: Metric) -> Classification {
        let classifier = Classifier { method, metric, ..Classifier::default() };
        classifier.fit(&self.table.data(), &self.labels, &Monitor::default()).unwrap()
    }

    fn accuracy(&self, found: &[i32]) -> f64 {
        found.iter().zip(&self.classes).filter(|row| row.0 == row.1).count() as f64 / found.len() as f64
    }

    /// The mean gap between confidence and accuracy on the unlabelled rows, in ten bins.
    fn calibration_error(&self, found: &Classification) -> f32 {
        let (labels, confidences, mut gaps) = (found.labels(), found.confidences(), [0.0; 10]);
        let rows: Vec<usize> = (0..labels.len()).filter(|&row| self.labels[row] < 0).collect();
        for &row in &rows {
            let bin = ((10.0 * confidences[row]) as usize).min(9);
            gaps[bin] += confidences[row] - f32::from(labels[row] == self.classes[row]);
        }
        gaps.iter().map(|gap: &f32| gap.abs()).sum::<f32>() / rows.len() as f32
    }
}

/// Each centre is `distance` along an axis of its own.
fn on_axes(count: usize, dim: usize, distance: f64) -> Vec<Vec<f64>> {
    (0..count).map(|own| (0..dim).map(|axis| if axis == own { distance } else { 0.0 }).collect()).collect()
}

#[test]
fn one_telling_column_among_many_is_found_for_fitted_new_and_saved_rows() {
    let centres: Vec<Vec<f64>> =
        (0..3).map(|class| [vec![f64::from(class) * 6.0], vec![0.0; 14]].concat()).collect();
    let [fitted, new] = [0, 1].map(|seed| {
        let mut problem = Problem::new(&centres, 300, 8, 3, seed);
        problem.table.values.iter_mut().step_by(15).for_each(|value| *value /= 10.0);
        problem
    });
    assert!(fitted.accuracy(&fitted.fit(Method::Diffusion, Metric::Euclidean).labels()) < 0.7);
    let (found, monitor) = (fitted.fit(Method::Auto, Metric::Euclidean), &Monitor::default());
    assert!(fitted.accuracy(&found.labels()) > 0.93);
    let predicted = found.predict(&new.table.data(), monitor).unwrap();
    assert!(new.accuracy(&predicted.labels) > 0.93);

    let model = Model::Classification(found);
    let record: Record = model.to_record();
    assert!(record.0.contains_key("forest.links"));
    let Model::Classification(loaded) = Model::from_record(record, monitor).unwrap() else { panic!() };
    assert_eq!(loaded.predict(&new.table.data(), monitor).unwrap(), predicted);
}

#[test]
fn class_means_beat_the_graph_on_wide_overlapping_rows() {
    let problem = Problem::new(&on_axes(4, 100, 3.0), 250, 20, 4, 0);
    let [graph, pooled] = [Method::Diffusion, Method::Auto]
        .map(|method| problem.accuracy(&problem.fit(method, Metric::Cosine).labels()));
    assert!(pooled > 0.9 && pooled > graph + 0.05, "{pooled} against {graph}");
}

#[test]
fn confidence_is_the_chance_of_being_right() {
    for (distance, n_labelled) in [(2.0, 5), (3.5, 5), (6.0, 4)] {
        let problem = Problem::new(&on_axes(5, 5, distance), 500, 8, n_labelled, 0);
        let found = problem.fit(Method::Auto, Metric::Euclidean);
        let error = problem.calibration_error(&found);
        assert!(error < 0.05, "{error} at the distance {distance}");
        let last = found.confidences()[2000..].iter().sum::<f32>() / 500.0;
        assert_eq!(last < 0.2, n_labelled < 5, "{last} at the distance {distance}");
        let sums = found.distributions().unwrap();
        assert!(sums.chunks(n_labelled).all(|row| (row.iter().sum::<f32>() - 1.0).abs() < 1e-4));
    }
}

#[test]
fn many_rows_are_calibrated_on_a_sample() {
    let problem = Problem::new(&on_axes(3, 3, 5.0), 8_200, 50, 2, 0);
    let error = problem.calibration_error(&problem.fit(Method::Auto, Metric::Euclidean));
    assert!(error < 0.06, "{error}");
}

#[test]
fn the_audit_ranks_wrong_labels_first_and_names_their_class() {
    for step in [1, 4] {
        let mut problem = Problem::new(&on_axes(4, 6, 6.0), 200, step, 4, 0);
        let wrong: Vec<usize> = (0..800).step_by(10 * step).collect();
        wrong.iter().for_each(|&row| problem.labels[row] = (problem.labels[row] + 1 + row as i32 % 3) % 4);
        let audit = problem.fit(Method::Auto, Metric::Euclidean).audit(&Monitor::default()).unwrap();
        let doubted: Vec<usize> = (0..800).filter(|&row| audit.doubts[row] > 0.5).collect();
        assert_eq!(doubted, wrong);
        for row in 0..800 {
            let expected = if row % step == 0 { problem.classes[row] } else { -1 };
            assert_eq!((audit.suggested[row], audit.doubts[row].is_nan()), (expected, expected < 0));
        }
    }
}

#[test]
fn any_rows_get_doubts_from_zero_to_one_whatever_their_order() {
    for seed in 0..40 {
        let (rng, monitor) = (&mut rng(seed), &Monitor::default());
        let metric = pick(rng, &METRICS);
        let table = Table::for_metric(metric, pick(rng, &[2, 9, 120]), rng);
        let (labels, mut order) =
            (few_labels(&table, pick(rng, &[0.1, 1.0]), rng), Vec::from_iter(0..table.len()));
        order.shuffle(rng);
        let doubts = |rows: &[usize]| {
            let labels: Vec<i32> = rows.iter().map(|&row| labels[row]).collect();
            table
                .select(rows)
                .graph(metric, 2, EngineChoice::Auto)
                .audit(&labels, monitor)
                .map(|audit| audit.doubts)
        };
        let Ok(plain) = doubts(&Vec::from_iter(0..table.len())) else { continue };
        assert!(plain.iter().all(|doubt| doubt.is_nan() || (0.0..=1.0).contains(doubt)), "seed {seed}");
        let shuffled = doubts(&order).unwrap();
        assert!(
            order.iter().zip(shuffled).all(|(&row, doubt)| plain[row].to_bits() == doubt.to_bits()),
            "seed {seed}"
        );
    }
}
