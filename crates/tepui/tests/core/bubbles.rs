//! Bubble graphs against the complete graph, and summaries against the rows.

use rand::prelude::*;
use tepui::methods::branches::BranchDetector;
use tepui::methods::bubbles::{BubbleDistance, BubbleParams, Summary};
use tepui::record::Field;
use tepui::{
    BubbleHdbscan, Clustering, Data, DensityGraph, GraphParams, Guidance, Hdbscan, Metric, Model, Monitor,
    Run, Survey, Tally,
};

use crate::complete_bubbles::complete_tree;
use crate::generate::{ALL, CONTINUOUS, Kind, Table, few_labels, pick, rng};
use crate::{assert_close, assert_close_scores, canonical};

const RULES: [BubbleDistance; 2] = [BubbleDistance::Cloud, BubbleDistance::Paper];

fn tree_weights(graph: &DensityGraph, min_samples: usize) -> Vec<f64> {
    graph.hierarchy(min_samples, 2, &Monitor::default()).unwrap().tree().edges().map(|edge| edge.2).collect()
}

fn summary(values: &[f64], n_bubbles: usize) -> Summary {
    Summary::of(&Data::dense(values, 1).unwrap(), None, n_bubbles, Metric::Euclidean, &Monitor::default())
        .unwrap()
}

pub fn estimator(n_bubbles: usize, min_cluster_size: usize) -> BubbleHdbscan {
    let hdbscan = Hdbscan { min_cluster_size: min_cluster_size.into(), ..Hdbscan::default() };
    BubbleHdbscan { hdbscan, n_bubbles, ..BubbleHdbscan::default() }
}

fn fit(params: &BubbleHdbscan, table: &Table) -> Clustering {
    params.fit(&table.data(), Guidance::default(), &Monitor::default()).unwrap()
}

#[test]
fn the_graph_gives_the_complete_tree_for_every_min_samples() {
    for seed in 0..120 {
        let rng = &mut rng(seed);
        let (n, dim) = (pick(rng, &[12, 90, 400, 1200]), pick(rng, &[1, 2, 3, 5, 12, 40]));
        let table = Table::new(pick(rng, &CONTINUOUS), n, dim, rng);
        let (max_min_samples, n_bubbles) = (rng.random_range(1..30), rng.random_range(1..n.min(130)));
        let bubble_distance = pick(rng, &RULES);
        let params = GraphParams { max_min_samples, ..GraphParams::default() };
        let graph = BubbleParams { n_bubbles, bubble_distance }
            .fit_graph(&table.data(), &params, &Monitor::default())
            .unwrap();
        let mut sizes: Vec<usize> = (1..=max_min_samples).collect();
        sizes.shuffle(rng);
        for min_samples in sizes.into_iter().take(if seed % 8 == 0 { 30 } else { 3 }) {
            let expected = complete_tree(graph.summary().unwrap(), bubble_distance, min_samples);
            assert_close(
                &tree_weights(&graph, min_samples),
                &expected,
                1e-9,
                &format!("{seed}, {min_samples}"),
            );
        }
    }
}

#[test]
fn the_counterexample_to_the_paper_has_its_true_tree() {
    let monitor = &Monitor::default();
    let merged = |both: Summary, values| both.merged(&summary(values, 1), monitor).unwrap();
    let three = [&[0.0, 1.0, 11.0][..], &[17.0, 18.0]].into_iter().fold(summary(&[16.0], 3), merged);
    for bubble_distance in RULES {
        let params = GraphParams { max_min_samples: 3, ..GraphParams::default() };
        let graph = DensityGraph::of_summary(&three, &params, bubble_distance, monitor).unwrap();
        for size in 1..=3 {
            assert_close(
                &tree_weights(&graph, size),
                &complete_tree(&three, bubble_distance, size),
                1e-9,
                "weights",
            );
        }
        let total: f64 = tree_weights(&graph, 2).iter().sum();
        assert!(bubble_distance != BubbleDistance::Paper || (total - 7.265).abs() < 5e-4, "{total}");
    }
}

#[test]
fn bubbles_of_one_row_give_the_exact_result() {
    for seed in 0..60 {
        let (rng, monitor) = (&mut rng(seed), &Monitor::default());
        let metric = pick(rng, &[Metric::Euclidean, Metric::Euclidean, Metric::Cosine]);
        let table = Table::for_metric(metric, pick(rng, &[1, 4, 150, 300]), rng);
        let weights = Vec::from_iter((0..table.len()).map(|_| pick(rng, &[0.25, 1.0, 1.0, 3.0])));
        let data = if seed % 3 == 0 { table.data().weighted(&weights).unwrap() } else { table.data() };
        let mut params = estimator(table.len() + seed as usize % 2, rng.random_range(2..12));
        params.bubble_distance = pick(rng, &RULES);
        params.hdbscan.metric = metric;
        let found = params.fit(&data, Guidance::default(), monitor).unwrap();
        let exact = params.hdbscan.fit(&data, Guidance::default(), monitor).unwrap();
        let (ours, theirs, context) = (found.hierarchy(), exact.hierarchy(), &format!("seed {seed}"));
        assert_eq!(canonical(&found.labels()), canonical(&exact.labels()), "{context}");
        assert_close(&ours.core_distances(), &theirs.core_distances(), 1e-9, context);
        assert_close_scores(&found.probabilities(), &exact.probabilities(), 1e-9, context);
        assert_close_scores(&ours.outlier_scores(), &theirs.outlier_scores(), 1e-9, context);
    }
}

#[test]
fn a_summary_keeps_the_mass_the_mean_the_spread_and_the_classes() {
    for seed in 0..40 {
        let rng = &mut rng(seed);
        let table = Table::new(pick(rng, &CONTINUOUS), 3000, pick(rng, &[1, 3, 40]), rng);
        let (labels, n_bubbles) = (few_labels(&table, 0.3, rng), rng.random_range(1..200));
        let of =
            |n| Summary::of(&table.data(), Some(&labels), n, Metric::Euclidean, &Monitor::default()).unwrap();
        let (many, one) = (of(n_bubbles), of(1));
        assert_eq!((many.len(), many.mass(), many.n_rows()), (n_bubbles, 3000.0, 3000));
        let column = |axis| table.values.iter().skip(axis).step_by(table.dim);
        let mean = Vec::from_iter((0..table.dim).map(|axis| column(axis).sum::<f64>() / 3000.0));
        let squares: f64 = (0..table.dim)
            .flat_map(|at| column(at).map(move |x| (x, at)))
            .map(|(x, at)| (x - mean[at]).powi(2))
            .sum();
        assert_close(&one.extents(), &[(2.0 * squares / 2999.0).sqrt()], 1e-7, "extent");
        assert!(one.means().iter().zip(&mean).all(|(a, b)| (a - b).abs() < 1e-7 * one.extents()[0]));
        for class in 0..3 {
            let counted: f64 =
                many.class_counts().iter().filter(|entry| entry.1 == class).map(|entry| entry.2).sum();
            assert_eq!(counted, labels.iter().filter(|&&label| label == class).count() as f64);
        }
    }
}

#[test]
fn order_batches_partitions_and_threads_change_nothing() {
    for seed in 0..24 {
        let (rng, monitor) = (&mut rng(seed), &Monitor::default());
        let n = if seed == 0 { 20_000 } else { 3000 };
        let mut table = Table::new(pick(rng, &ALL), n, pick(rng, &[1, 2, 5, 40]), rng);
        table.values[7 * table.dim] = f64::NAN;
        let (labels, n_bubbles) = (few_labels(&table, 0.1, rng), rng.random_range(1..150));
        let metric = if seed % 4 == 3 { Metric::Cosine } else { Metric::Euclidean };
        let whole = |monitor: &Monitor| Summary::of(&table.data(), Some(&labels), n_bubbles, metric, monitor);
        let whole = Run { threads: Some(3), ..Run::default() }
            .watch(whole, |_| std::ops::ControlFlow::Continue(()))
            .unwrap();

        let mut order: Vec<usize> = (0..n).collect();
        order.shuffle(rng);
        let parts =
            Vec::from_iter(order.chunks(rng.random_range(n / 8..n)).map(|rows| (table.select(rows), rows)));
        let mut survey = Survey::new(n_bubbles, metric).unwrap();
        for (part, _) in &parts {
            let mut own = Survey::new(n_bubbles, metric).unwrap();
            own.add(&part.data(), monitor).unwrap();
            survey.merge(&Survey::from_bytes(&own.to_bytes()).unwrap()).unwrap();
        }
        let mut tally = survey.tally(monitor).unwrap();
        let empty = tally.to_bytes();
        for (at, (part, rows)) in parts.iter().enumerate() {
            let labels = Vec::from_iter(rows.iter().map(|&row| labels[row]));
            let mut own = Tally::from_bytes(&empty).unwrap();
            if at % 2 == 0 { &mut own } else { &mut tally }
                .add(&part.data(), Some(&labels), monitor)
                .unwrap();
            tally.merge(&Tally::from_bytes(&own.to_bytes()).unwrap()).unwrap();
        }
        assert!(
            Summary::from_bytes(&tally.summary(monitor).unwrap().to_bytes()).unwrap() == whole,
            "seed {seed}"
        );
        assert!(Tally::from_bytes(&empty[..empty.len() - 1]).is_err());
    }
}

#[test]
fn fitted_rows_get_what_prediction_gives_them_and_every_layout_holds_them() {
    for seed in 0..40 {
        let (rng, monitor) = (&mut rng(seed), &Monitor::default());
        let table = Table::new(pick(rng, &ALL), 1000, pick(rng, &[1, 2, 4, 40]), rng);
        let params = estimator(rng.random_range(1..300), 30);
        let fitted = fit(&params, &table);
        let summary = Summary::of(&table.data(), None, params.n_bubbles, Metric::Euclidean, monitor).unwrap();
        assert_eq!(fitted.predict(&table.data(), monitor).unwrap().labels, fitted.labels());
        // A summary alone cannot tell its farthest rows from foreign ones.
        let (of_summary, any) =
            (params.cluster(&summary, monitor).unwrap(), table.data().with_max_novelty(1.0).unwrap());
        let (new, hierarchy) = (of_summary.predict(&any, monitor).unwrap(), fitted.hierarchy());
        assert_eq!(new.labels, fitted.labels());
        assert_eq!(
            (new.probabilities, new.outlier_scores),
            (fitted.probabilities(), hierarchy.outlier_scores())
        );
        assert_eq!((hierarchy.spanning_tree().len(), hierarchy.linkage().len()), (999, 999));
        assert_eq!(hierarchy.ordering().rows.len(), 1000);
        assert_eq!(hierarchy.agreement(hierarchy), Ok(1.0));
        assert!(fitted.medoids(monitor).unwrap().iter().all(|&row| row < 1000));
    }
}

#[test]
fn a_small_dense_group_and_a_far_outlier_survive() {
    for seed in 0..10 {
        let rng = &mut rng(seed);
        let mut table = Table::new(Kind::Uniform, 20_000, 2, rng);
        // The group has a fifth of the rows of an average bubble.
        table.values.extend((0..80).map(|_| 3.0 + rng.random_range(0.0..0.01)));
        table.values.extend([1e6, -1e6]);
        let clustering = fit(&estimator(100, 30), &table);
        let (labels, scores) = (clustering.labels(), clustering.hierarchy().outlier_scores());
        let group = labels[20_000];
        assert!(group != -1 && !labels[..20_000].contains(&group), "seed {seed}");
        assert!(labels[20_000..20_040].iter().all(|&label| label == group), "seed {seed}");
        assert!(labels[20_040] == -1 && scores[20_040] > 0.999, "seed {seed}");
        assert!(
            clustering.hierarchy().graph().summary().unwrap().extents().iter().all(|&extent| extent < 0.5)
        );
    }
}

#[test]
fn refinement_finds_what_the_bubbles_hid_and_keeps_the_rest() {
    let (rng, monitor) = (&mut rng(0), &Monitor::default());
    let centres = [0.0, 0.001, 100.0, 200.0];
    let width = |row: usize| if row % 4 < 2 { 1e-4 } else { 20.0 };
    let table = Table {
        values: Vec::from_iter((0..2000).map(|row| centres[row % 4] + width(row) * rng.random::<f64>())),
        dim: 1,
    };
    let params = estimator(3, 300);
    let (coarse, data) = (fit(&params, &table), table.data());
    let clusters = |hierarchy: tepui::Result<tepui::Hierarchy>| {
        hierarchy.unwrap().clusters(&Default::default(), Guidance::default(), monitor).unwrap()
    };
    let (labels, truth) = (coarse.labels(), Vec::from_iter((0..2000).map(|row| row % 4)));
    assert_eq!(labels[0], labels[1]);
    for n_bubbles in [None, Some(10)] {
        let refined = clusters(coarse.refine(&data, &labels[..1], n_bubbles, monitor));
        assert_eq!(canonical(&refined.labels()), truth);
        assert_eq!(refined.hierarchy().graph().summary().unwrap().mass(), 2000.0);
    }
    let all = clusters(coarse.refine(&data, &[-1, 0, 1, 2], None, monitor));
    let exact = params.hdbscan.fit(&data, Guidance::default(), monitor).unwrap();
    assert_eq!(all.hierarchy().outlier_scores(), exact.hierarchy().outlier_scores());
    assert!(
        coarse.refine(&data, &[3], None, monitor).is_err()
            && exact.refine(&data, &[0], None, monitor).is_err()
    );
}

#[test]
fn class_counts_guide_the_selection() {
    let (rng, monitor) = (&mut rng(1), &Monitor::default());
    let values =
        Vec::from_iter((0..4000).map(|row| [0.0, 10.0, 100.0, 110.0][row % 4] + rng.random::<f64>()));
    let (table, params) = (Table { values, dim: 1 }, estimator(40, 600));
    let labels = Vec::from_iter((0..4000).map(|row| if row < 40 { row % 4 / 2 } else { -1 }));
    let guided = params.fit(&table.data(), Guidance::labels(&labels), monitor).unwrap();
    assert_eq!((fit(&params, &table).clusters().len(), guided.clusters().len()), (4, 2));
    assert_eq!(guided.clusters()[guided.labels()[2] as usize].classes, [(1, 20.0)]);
}

#[test]
fn a_bubble_without_rows_does_not_tie_branches_to_the_first_row() {
    let (table, monitor) =
        (Table::bells(&[vec![0.0; 2], vec![30.0; 2]], 150, &mut rng(0)), &Monitor::default());
    let centralities = |order: Vec<usize>| {
        // A bubble's mean is seldom the nearest to no row, so the rows of one are moved to the next.
        let model = Model::Hierarchy(fit(&estimator(40, 20), &table.select(&order)).hierarchy().clone());
        let mut record = model.to_record();
        let Some(Field::U32(items)) = record.0.get_mut("rows.items") else { unreachable!() };
        items.to_mut().iter_mut().for_each(|item| *item = (*item).max(1));
        let Ok(Model::Hierarchy(hierarchy)) = Model::from_record(record, monitor) else { unreachable!() };
        let sides = Vec::from_iter(order.iter().map(|&row| i32::from(row < 150)));
        BranchDetector::default().fit_labels(&hierarchy, &sides, &[1.0; 300], monitor).unwrap().centralities
    };
    let mut backward = centralities((0..300).rev().collect());
    backward.reverse();
    assert_eq!(centralities((0..300).collect()), backward);
}
