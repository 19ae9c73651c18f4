//! The approximate search against the exact one.

use rand::prelude::*;
use tepui::tuning::InstructionSet;
use tepui::{DensityGraph, GraphParams, Metric, Monitor, Neighbors, Run};

use crate::generate::{ALL, Kind, Table, rng};

const K: usize = 15;

fn fit(table: &Table, metric: Metric, neighbors: Neighbors, monitor: &Monitor) -> DensityGraph {
    let params = GraphParams { metric, neighbors, ..GraphParams::default() };
    DensityGraph::fit(&table.data(), &params, monitor).unwrap()
}

fn total_weight(graph: &DensityGraph, min_samples: usize) -> f64 {
    let edges = graph.hierarchy(min_samples, 5, &Monitor::default()).unwrap().spanning_tree();
    assert_eq!(edges.len(), graph.n_rows() - 1);
    edges.iter().map(|edge| edge.2).sum()
}

#[test]
fn any_rows_get_nine_in_ten_of_their_neighbours_and_nearly_the_lightest_tree() {
    let (monitor, mut n_approximate) = (&Monitor::default(), 0);
    for (seed, kind) in (0..).zip(ALL) {
        let table = Table::new(kind, 8000, 33 + 3 * seed as usize, &mut rng(seed));
        let metric = if kind == Kind::Blobs { Metric::Cosine } else { Metric::Euclidean };
        let [exact, found] =
            [Neighbors::Exact, Neighbors::Approximate].map(|how| fit(&table, metric, how, monitor));
        let [truth, lists] = [&exact, &found].map(|graph| graph.kneighbors(K, monitor).unwrap());
        let pairs = truth.distances.chunks(K).zip(lists.distances.chunks(K));
        let within = pairs.map(|(truth, own)| {
            assert!(own.is_sorted() && own.iter().zip(truth).all(|(own, truth)| own >= truth), "{kind:?}");
            own.iter().filter(|&&distance| distance <= truth[K - 1]).count()
        });
        let recall = within.sum::<usize>() as f64 / truth.distances.len() as f64;
        assert!(recall >= 0.9, "{kind:?}: {recall}");
        assert!((found.neighbor_recall().unwrap_or(1.0) - recall).abs() < 0.04, "{kind:?}");
        n_approximate += usize::from(found.neighbor_recall().is_some());
        for min_samples in [1, 5] {
            let excess = total_weight(&found, min_samples) / total_weight(&exact, min_samples) - 1.0;
            assert!((-1e-12..0.02).contains(&excess), "{kind:?}: {excess}");
        }
    }
    assert!(n_approximate >= 4, "only {n_approximate} were not left to the exact search");
}

#[test]
fn order_threads_and_instruction_set_change_nothing() {
    let rng = &mut rng(0);
    let (table, mut trees) = (Table::new(Kind::Blobs, 6000, 50, rng), Vec::new());
    for (set, threads) in InstructionSet::ALL.into_iter().zip([1, 3, 2, 5]) {
        set.impose();
        let mut order = Vec::from_iter(0..table.len());
        order.shuffle(rng);
        let job = |monitor: &Monitor| {
            let graph = fit(&table.select(&order), Metric::Euclidean, Neighbors::Approximate, monitor);
            assert!(graph.neighbor_recall().is_some());
            Ok((graph.lists(K, monitor)?, graph.hierarchy(6, 10, monitor)?.tree().clone()))
        };
        let run = Run { threads: Some(threads), ..Run::default() };
        trees.push(run.watch(job, |_| std::ops::ControlFlow::Continue(())).unwrap());
    }
    assert!(trees.iter().all(|other| *other == trees[0]));
}

#[test]
fn pieces_that_no_list_joins_are_joined_by_short_edges() {
    let rng = &mut rng(1);
    let centres =
        Vec::from_iter((0..60).map(|_| Vec::from_iter((0..40).map(|_| rng.random_range(-4.0..4.0)))));
    let (table, monitor) = (Table::bells(&centres, 100, rng), &Monitor::default());
    let [exact, found] = [Neighbors::Exact, Neighbors::Approximate].map(|how| {
        let graph = fit(&table, Metric::Euclidean, how, monitor);
        assert_eq!(graph.neighbor_recall().is_some(), how == Neighbors::Approximate);
        let edges = graph.hierarchy(5, 5, monitor).unwrap().spanning_tree();
        let between = edges.iter().filter(|edge| edge.0 / 100 != edge.1 / 100);
        assert_eq!(between.clone().count(), 59);
        between.map(|edge| edge.2).sum::<f64>()
    });
    assert!((1.0..1.02).contains(&(found / exact + 1e-12)), "{found} against {exact}");
}
