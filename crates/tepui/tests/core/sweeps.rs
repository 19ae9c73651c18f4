//! Every result taken from one graph against a fresh fit.

use rand::prelude::*;
use tepui::tuning::EngineChoice;
use tepui::{
    Data, Dbscan, DensityGraph, GraphParams, Guidance, Hdbscan, Metric, Monitor, Selection, SweepParams,
};

use crate::generate::{ENGINES, Kind, METRICS, Table, few_labels, pick, rng};
use crate::naive::{self, Cluster, Naive};
use crate::{assert_close, canonical};

#[test]
fn lowered_trees_equal_fresh_ones() {
    for seed in 0..80 {
        let (rng, metric) = (&mut rng(seed), METRICS[(seed as usize % 16).saturating_sub(6)]);
        let table = Table::for_metric(metric, rng.random_range(5..400), rng);
        let graph = table.graph(metric, 14, pick(rng, &ENGINES));
        if seed % 3 == 0 {
            graph.keep_trees(&[2, 12, 8], &Monitor::default()).unwrap();
        }
        for min_samples in [13, 12, 7, 6, 2, 1, 9] {
            let tree = |graph: &DensityGraph| graph.hierarchy(min_samples, 5, &Monitor::default()).unwrap();
            let fresh = table.graph(metric, min_samples, EngineChoice::Auto);
            assert_eq!(tree(&graph).tree(), tree(&fresh).tree(), "seed {seed} at {min_samples}");
        }
    }
}

#[test]
fn lowered_trees_of_a_sparse_graph_equal_fresh_ones() {
    let table = Table::new(Kind::Grid, 200, 2, &mut rng(0));
    let matrix = Table { values: naive::distances(&table, Metric::Euclidean).concat(), dim: 200 };
    let (offsets, columns, values) = matrix.compressed(|distance| distance < 2.5);
    let (data, monitor) = (Data::sparse(&offsets, &columns, &values[..], 200).unwrap(), &Monitor::default());
    let graph = |max_min_samples| {
        let params = GraphParams { metric: Metric::Precomputed, max_min_samples, ..GraphParams::default() };
        DensityGraph::fit(&data, &params, monitor).unwrap()
    };
    for min_samples in 1..12 {
        let [lowered, fresh] =
            [12, min_samples].map(|most| graph(most).hierarchy(min_samples, 5, monitor).unwrap());
        assert_eq!(lowered.tree(), fresh.tree());
    }
}

#[test]
fn swept_labels_equal_fresh_fits() {
    for seed in 0..24 {
        let (rng, metric, monitor) = (&mut rng(seed), METRICS[seed as usize % 10], &Monitor::default());
        let table = Table::for_metric(metric, 250, rng);
        let labels = few_labels(&table, 0.1, rng);
        let guidance = if seed % 2 == 0 { Guidance::labels(&labels) } else { Guidance::default() };
        let selection = Selection { assign_noise: seed % 4 < 2, ..Selection::default() };
        let params = SweepParams {
            min_samples: (1..=12).collect(),
            min_cluster_size: (seed % 3 > 0).then_some(6),
            selection,
        };
        let sweep = table.graph(metric, 12, pick(rng, &ENGINES)).sweep(&params, guidance, monitor).unwrap();
        for (setting, min_samples) in sweep.settings.iter().zip(1..) {
            let min_cluster_size = params.min_cluster_size.unwrap_or(usize::max(min_samples, 2)).into();
            let fresh = Hdbscan {
                metric,
                selection,
                min_cluster_size,
                min_samples: Some(min_samples.into()),
                ..Hdbscan::default()
            };
            assert_eq!(
                setting.labels,
                fresh.fit(&table.data(), guidance, monitor).unwrap().labels(),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn asking_beyond_the_maximum_says_what_to_refit_with() {
    let graph = Table::new(Kind::Blobs, 50, 2, &mut rng(0)).graph(Metric::Euclidean, 5, EngineChoice::Auto);
    let error = graph.hierarchy(9, 5, &Monitor::default()).unwrap_err();
    assert!(error.to_string().ends_with("refit with max_min_samples=9"), "{error}");
}

/// The size of the smallest node that holds both rows, where each shrinking of a cluster is a node.
fn smallest_node(naive: &Naive, cluster: &Cluster, a: usize, b: usize) -> usize {
    if let Some(child) =
        cluster.children.iter().find(|child| child.rows.contains(&a) && child.rows.contains(&b))
    {
        return smallest_node(naive, child, a, b);
    }
    let radius = cluster.death.max(naive.radii[a]).max(naive.radii[b]);
    cluster.rows.iter().filter(|&&row| naive.radii[row] <= radius).count()
}

#[test]
fn agreement_follows_its_definition() {
    for seed in 0..12 {
        let (table, monitor) =
            (Table::for_metric(Metric::Euclidean, 70, &mut rng(seed)), &Monitor::default());
        let graph = table.graph(Metric::Euclidean, 9, EngineChoice::Auto);
        let naive = [2, 9].map(|min_samples| Naive::euclidean(&table, min_samples, 4));
        let gap = |a, b| {
            smallest_node(&naive[0].0, &naive[0].1, a, b).abs_diff(smallest_node(
                &naive[1].0,
                &naive[1].1,
                a,
                b,
            ))
        };
        let total: usize = (0..70).flat_map(|a| (0..a).map(move |b| gap(a, b))).sum();
        let expected = 1.0 - 2.0 * total as f64 / 70f64.powi(3);
        let [low, high] = [2, 9].map(|min_samples| graph.hierarchy(min_samples, 4, monitor).unwrap());
        let params =
            SweepParams { min_samples: vec![2, 9], min_cluster_size: Some(4), ..SweepParams::default() };
        let swept = graph.sweep(&params, Guidance::default(), monitor).unwrap().agreement[1];
        assert_close(&[low.agreement(&high).unwrap(), swept], &[expected; 2], 1e-6, &format!("seed {seed}"));
    }
}

#[test]
fn dbscan_follows_its_definition() {
    for seed in 0..60 {
        let (rng, metric) =
            (&mut rng(seed), pick(&mut rng(seed), &[Metric::Euclidean, Metric::Manhattan, Metric::Jaccard]));
        let (table, min_samples) = (Table::for_metric(metric, 200, rng), pick(rng, &[1, 3, 6, 15]));
        let distances = naive::distances(&table, metric);
        let (cores, eps) =
            (naive::cores(&distances, min_samples), naive::cores(&distances, 7)[1].max(1e-3) * (1.0 + 1e-10));
        let core_rows: Vec<usize> = (0..200).filter(|&row| cores[row] <= eps).collect();
        let mut expected = vec![-1; 200];
        for (label, piece) in
            (0..).zip(naive::pieces(&core_rows, &naive::spanning_tree(&distances, &cores), eps))
        {
            piece.into_iter().for_each(|row| expected[row] = label);
        }
        let [star, full] = [false, true].map(|border| {
            Dbscan { eps, min_samples, border, metric, ..Dbscan::default() }
                .fit(&table.data(), &Monitor::default())
                .unwrap()
        });
        assert_eq!(canonical(&star.labels()), canonical(&expected), "seed {seed}");
        let labels = full.labels();
        for row in (0..200).filter(|&row| cores[row] > eps) {
            let cost = |&host: &usize| distances[row][host].max(cores[host]);
            let least = core_rows.iter().map(cost).fold(f64::INFINITY, f64::min);
            let joins_cheapest = core_rows
                .iter()
                .any(|host| cost(host) <= least * (1.0 + 1e-12) && labels[*host] == labels[row]);
            assert!(if least <= eps { joins_cheapest } else { labels[row] == -1 }, "seed {seed}, row {row}");
        }
        assert_eq!(full.predict(&table.data(), &Monitor::default()).unwrap().labels, labels, "seed {seed}");
    }
}

#[test]
fn ordering_is_prims_walk() {
    for seed in 0..20 {
        let table = Table::for_metric(Metric::Euclidean, 80, &mut rng(seed));
        let graph = table.graph(Metric::Euclidean, 4, EngineChoice::Auto);
        let ordering = graph.hierarchy(4, 4, &Monitor::default()).unwrap().ordering();
        let distances = naive::distances(&table, Metric::Euclidean);
        let cores = naive::cores(&distances, 4);
        let weight =
            |a: u32, b: u32| distances[a as usize][b as usize].max(cores[a as usize]).max(cores[b as usize]);
        for place in 1..80 {
            let (seen, unseen) = ordering.rows.split_at(place);
            let lightest =
                seen.iter().flat_map(|&a| unseen.iter().map(move |&b| weight(a, b))).fold(f64::MAX, f64::min);
            let (row, from) = (unseen[0], ordering.predecessors[unseen[0] as usize] as u32);
            assert_close(
                &[ordering.reachability[row as usize], weight(from, row)],
                &[lightest; 2],
                1e-12,
                "reachability",
            );
        }
    }
}
