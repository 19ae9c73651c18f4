//! The classifiers: pruned weighting against a dense version, and what must hold for every method.

use rand::prelude::*;
use tepui::graph::CoreDistance;
use tepui::methods::classify::{Method, Weighting};
use tepui::{Classifier, Data, DensityGraph, GraphParams, Hissclu, Metric, Monitor, Ssdbscan};

use crate::assert_close;
use crate::generate::{CONTINUOUS, ENGINES, Kind, Table, few_labels, pick, rng};
use crate::naive::{self, Matrix};

pub const METHODS: [Method; 6] =
    [Method::Auto, Method::Diffusion, Method::Expansion, Method::Gfhf, Method::Rmgt, Method::Lapsvm];

/// Every distance times its weight, trying every rival. `geometry` holds the distances that t is taken from.
pub fn weighted(distances: &Matrix, geometry: &Matrix, labels: &[i32], rho: f64) -> (Matrix, Vec<f64>) {
    let known: Vec<usize> = (0..labels.len()).filter(|&row| labels[row] >= 0).collect();
    let side_and_factor = |row: &Vec<f64>| {
        let anchor = *known.iter().min_by(|&&a, &&b| row[a].total_cmp(&row[b])).unwrap();
        let rivals =
            known.iter().filter(|&&rival| labels[rival] != labels[anchor] && geometry[anchor][rival] > 0.0);
        let t = |&rival: &usize| {
            (row[anchor].powi(2) + geometry[anchor][rival].powi(2) - row[rival].powi(2))
                / (2.0 * geometry[anchor][rival].powi(2))
        };
        let t = rivals.map(t).fold(0.0, f64::max).min(0.5);
        (labels[anchor], 1.0 + (rho - 1.0) * (4.0 * t * (1.0 - t)).powi(5))
    };
    let ends: Vec<(i32, f64)> = geometry.iter().map(side_and_factor).collect();
    let weight = |a: usize, b: usize| if ends[a].0 == ends[b].0 { ends[a].1.max(ends[b].1) } else { rho };
    let stretch = |(a, row): (usize, &Vec<f64>)| {
        row.iter().enumerate().map(|(b, distance)| distance * weight(a, b)).collect()
    };
    (distances.iter().enumerate().map(stretch).collect(), ends.iter().map(|end| end.1).collect())
}

#[test]
fn pruned_weighting_equals_the_dense_version() {
    for seed in 0..64 {
        let (rng, monitor) = (&mut rng(seed), &Monitor::default());
        let metric =
            [Metric::Euclidean, Metric::Cosine, Metric::Manhattan, Metric::Precomputed][seed as usize % 4];
        let table = Table::new(pick(rng, &CONTINUOUS), pick(rng, &[60, 400]), pick(rng, &[3, 6, 40]), rng);
        let mut labels = few_labels(&table, pick(rng, &[0.03, 0.3]), rng);
        if seed >= 48 {
            // More classes than the kd-tree has bits for.
            labels
                .iter_mut()
                .filter(|class| **class >= 0)
                .for_each(|class| *class += 4 * rng.random_range(0..20));
        }
        let distances =
            naive::distances(&table, if metric == Metric::Precomputed { Metric::Cosine } else { metric });
        let chords = |row: &Vec<f64>| {
            row.iter().map(|&d| if metric == Metric::Cosine { (2.0 * d).sqrt() } else { d }).collect()
        };
        let (dense, _) = weighted(&distances, &distances.iter().map(chords).collect(), &labels, 10.0);
        let cores = naive::cores(&dense, 4);
        let given = if metric == Metric::Precomputed {
            Table { values: distances.concat(), dim: table.len() }
        } else {
            table
        };
        let found = Hissclu { metric, ..Hissclu::default() }.fit(&given.data(), &labels, monitor).unwrap();
        let (hierarchy, context) = (found.groups().unwrap().hierarchy(), format!("seed {seed}"));
        let weights = |edges: Vec<(usize, usize, f64)>| edges.iter().map(|edge| edge.2).collect::<Vec<_>>();
        assert_close(&hierarchy.core_distances(), &cores, 1e-6, &context);
        assert_close(
            &weights(hierarchy.spanning_tree()),
            &weights(naive::spanning_tree(&dense, &cores)),
            1e-6,
            &context,
        );
    }
}

#[test]
fn all_points_cores_follow_their_definition() {
    for seed in 0..16 {
        let (rng, monitor) = (&mut rng(seed), &Monitor::default());
        let table = Table::new(pick(rng, &CONTINUOUS), 300, pick(rng, &[1, 3, 12, 200]), rng);
        let params = GraphParams {
            core_distance: CoreDistance::AllPoints,
            engine: pick(rng, &ENGINES),
            ..GraphParams::default()
        };
        let found =
            DensityGraph::fit(&table.data(), &params, monitor).unwrap().hierarchy(4, 4, monitor).unwrap();
        let distances = naive::distances(&table, Metric::Euclidean);
        let cores = naive::all_points_cores(&distances, table.dim);
        let weights = |edges: Vec<(usize, usize, f64)>| edges.iter().map(|edge| edge.2).collect::<Vec<_>>();
        assert_close(&found.core_distances(), &cores, 1e-12, &format!("seed {seed}"));
        assert_close(
            &weights(found.spanning_tree()),
            &weights(naive::spanning_tree(&distances, &cores)),
            1e-12,
            "tree",
        );
    }
}

fn all_classifiers() -> Vec<Classifier> {
    let expansion = Classifier { method: Method::Expansion, ..Classifier::default() };
    let weighted =
        [Weighting::Tree, Weighting::Pairwise].map(|weighting| Classifier { weighting, ..expansion });
    METHODS.map(|method| Classifier { method, ..Classifier::default() }).into_iter().chain(weighted).collect()
}

#[test]
fn row_order_and_engine_change_no_class() {
    for seed in 0..10 {
        let (rng, monitor) = (&mut rng(seed), &Monitor::default());
        let table = Table::for_metric(Metric::Euclidean, 150, rng);
        let (labels, mut order) = (few_labels(&table, 0.1, rng), Vec::from_iter(0..150));
        order.shuffle(rng);
        let shuffled_labels: Vec<i32> = order.iter().map(|&row| labels[row]).collect();
        let (graph, shuffled) = (
            table.graph(Metric::Euclidean, 4, ENGINES[0]),
            table.select(&order).graph(Metric::Euclidean, 4, ENGINES[1]),
        );
        for classifier in all_classifiers() {
            let plain = graph.classify(&classifier, &labels, monitor).unwrap();
            let other = shuffled.classify(&classifier, &shuffled_labels, monitor).unwrap();
            let (classes, confidences) = (plain.labels(), plain.confidences());
            assert_eq!(
                other.labels(),
                Vec::from_iter(order.iter().map(|&row| classes[row])),
                "seed {seed}, {classifier:?}"
            );
            assert_eq!(
                other.confidences(),
                Vec::from_iter(order.iter().map(|&row| confidences[row])),
                "seed {seed}, {classifier:?}"
            );
            let again = plain.predict(&table.data(), monitor).unwrap().labels;
            assert!(
                (0..150).all(|row| classes[row] == if labels[row] >= 0 { labels[row] } else { again[row] })
            );
            assert!(
                confidences.iter().all(|confidence| (0.0..=1.0).contains(confidence)),
                "seed {seed}, {classifier:?}"
            );
        }
        let picked = |graph: &DensityGraph, labels| {
            graph
                .suggest(labels, 5, monitor)
                .unwrap()
                .iter()
                .map(|&row| graph.item_of_row()[row])
                .collect::<Vec<_>>()
        };
        assert_eq!(picked(&graph, &labels), picked(&shuffled, &shuffled_labels));
    }
}

/// Three far groups of 40 rows, with one label in each of the first two.
fn groups_with_one_unlabelled() -> (Table, Vec<i32>) {
    let mut table = Table::new(Kind::Uniform, 120, 2, &mut rng(0));
    (0..120).for_each(|row| table.values[2 * row] += [0.0, 20.0, 100.0][row / 40]);
    (
        table,
        (0..120)
            .map(|row| [(0, 3), (40, 8)].iter().find(|label| label.0 == row).map_or(-1, |label| label.1))
            .collect(),
    )
}

#[test]
fn a_group_without_a_label_is_unknown_or_unsure() {
    let ((table, labels), monitor) = (groups_with_one_unlabelled(), &Monitor::default());
    let fits =
        all_classifiers().into_iter().map(|classifier| classifier.fit(&table.data(), &labels, monitor));
    for (method, fit) in fits.chain([Ssdbscan::default().fit(&table.data(), &labels, monitor)]).enumerate() {
        let fit = fit.unwrap();
        assert_eq!(fit.labels()[..80], [[3; 40], [8; 40]].concat(), "method {method}");
        assert!(fit.confidences()[80..].iter().all(|&confidence| confidence < 0.6), "method {method}");
        let new =
            fit.predict(&Data::dense(&[0.1, 0.1, 1e6, 1e6, f64::NAN, 0.0][..], 2).unwrap(), monitor).unwrap();
        assert!(
            new.labels[0] == 3 && new.confidences[1] < 0.6 && new.labels[2] == -1,
            "method {method}: {new:?}"
        );
    }
}

#[test]
fn the_first_suggestion_is_in_the_group_without_a_label() {
    let (table, labels) = groups_with_one_unlabelled();
    let graph = table.graph(Metric::Euclidean, 4, ENGINES[0]);
    assert!(graph.suggest(&labels, 1, &Monitor::default()).unwrap()[0] >= 80);
    let mut groups: Vec<usize> =
        graph.suggest(&[-1; 120], 3, &Monitor::default()).unwrap().iter().map(|row| row / 40).collect();
    groups.sort_unstable();
    assert_eq!(groups, [0, 1, 2]);
    assert_eq!(graph.suggest(&labels, 500, &Monitor::default()).unwrap().len(), 118);
}

#[test]
fn one_row_one_class_and_no_labels() {
    let (data, monitor) = (Data::dense(&[1.0, 2.0][..], 2).unwrap(), &Monitor::default());
    for classifier in all_classifiers() {
        assert_eq!(classifier.fit(&data, &[5], monitor).unwrap().labels(), [5]);
        assert!(
            classifier.fit(&data, &[-1], monitor).unwrap_err().to_string().contains("no row is labelled")
        );
        let (table, mut labels) = groups_with_one_unlabelled();
        labels[40] = -1;
        let one_class = classifier.fit(&table.data(), &labels, monitor).unwrap();
        assert_eq!(one_class.labels()[..40], [3; 40], "{classifier:?}");
        assert!(one_class.confidences()[80..].iter().all(|&confidence| confidence < 0.6), "{classifier:?}");
    }
}
