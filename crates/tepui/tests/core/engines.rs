//! Every engine and kind of input against the naive implementation, and against each other bit for bit.

use rand::prelude::*;
use tepui::tuning::{EngineChoice, InstructionSet};
use tepui::{Data, DensityGraph, GraphParams, Guidance, Hdbscan, Hierarchy, Metric, Monitor, Run, Selection};

use crate::generate::{ALL, ENGINES, Kind, METRICS, Table, pick, rng};
use crate::naive::{self, Matrix, Naive};
use crate::{assert_close, assert_close_scores, canonical};

fn hierarchy(
    data: &Data,
    metric: Metric,
    engine: EngineChoice,
    (min_samples, size): (usize, usize),
) -> Hierarchy {
    let params = GraphParams { metric, max_min_samples: min_samples, engine, ..GraphParams::default() };
    let monitor = &Monitor::default();
    DensityGraph::fit(data, &params, monitor).unwrap().hierarchy(min_samples, size, monitor).unwrap()
}

#[track_caller]
fn assert_matches_naive(found: &Hierarchy, distances: &Matrix, touching: &[(usize, usize)], context: &str) {
    let (naive, root) = Naive::fit(distances, touching, found.min_samples(), found.min_cluster_size());
    let weights = |edges: &[(usize, usize, f64)]| edges.iter().map(|edge| edge.2).collect::<Vec<_>>();
    assert_close(&found.core_distances(), &naive.cores, 1e-7, context);
    assert_close(&weights(&found.spanning_tree()), &weights(&naive.edges), 1e-7, context);
    let clustering = found.clusters(&Selection::default(), Guidance::default(), &Monitor::default()).unwrap();
    let (labels, strengths) = naive.flatten(&root.excess_of_mass());
    assert_eq!(canonical(&clustering.labels()), canonical(&labels), "{context}");
    assert_close_scores(&clustering.probabilities(), &strengths, 1e-7, context);
    assert_close_scores(&found.outlier_scores(), &naive.glosh, 1e-7, context);
}

fn sizes(rng: &mut SmallRng) -> (usize, usize) {
    (pick(rng, &[1, 2, 3, 5, 8, 20]), pick(rng, &[2, 3, 5, 12]))
}

#[test]
fn each_engine_and_metric_matches_naive() {
    for seed in 0..260 {
        let (rng, metric) = (&mut rng(seed), METRICS[(seed as usize % 13).saturating_sub(3)]);
        let (table, sizes) = (Table::for_metric(metric, rng.random_range(1..130), rng), sizes(rng));
        let found = ENGINES.map(|engine| hierarchy(&table.data(), metric, engine, sizes));
        assert_matches_naive(
            &found[0],
            &naive::distances(&table, metric),
            &naive::touching(&table, metric),
            &format!("seed {seed}"),
        );
        assert!(found.iter().all(|other| other.tree() == found[0].tree()), "seed {seed}");
    }
}

#[test]
fn space_and_time_match_naive_on_each_engine() {
    for (seed, kind) in (0..).zip(ALL.into_iter().cycle().take(30)) {
        let rng = &mut rng(seed);
        let (table, sizes) =
            (Table::new(kind, rng.random_range(2..130), rng.random_range(2..6), rng), sizes(rng));
        let found = ENGINES.map(|engine| hierarchy(&table.data(), Metric::SpaceTime, engine, sizes));
        let (distances, touching) =
            (naive::distances(&table, Metric::SpaceTime), naive::touching(&table, Metric::SpaceTime));
        assert_matches_naive(&found[0], &distances, &touching, &format!("seed {seed}"));
        assert!(found.iter().all(|other| other.tree() == found[0].tree()), "seed {seed}");
    }
}

/// Large enough for many blocks, for tiles to be skipped, and for several Borůvka rounds.
#[test]
fn engines_agree_on_awkward_data() {
    for (seed, kind) in (0..).zip(ALL.into_iter().cycle().take(30)) {
        let (rng, dim) = (&mut rng(seed), [2, 12, 48][seed as usize / ALL.len()]);
        let (table, sizes) = (Table::new(kind, 1700, dim, rng), (pick(rng, &[1, 2, 6, 25]), 10));
        let found = ENGINES.map(|engine| hierarchy(&table.data(), Metric::Euclidean, engine, sizes));
        assert!(found.iter().all(|other| other.tree() == found[0].tree()), "{kind:?} in {dim} dimensions");
        let lists = found.each_ref().map(|found| found.graph().lists(8, &Monitor::default()).unwrap());
        let first =
            |engine: usize, item: usize| &lists[engine].of(item)[..8.min(found[0].tree().n_items() - 1)];
        assert!(
            (0..found[0].tree().n_items())
                .all(|item| (1..4).all(|engine| first(engine, item) == first(0, item)))
        );
        if seed % 3 == 0 {
            let distances = naive::distances(&table, Metric::Euclidean);
            let edges = naive::spanning_tree(&distances, &naive::cores(&distances, sizes.0));
            let weights =
                |edges: Vec<(usize, usize, f64)>| edges.iter().map(|edge| edge.2).collect::<Vec<_>>();
            assert_close(&weights(found[0].spanning_tree()), &weights(edges), 1e-12, &format!("{kind:?}"));
        }
    }
}

/// With many blocks, the tiles' second pass skips pairs by the floors that the first pass left.
#[test]
fn floors_skip_no_edge_of_the_tree() {
    for (seed, kind) in (0..).zip([Kind::Blobs, Kind::TinyClusters, Kind::HeavyTails, Kind::NearDuplicates]) {
        let table = Table::new(kind, 5000, 12, &mut rng(seed));
        let found = ENGINES.map(|engine| hierarchy(&table.data(), Metric::Euclidean, engine, (5, 10)));
        assert!(found.iter().all(|other| other.tree() == found[0].tree()), "{kind:?}");
    }
}

/// The estimators keep only short lists for such a size, where a graph keeps them whole.
#[test]
fn a_large_min_samples_needs_no_long_lists() {
    let monitor = &Monitor::default();
    for (seed, kind) in (0..).zip(ALL) {
        let table = Table::new(kind, 900, 3, &mut rng(seed));
        let listed = hierarchy(&table.data(), Metric::Euclidean, EngineChoice::default(), (200, 200));
        let fitted = Hdbscan { min_cluster_size: 200.into(), ..Hdbscan::default() }
            .fit(&table.data(), Guidance::default(), monitor)
            .unwrap();
        assert_eq!(fitted.hierarchy().tree(), listed.tree(), "{kind:?}");
    }
}

#[test]
fn long_lists_match_naive() {
    let table = Table::new(Kind::Grid, 500, 3, &mut rng(1));
    for engine in ENGINES {
        let found = hierarchy(&table.data(), Metric::Euclidean, engine, (150, 20));
        assert_matches_naive(
            &found,
            &naive::distances(&table, Metric::Euclidean),
            &[],
            &format!("{engine:?}"),
        );
    }
}

#[test]
fn instruction_set_and_threads_change_nothing() {
    for seed in 0..12 {
        let (rng, metric) = (&mut rng(seed), METRICS[(seed as usize).saturating_sub(2)]);
        let table = Table::for_metric(metric, 1300, rng);
        let mut trees = Vec::new();
        for (set, threads) in InstructionSet::ALL.into_iter().zip([1, 3, 2, 5]) {
            set.impose();
            for engine in &ENGINES[..if metric == Metric::Euclidean { 4 } else { 2 }] {
                let fit = |_: &Monitor| Ok(hierarchy(&table.data(), metric, *engine, (6, 10)));
                trees.push(
                    Run { threads: Some(threads), ..Run::default() }
                        .watch(fit, |_| std::ops::ControlFlow::Continue(()))
                        .unwrap(),
                );
            }
        }
        assert!(trees.iter().all(|other| other.tree() == trees[0].tree()), "seed {seed}");
    }
}

#[test]
fn row_order_changes_nothing() {
    for seed in 0..60 {
        let (rng, metric) = (&mut rng(seed), METRICS[seed as usize % METRICS.len()]);
        let table = Table::for_metric(metric, 400, rng);
        let mut order: Vec<usize> = (0..table.len()).collect();
        order.shuffle(rng);
        let selection = Selection { assign_noise: seed % 2 == 0, ..Selection::default() };
        let min_cluster_size = if seed % 3 == 0 { tepui::Size::Auto } else { 6.into() };
        let hdbscan = Hdbscan { metric, min_cluster_size, selection, ..Hdbscan::default() };
        let [plain, shuffled] = [&table, &table.select(&order)].map(|table| {
            let clustering = hdbscan.fit(&table.data(), Guidance::default(), &Monitor::default()).unwrap();
            (clustering.labels(), clustering.probabilities(), clustering.hierarchy().outlier_scores())
        });
        for (at, &row) in order.iter().enumerate() {
            let results =
                |all: &(Vec<i32>, Vec<f64>, Vec<f64>), row: usize| (all.0[row], all.1[row], all.2[row]);
            assert_eq!(results(&shuffled, at), results(&plain, row), "seed {seed}");
        }
    }
}

#[test]
fn single_precision_is_widened_exactly() {
    for (dim, metric) in [(3, Metric::Euclidean), (40, Metric::Euclidean), (40, Metric::Cosine)] {
        let single: Vec<f32> =
            Table::new(Kind::Blobs, 200, dim, &mut rng(2)).values.iter().map(|&x| x as f32).collect();
        let double: Vec<f64> = single.iter().map(|&x| x.into()).collect();
        let [single, double] = [Data::dense(&single[..], dim), Data::dense(&double[..], dim)]
            .map(|data| hierarchy(&data.unwrap(), metric, EngineChoice::Auto, (5, 5)));
        assert_eq!(single.tree(), double.tree());
    }
}

#[test]
fn sparse_rows_match_naive() {
    let metrics =
        [Metric::Euclidean, Metric::Cosine, Metric::Manhattan, Metric::Chebyshev, Metric::Minkowski(3.0)];
    for seed in 0..30 {
        let (rng, metric) = (&mut rng(seed), metrics[seed as usize % metrics.len()]);
        let mut table = Table::new(Kind::Binary, pick(rng, &[40, 300]), pick(rng, &[20, 60]), rng);
        for (at, value) in table.values.iter_mut().enumerate() {
            *value = if *value > 0.0 || at % table.dim == at / table.dim % 7 {
                rng.random_range(-1.0..3.0)
            } else {
                0.0
            };
        }
        let (offsets, columns, values) = table.compressed(|value| value != 0.0);
        let data = Data::sparse(&offsets, &columns, &values[..], table.dim).unwrap();
        let found = hierarchy(&data, metric, EngineChoice::Auto, sizes(rng));
        assert_matches_naive(
            &found,
            &naive::distances(&table, metric),
            &naive::touching(&table, metric),
            &format!("seed {seed}"),
        );
    }
}

#[test]
fn precomputed_distances_match_naive() {
    for seed in 0..40 {
        let rng = &mut rng(seed);
        let (table, sizes) =
            (Table::for_metric(Metric::Euclidean, pick(rng, &[2, 60, 300]), rng), sizes(rng));
        let mut distances = naive::distances(&table, Metric::Euclidean);
        let matrix = Table { values: distances.concat(), dim: table.len() };
        let found = hierarchy(&matrix.data(), Metric::Precomputed, EngineChoice::Auto, sizes);
        assert_matches_naive(&found, &distances, &[], &format!("dense, seed {seed}"));

        // Only the short edges, which leaves the graph in pieces and some rows without enough neighbours.
        let limit = naive::cores(&distances, table.len().div_ceil(10))[0];
        distances
            .iter_mut()
            .flatten()
            .filter(|distance| **distance > limit)
            .for_each(|distance| *distance = f64::INFINITY);
        let (offsets, columns, values) = matrix.compressed(|distance| distance <= limit);
        let graph = Data::sparse(&offsets, &columns, &values[..], table.len()).unwrap();
        let found = hierarchy(&graph, Metric::Precomputed, EngineChoice::Auto, sizes);
        assert_matches_naive(&found, &distances, &[], &format!("sparse, seed {seed}"));

        // The same edges, some given one way only and some too long one way.
        let mut lopsided = matrix.clone();
        for (a, b) in (0..table.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let at = pick(rng, &[a * table.len() + b, b * table.len() + a]);
            lopsided.values[at] = pick(rng, &[f64::MAX, limit.max(matrix.values[at]), matrix.values[at]]);
        }
        // Each row is also given backwards, and then again.
        let (offsets, columns, values) = lopsided.compressed(|distance| distance <= limit);
        let places: Vec<usize> =
            offsets.windows(2).flat_map(|ends| (ends[0]..ends[1]).rev().chain(ends[0]..ends[1])).collect();
        let offsets: Vec<usize> = offsets.iter().map(|offset| 2 * offset).collect();
        let (columns, values): (Vec<u32>, Vec<f64>) =
            places.iter().map(|&at| (columns[at], values[at])).unzip();
        let graph = Data::sparse(&offsets, &columns, &values[..], table.len()).unwrap();
        assert_eq!(
            hierarchy(&graph, Metric::Precomputed, EngineChoice::Auto, sizes).tree(),
            found.tree(),
            "seed {seed}"
        );
    }
}

#[test]
fn whole_weights_equal_repeated_rows() {
    for seed in 0..40 {
        let rng = &mut rng(seed);
        let (table, sizes) = (Table::for_metric(Metric::Euclidean, 60, rng), sizes(rng));
        let weights: Vec<f64> = (0..60).map(|_| pick(rng, &[0.0, 1.0, 1.0, 2.0, 7.0])).collect();
        let rows: Vec<usize> = (0..60).flat_map(|row| vec![row; weights[row] as usize]).collect();
        let weighted =
            hierarchy(&table.data().weighted(&weights).unwrap(), Metric::Euclidean, ENGINES[0], sizes);
        let repeated = hierarchy(&table.select(&rows).data(), Metric::Euclidean, ENGINES[1], sizes);
        assert_eq!(weighted.condensed(), repeated.condensed(), "seed {seed}");

        // Rows of weight 0 get what they would as new rows.
        let clusters =
            |tree: &Hierarchy| tree.clusters(&Selection::default(), Guidance::default(), &Monitor::default());
        let predicted = clusters(&repeated).unwrap().predict(&table.data(), &Monitor::default()).unwrap();
        assert_eq!(clusters(&weighted).unwrap().labels(), predicted.labels, "seed {seed}");
        assert_eq!(weighted.outlier_scores(), predicted.outlier_scores, "seed {seed}");
    }
}

#[test]
fn weights_that_sum_to_one_leave_all_noise_without_a_quadratic_search() {
    let (table, weights) = (Table::new(Kind::Blobs, 100_000, 2, &mut rng(0)), vec![1e-5; 100_000]);
    let clustering = Hdbscan::default().fit(
        &table.data().weighted(&weights).unwrap(),
        Guidance::default(),
        &Monitor::default(),
    );
    assert_eq!(clustering.unwrap().labels(), vec![-1; 100_000]);
}

#[test]
fn small_weights_reach_beyond_the_lists() {
    let table = Table::new(Kind::Blobs, 300, 2, &mut rng(3));
    for engine in ENGINES {
        let light =
            hierarchy(&table.data().weighted(&[0.1; 300]).unwrap(), Metric::Euclidean, engine, (4, 2));
        let plain = hierarchy(&table.data(), Metric::Euclidean, engine, (40, 20));
        assert_eq!(light.tree(), plain.tree());
        let lowered = |tree: &Hierarchy, min_samples| {
            tree.graph().hierarchy(min_samples, 2, &Monitor::default()).unwrap()
        };
        assert_eq!(lowered(&light, 2).tree(), lowered(&plain, 20).tree());
    }
}
