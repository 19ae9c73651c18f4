//! What the automatic criterion promises.

use std::collections::BTreeSet;

use rand::prelude::*;
use tepui::clustering::Obstacle;
use tepui::methods::hdbscan::Smooth;
use tepui::metrics::adjusted_rand_index;
use tepui::select::Criterion;
use tepui::{Clustering, Constraints, Guidance, Hdbscan, Metric, Model, Monitor, Selection, Size};

use crate::canonical;
use crate::generate::{METRICS, Table, pick, rng};

const SIZE: usize = 60;

/// Bells of `SIZE` rows along a line, and the bell of each row.
fn line(places: &[f64], seed: u64) -> (Table, Vec<i32>) {
    let centres: Vec<Vec<f64>> = places.iter().map(|&place| vec![place, 0.0]).collect();
    let bells = (0..places.len() * SIZE).map(|row| (row / SIZE) as i32).collect();
    (Table::bells(&centres, SIZE, &mut rng(seed)), bells)
}

fn estimator(min_cluster_size: usize, assign_noise: bool) -> Hdbscan {
    let selection = Selection { assign_noise, ..Selection::default() };
    Hdbscan {
        min_cluster_size: min_cluster_size.into(),
        min_samples: Some(5.into()),
        selection,
        ..Hdbscan::default()
    }
}

#[derive(Default)]
struct Given {
    labels: Option<Vec<i32>>,
    pairs: Constraints,
}

impl Given {
    fn must_link(pair: (usize, usize)) -> Self {
        Self { labels: None, pairs: Constraints { must_link: vec![pair], cannot_link: Vec::new() } }
    }

    fn cannot_link(pair: (usize, usize)) -> Self {
        Self { labels: None, pairs: Constraints { must_link: Vec::new(), cannot_link: vec![pair] } }
    }

    fn labels(n_rows: usize, labels: impl IntoIterator<Item = (usize, i32)>) -> Self {
        let mut all = vec![-1; n_rows];
        labels.into_iter().for_each(|(row, class)| all[row] = class);
        Self { labels: Some(all), pairs: Constraints::default() }
    }

    /// `count` each of labels, must-links and cannot-links, of which the first `wrong` are wrong.
    fn drawn(classes: &[i32], counts: [usize; 3], wrong: usize, rng: &mut SmallRng) -> Self {
        let (n, n_classes) = (classes.len(), classes.iter().max().unwrap() + 1);
        let rows = rand::seq::index::sample(rng, n, counts[0]).into_iter().enumerate();
        let mut given =
            Self::labels(n, rows.map(|(at, row)| (row, (classes[row] + i32::from(at < wrong)) % n_classes)));
        let mut pair = |together: bool| loop {
            let (a, b) = (rng.random_range(0..n), rng.random_range(0..n));
            if a != b && (classes[a] == classes[b]) == together {
                break (a, b);
            }
        };
        given.pairs.must_link = (0..counts[1]).map(|at| pair(at >= wrong)).collect();
        given.pairs.cannot_link = (0..counts[2]).map(|at| pair(at < wrong)).collect();
        given
    }

    fn rows(&self) -> Vec<usize> {
        let labelled = self.labels.iter().flatten().enumerate().filter(|row| *row.1 >= 0).map(|row| row.0);
        labelled
            .chain(self.pairs.must_link.iter().chain(&self.pairs.cannot_link).flat_map(|&(a, b)| [a, b]))
            .collect()
    }

    fn guidance(&self) -> Guidance<'_> {
        Guidance { labels: self.labels.as_deref(), constraints: Some(&self.pairs) }
    }

    fn fit(&self, estimator: &Hdbscan, table: &Table) -> Clustering {
        estimator.fit(&table.data(), self.guidance(), &Monitor::default()).unwrap()
    }
}

fn members(labels: &[i32], cluster: i32) -> BTreeSet<usize> {
    (0..labels.len()).filter(|&row| labels[row] == cluster).collect()
}

#[track_caller]
fn assert_unnamed_clusters_stay(given: &Given, before: &[i32], after: &[i32], seed: u64) {
    let named: BTreeSet<i32> = given.rows().into_iter().map(|row| before[row]).collect();
    for cluster in (0..=*before.iter().max().unwrap()).filter(|cluster| !named.contains(cluster)) {
        let rows = members(before, cluster);
        assert_eq!(members(after, after[*rows.first().unwrap()]), rows, "seed {seed}");
    }
}

/// The row nearest to a place on the line.
fn row_at(table: &Table, place: f64) -> usize {
    let distance = |row: usize| (table.row(row)[0] - place).hypot(table.row(row)[1]);
    (0..table.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap()
}

#[test]
fn one_link_or_one_label_joins_two_clusters_and_swallows_none_between_them() {
    let (table, bells) = line(&[0.0, 12.0, 25.0, 39.0, 54.0], 0);
    let (first, last) = (row_at(&table, 0.0), row_at(&table, 39.0));
    let expected: Vec<i32> = bells.iter().map(|&bell| if bell == 3 { 0 } else { bell }).collect();
    for given in [Given::must_link((first, last)), Given::labels(table.len(), [(first, 7), (last, 7)])] {
        assert_eq!(canonical(&given.fit(&estimator(20, true), &table).labels()), canonical(&expected));
    }
}

#[test]
fn one_cannot_link_or_two_labels_split_a_leaf_at_its_waist() {
    for seed in 0..5 {
        let (table, bells) = line(&[0.0, 4.5, 40.0, 44.5], seed);
        let (estimator, ends) = (estimator(70, true), [0.0, 4.5].map(|place| row_at(&table, place)));
        assert_eq!(Given::default().fit(&estimator, &table).clusters().len(), 2);
        let expected: Vec<i32> = bells.iter().map(|&bell| bell.min(2)).collect();
        for given in [Given::cannot_link(ends.into()), Given::labels(table.len(), ends.into_iter().zip(0..))]
        {
            let found = given.fit(&estimator, &table);
            assert_eq!(found.clusters().len(), 3, "seed {seed}");
            assert!(adjusted_rand_index(&expected, &found.labels()).unwrap() > 0.9, "seed {seed}");
        }
    }
}

#[test]
fn consistent_guidance_is_met_and_changes_only_what_it_names() {
    for seed in 0..120 {
        let rng = &mut rng(seed);
        let metric = pick(rng, &METRICS);
        let table = Table::for_metric(metric, pick(rng, &[40, 250]), rng);
        let mut estimator = Hdbscan { metric, ..estimator(pick(rng, &[3, 10]), rng.random()) };
        estimator.selection.n_clusters = pick(rng, &[None, None, Some(4)]);
        let unguided = Given::default().fit(&estimator, &table);
        // The classes have nothing to do with the rows, but equal rows share one.
        let items = unguided.hierarchy().graph().item_of_row();
        let classes: Vec<i32> = items.iter().map(|item| (item % 3) as i32).collect();
        if !unguided.hierarchy().graph().missing_rows().is_empty() || !classes.contains(&1) {
            continue;
        }
        let counts = [pick(rng, &[0, 3, 30]), pick(rng, &[0, 1, 20]), pick(rng, &[0, 1, 20])];
        let given = Given::drawn(&classes, counts, 0, rng);
        let found = given.fit(&estimator, &table);
        let (before, after) = (unguided.labels(), found.labels());
        assert!(found.violated().is_empty(), "seed {seed}: {:?}", found.violated());
        let labels = given.labels.as_ref().unwrap();
        for (a, b) in given.rows().into_iter().flat_map(|a| given.rows().into_iter().map(move |b| (a, b))) {
            if labels[a].min(labels[b]) >= 0 && items[a] != items[b] {
                assert_eq!(labels[a] == labels[b], after[a] == after[b] && after[a] >= 0, "seed {seed}");
            }
        }
        assert!(found.clusters().iter().all(|cluster| cluster.classes.len() <= 1), "seed {seed}");
        assert!(found.probabilities().iter().all(|strength| (0.0..=1.0).contains(strength)), "seed {seed}");
        assert_eq!(found.predict(&table.data(), &Monitor::default()).unwrap().labels, after, "seed {seed}");
        // Many labels also gather what lies among them, and a fixed count leaves a moved row only the other clusters.
        if counts[0] < 30 && estimator.selection.n_clusters.is_none() {
            assert_unnamed_clusters_stay(&given, &before, &after, seed);
        }
    }
}

#[test]
fn guided_topics_and_groups_meet_every_pair_and_answer_every_question() {
    let monitor = &Monitor::default();
    for seed in 0..12 {
        let rng = &mut rng(seed);
        let (table, bells) = line(&[0.0, 3.0, 9.0, 20.0, 24.0], seed);
        let mut estimator = Hdbscan::automatic();
        estimator.smooth = [Smooth::Never, Smooth::Always][seed as usize % 2];
        estimator.selection.assign_noise = rng.random();
        estimator.selection.n_clusters = pick(rng, &[None, None, Some(5)]);
        let classes: Vec<i32> = bells.iter().map(|bell| bell % 4).collect();
        let given = Given::drawn(&classes, [pick(rng, &[0, 4, 30]), 3, pick(rng, &[1, 30])], 0, rng);
        let (before, found) =
            (Given::default().fit(&estimator, &table).labels(), given.fit(&estimator, &table));
        let after = found.labels();
        assert!(found.violated().is_empty(), "seed {seed}");
        if estimator.selection.n_clusters.is_some() {
            assert_eq!(found.clusters().len(), 5, "seed {seed}");
        } else {
            assert_unnamed_clusters_stay(&given, &before, &after, seed);
        }
        let layers = found.layers(monitor).unwrap();
        assert_eq!(layers.labels[layers.best], after, "seed {seed}");
        assert!(found.exemplars().iter().all(|rows| !rows.is_empty()), "seed {seed}");
        assert!(
            found.membership(None, monitor).unwrap().iter().all(|share| share.is_finite()),
            "seed {seed}"
        );
        let (strengths, model) = (found.probabilities(), Model::Clustering(found));
        let Model::Clustering(loaded) = Model::from_record(model.to_record(), monitor).unwrap() else {
            panic!()
        };
        assert_eq!((loaded.labels(), loaded.probabilities()), (after, strengths), "seed {seed}");
    }
}

#[test]
fn a_large_cluster_is_split_at_its_waist_but_not_by_wrong_labels() {
    const LARGE: usize = 4_000;
    let table = Table::bells(&[vec![0.0, 0.0], vec![5.0, 0.0], vec![40.0, 0.0]], LARGE, &mut rng(0));
    let bells: Vec<i32> = (0..table.len()).map(|row| (row / LARGE) as i32).collect();
    let mut estimator = Hdbscan::automatic();
    (estimator.selection.assign_noise, estimator.selection.epsilon) = (true, 1.0);
    let unguided = Given::default().fit(&estimator, &table);
    assert_eq!(unguided.clusters().len(), 2);
    let ends = (row_at(&table, -1.0), row_at(&table, 5.5));
    for given in [Given::cannot_link(ends), Given::drawn(&bells, [100, 0, 0], 10, &mut rng(0))] {
        let found =
            unguided.hierarchy().clusters(&estimator.selection, given.guidance(), &Monitor::default());
        let score = adjusted_rand_index(&bells, &found.unwrap().labels()).unwrap();
        assert!(score > 0.9, "{score}");
    }
}

#[test]
fn row_order_changes_no_guided_cluster() {
    for seed in 0..12 {
        let rng = &mut rng(seed);
        let (table, bells) = line(&[0.0, 3.0, 9.0, 12.0, 20.0], seed);
        let given = Given::drawn(&bells, [20, 10, 10], 0, rng);
        let mut order = Vec::from_iter(0..table.len());
        order.shuffle(rng);
        let moved = |pairs: &[(usize, usize)]| {
            let place = |row| order.iter().position(|&other| other == row).unwrap();
            pairs.iter().rev().map(|&(a, b)| (place(b), place(a))).collect()
        };
        let shuffled = Given {
            labels: given.labels.as_ref().map(|labels| order.iter().map(|&row| labels[row]).collect()),
            pairs: Constraints {
                must_link: moved(&given.pairs.must_link),
                cannot_link: moved(&given.pairs.cannot_link),
            },
        };
        let estimator = estimator(pick(rng, &[4, 40]), rng.random());
        let labels = given.fit(&estimator, &table).labels();
        let expected: Vec<i32> = order.iter().map(|&row| labels[row]).collect();
        assert_eq!(shuffled.fit(&estimator, &table.select(&order)).labels(), expected, "seed {seed}");
    }
}

#[test]
fn guidance_leaves_the_automatic_sizes_alone() {
    let estimator =
        Hdbscan { min_cluster_size: Size::Auto, min_samples: Some(Size::Auto), ..Hdbscan::default() };
    for seed in 0..4 {
        let (table, bells) = line(&[0.0, 4.0, 12.0, 17.0], seed);
        let sizes = |given: Given| {
            let found = given.fit(&estimator, &table);
            (found.hierarchy().min_samples(), found.hierarchy().min_cluster_size())
        };
        assert_eq!(sizes(Given::drawn(&bells, [10, 5, 5], 0, &mut rng(seed))), sizes(Given::default()));
    }
}

#[test]
fn quality_rises_with_guidance_even_when_a_tenth_is_wrong() {
    for kind in 0..3 {
        let mut sums = [0.0; 4];
        for seed in 0..8 {
            // The first four bells are two clusters of two classes each, and the last two are one class.
            let (table, bells) = line(&[0.0, 4.0, 20.0, 24.0, 40.0, 47.0], seed);
            let classes: Vec<i32> = bells.iter().map(|&bell| bell.min(4)).collect();
            let (table, estimator) = (&table, estimator(45, true));
            for (sum, (count, wrong)) in sums.iter_mut().zip([(0, 0), (10, 0), (150, 0), (150, 15)]) {
                let counts = std::array::from_fn(|at| if at == kind { count } else { 0 });
                let found = Given::drawn(&classes, counts, wrong, &mut rng(seed)).fit(&estimator, table);
                *sum += adjusted_rand_index(&classes, &found.labels()).unwrap() / 8.0;
            }
        }
        let [none, few, many, some_wrong] = sums;
        assert!(
            none <= few && few <= many && none + 0.02 < many && none <= some_wrong,
            "kind {kind}: {sums:?}"
        );
    }
}

#[test]
fn many_labels_gather_a_shattered_class_but_not_a_group_without_any() {
    let (table, bells) = line(&[0.0, 15.0, 30.0], 0);
    let mut estimator = Hdbscan { min_samples: Some(2.into()), ..estimator(2, false) };
    estimator.selection.method = tepui::select::SelectionMethod::Leaf;
    let given = Given::labels(table.len(), (0..2 * SIZE).step_by(5).map(|row| (row, bells[row])));
    let (before, after) =
        (Given::default().fit(&estimator, &table).labels(), given.fit(&estimator, &table).labels());
    assert!(adjusted_rand_index(&bells[..2 * SIZE], &before[..2 * SIZE]).unwrap() < 0.2);
    assert!(adjusted_rand_index(&bells[..2 * SIZE], &after[..2 * SIZE]).unwrap() > 0.9);
    assert_eq!(canonical(&after[2 * SIZE..]), canonical(&before[2 * SIZE..]));
}

#[test]
fn a_pair_that_cannot_be_met_is_named_with_its_cause() {
    let (mut table, _) = line(&[0.0, 20.0], 0);
    table.values[0] = f64::NAN;
    table.values.copy_within(2..4, 4);
    let mut given = Given::labels(table.len(), [(10, 0), (11, 0)]);
    given.pairs =
        Constraints { must_link: vec![(0, 5), (6, 70)], cannot_link: vec![(1, 2), (10, 11), (20, 21)] };
    let mut estimator = Hdbscan { metric: Metric::Euclidean, ..estimator(40, true) };
    let found = given.fit(&estimator, &table);
    assert_eq!(
        *found.violated(),
        Constraints { must_link: vec![(0, 5)], cannot_link: vec![(1, 2), (10, 11)] }
    );
    assert_eq!(found.obstacles(), [Obstacle::NoPart, Obstacle::OneItem, Obstacle::Contradiction]);
    estimator.selection.criterion = Criterion::BCubed;
    assert_eq!(Given::cannot_link((20, 21)).fit(&estimator, &table).obstacles(), [Obstacle::Criterion]);
}
