//! The optimiser against a search of every selection, and new rows against their definition.

use rand::prelude::*;
use tepui::graph::SpanningTree;
use tepui::select::{Criterion, SelectionMethod};
use tepui::tuning::EngineChoice;
use tepui::{Constraints, Data, Guidance, Hdbscan, Hierarchy, Metric, Monitor, Selection, metrics};

use crate::generate::{ENGINES, METRICS, Table, few_labels, pick, rng};
use crate::naive::{self, Cluster, Naive};
use crate::{assert_close, canonical};

#[test]
fn selections_are_optimal() {
    let mut checked = 0;
    for seed in 0..60 {
        let (rng, monitor) = (&mut rng(seed), &Monitor::default());
        let table = Table::for_metric(Metric::Euclidean, 70, rng);
        let (naive, root) = Naive::euclidean(&table, 3, 4);
        let (all, labels) = (root.selections(), few_labels(&table, 0.2, rng));
        if all.is_empty() {
            continue;
        }
        let hierarchy =
            table.graph(Metric::Euclidean, 3, EngineChoice::Auto).hierarchy(3, 4, monitor).unwrap();
        let select = |selection, guidance| hierarchy.clusters(&selection, guidance, monitor).unwrap();
        let assert_best = |found: tepui::Clustering, score: &dyn Fn(&[i32]) -> f64| {
            let best = all.iter().map(|selected| score(&naive.flatten(selected).0)).fold(0.0, f64::max);
            assert_close(
                &[score(&found.labels()), found.score().unwrap()],
                &[best; 2],
                1e-9,
                &format!("seed {seed}"),
            );
        };

        let bcubed = |clusters: &[i32]| metrics::bcubed(&labels, clusters).unwrap();
        let guided =
            |criterion| select(Selection { criterion, ..Selection::default() }, Guidance::labels(&labels));
        assert_best(guided(Criterion::BCubed), &|clusters| bcubed(clusters).f);
        assert_best(guided(Criterion::Precision), &|clusters| bcubed(clusters).precision);
        assert_best(guided(Criterion::Recall), &|clusters| bcubed(clusters).recall);

        let known: Vec<usize> = (0..70).filter(|&row| labels[row] >= 0).collect();
        let pairs =
            known.iter().flat_map(|&a| known.iter().map(move |&b| (a, b))).filter(|pair| pair.0 < pair.1);
        let (must_link, cannot_link) = pairs.clone().partition(|&(a, b)| labels[a] == labels[b]);
        let constraints = Constraints { must_link, cannot_link };
        let satisfied = |clusters: &[i32]| {
            let broken = constraints.violated_by(clusters);
            1.0 - (broken.must_link.len() + broken.cannot_link.len()) as f64 / pairs.clone().count() as f64
        };
        assert_best(guided(Criterion::Constraints), &satisfied);
        let by_pairs = Selection { criterion: Criterion::Constraints, ..Selection::default() };
        assert_best(select(by_pairs, Guidance { labels: None, constraints: Some(&constraints) }), &satisfied);

        let leaves =
            select(Selection { method: SelectionMethod::Leaf, ..Selection::default() }, Guidance::default());
        assert_eq!(canonical(&leaves.labels()), canonical(&naive.flatten(&root.leaves()).0), "seed {seed}");

        // A tree without its rows has no neighbour graph, so a count is met among its nodes.
        let edges = naive.condensed_edges.iter().map(|&(a, b, weight)| (a as u32, b as u32, weight));
        let hierarchy = Hierarchy::from_tree(SpanningTree::from_edges(70, edges).unwrap(), None, 4).unwrap();
        for count in 2..7 {
            let stability =
                |selected: &Vec<&Cluster>| selected.iter().map(|cluster| cluster.stability).sum::<f64>();
            let with_count =
                |count: usize| all.iter().filter(move |selected| selected.len() == count).map(stability);
            let best_of = |count: usize| with_count(count).fold(0.0, f64::max);
            let untied = |&count: &usize| {
                with_count(count).filter(|&total| total * (1.0 + 1e-12) >= best_of(count)).count() == 1
            };
            let nearest = (2..40).filter(untied).min_by_key(|&found| (found.abs_diff(count), found)).unwrap();
            let best = best_of(nearest);
            let selection = Selection { n_clusters: Some(count), ..Selection::default() };
            let found = hierarchy.clusters(&selection, Guidance::default(), monitor).unwrap();
            let nodes =
                found.clusters().iter().map(|cluster| hierarchy.condensed().nodes()[cluster.node.unwrap()]);
            assert_eq!(nodes.len(), nearest, "seed {seed}");
            assert_close(&[nodes.map(|node| node.stability).sum()], &[best], 1e-6, &format!("seed {seed}"));
        }
        checked += 1;
    }
    assert!(checked > 30);
}

#[test]
fn new_rows_join_at_their_least_mutual_reachability() {
    for seed in 0..50 {
        let (rng, metric, monitor) = (&mut rng(seed), METRICS[seed as usize % 10], &Monitor::default());
        let all = Table::for_metric(metric, 260, rng);
        let (table, new) = (all.select(&Vec::from_iter(0..200)), all.select(&Vec::from_iter(200..260)));
        let hierarchy = table.graph(metric, 5, pick(rng, &ENGINES)).hierarchy(5, 8, monitor).unwrap();
        let clustering = hierarchy.clusters(&Selection::default(), Guidance::default(), monitor).unwrap();
        let (labels, cores) = (clustering.labels(), hierarchy.core_distances());
        let again = clustering.predict(&table.data(), monitor).unwrap();
        assert_eq!(
            (&again.labels, again.probabilities),
            (&labels, clustering.probabilities()),
            "seed {seed}"
        );
        assert_eq!(again.outlier_scores, hierarchy.outlier_scores(), "seed {seed}");

        let however_novel = new.data().with_max_novelty(1.0).unwrap();
        let predicted = clustering.predict(&however_novel, monitor).unwrap().labels;
        let (width, shares) =
            (clustering.clusters().len(), clustering.membership(Some(&however_novel), monitor).unwrap());
        for (row, &label) in predicted.iter().enumerate() {
            let distances: Vec<f64> =
                (0..200).map(|other| naive::distance(metric, new.row(row), table.row(other))).collect();
            let core = naive::cores(&vec![distances.clone()], 4)[0];
            let radius = |host: usize| {
                if distances[host] == 0.0 { 0.0 } else { distances[host].max(cores[host]).max(core) }
            };
            let least = (0..200).map(radius).fold(f64::INFINITY, f64::min);
            let alive = |host: usize, radius: f64| match usize::try_from(labels[host]) {
                Ok(own) if radius <= clustering.clusters()[own].outer_radius => labels[host],
                _ => -1,
            };
            let mut hosts = (0..200).filter(|&host| radius(host) <= least * (1.0 + 1e-9));
            let slack = [1.0 - 1e-9, 1.0 + 1e-9];
            assert!(
                hosts.any(|host| slack.iter().any(|by| alive(host, least * by) == label)),
                "seed {seed}, row {row}"
            );
            let shares = &shares[row * width..][..width];
            assert!(shares.iter().sum::<f64>() <= 1.0 + 1e-12);
            assert!(
                label < 0 || shares.iter().filter(|&&share| share >= shares[label as usize]).count() == 1,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_deep_chain_of_clusters_needs_no_recursion() {
    // Pairs of rows, each further from the last than all earlier gaps.
    let start = |pair: usize| 3.0 * pair as f64 + 1e-4 * (pair * pair) as f64;
    let values: Vec<f64> = (0..100_000).flat_map(|pair| [start(pair), start(pair) + 1.0]).collect();
    let constraints =
        Constraints { must_link: vec![(0, 1)], cannot_link: (1..1000).map(|row| (0, 200 * row)).collect() };
    let hdbscan = Hdbscan { min_cluster_size: 2.into(), ..Hdbscan::default() };
    let guidance = Guidance { labels: None, constraints: Some(&constraints) };
    let clustering =
        hdbscan.fit(&Data::dense(&values[..], 1).unwrap(), guidance, &Monitor::default()).unwrap();
    assert_eq!(clustering.hierarchy().condensed().nodes().len(), 199_999);
    assert_eq!(
        (clustering.clusters().len(), clustering.score()),
        (100_000, clustering.score().filter(|score| (score - 1.0).abs() < 1e-9))
    );
    assert!(clustering.violated().is_empty());
}

#[test]
fn dbcv_follows_its_definition() {
    for seed in 0..12 {
        let rng = &mut rng(seed);
        let table = Table::new(crate::generate::Kind::Blobs, 120, pick(rng, &[2, 5, 400]), rng);
        let labels: Vec<i32> = (0..120)
            .map(|row| if rng.random_bool(0.1) { -1 } else { i32::from(table.row(row)[0] > table.row(0)[0]) })
            .collect();
        let members = [0, 1].map(|label| (0..120).filter(|&row| labels[row] == label).collect::<Vec<_>>());
        if members.iter().any(|rows| rows.len() < 10) {
            continue;
        }
        let interiors = members.each_ref().map(|rows| {
            let distances = naive::distances(&table.select(rows), Metric::Euclidean);
            let cores = naive::all_points_cores(&distances, table.dim);
            // Ties are broken by distance, so a distance of 0 puts these edges first at their weight.
            let mut preferring = distances.clone();
            for row in 0..rows.len() {
                let within = (0..rows.len()).filter(|&other| distances[row][other] <= cores[row]);
                let densest = within.min_by_key(|&other| cores[other].to_bits()).unwrap();
                (preferring[row][densest], preferring[densest][row]) = (0.0, 0.0);
            }
            let edges = naive::spanning_tree(&preferring, &cores);
            let inner = |row: usize| edges.iter().filter(|edge| edge.0 == row || edge.1 == row).count() > 1;
            let sparse =
                edges.iter().rfind(|edge| inner(edge.0) && inner(edge.1)).or(edges.last()).unwrap().2;
            (
                sparse,
                (0..rows.len()).filter(|&at| inner(at)).map(|at| (rows[at], cores[at])).collect::<Vec<_>>(),
            )
        });
        let reach = |a: &(usize, f64), b: &(usize, f64)| {
            naive::distance(Metric::Euclidean, table.row(a.0), table.row(b.0)).max(a.1).max(b.1)
        };
        let apart = interiors[0]
            .1
            .iter()
            .flat_map(|a| interiors[1].1.iter().map(move |b| reach(a, b)))
            .fold(f64::MAX, f64::min);
        let expected = interiors.each_ref().map(|(sparse, _)| (apart - sparse) / apart.max(*sparse));
        let found = metrics::dbcv(&table.data(), &labels, Metric::Euclidean, &Monitor::default()).unwrap();
        assert_close(&found.per_cluster, &expected, 1e-8, &format!("seed {seed}"));
        let weighted =
            (expected[0] * members[0].len() as f64 + expected[1] * members[1].len() as f64) / 120.0;
        assert_close(&[found.score], &[weighted], 1e-8, &format!("seed {seed}"));
    }
}

#[test]
fn one_group_is_told_from_two() {
    for (seed, n) in (0..12).zip([60, 300, 2000].into_iter().cycle()) {
        let (rng, monitor) = (&mut rng(seed), &Monitor::default());
        let mut values: Vec<f64> =
            (0..2 * n).map(|_| (0..6).map(|_| rng.random_range(-0.5..0.5)).sum()).collect();
        values[0] = 50.0;
        let hdbscan = Hdbscan { min_cluster_size: tepui::Size::Auto, ..Hdbscan::default() };
        let fit = |values: &[f64]| {
            hdbscan.fit(&Data::dense(values, 2).unwrap(), Guidance::default(), monitor).unwrap()
        };
        let labels = fit(&values).labels();
        assert!(
            labels[0] == -1 && 10 * labels.iter().filter(|&&label| label == 0).count() > 8 * n,
            "seed {seed}"
        );

        values.iter_mut().step_by(4).for_each(|value| *value += 10.0);
        assert_eq!(fit(&values).clusters().len(), 2, "seed {seed}");
    }
}
