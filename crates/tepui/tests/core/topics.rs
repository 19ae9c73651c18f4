//! Smoothed fits, and layers on any rows.

use rand::prelude::*;
use tepui::clustering::Layers;
use tepui::methods::smoothing::natural_metric;
use tepui::metrics::adjusted_rand_index;
use tepui::select::SelectionMethod;
use tepui::{Clustering, Data, Dbscan, Guidance, Hdbscan, Metric, Model, Monitor, Selection, Size, Smooth};

use crate::generate::{Kind, Table, pick, rng};

/// Four broad groups of three narrow ones, each of `size` rows. Row `i` is in narrow group `i % 12`, and broad group `i % 4`.
fn nested(size: usize, dim: usize, [broad, narrow]: [f64; 2], seed: u64) -> Table {
    let mut table = Table::new(Kind::Uniform, 12 * size, dim, &mut rng(seed));
    for (row, values) in table.values.chunks_exact_mut(dim).enumerate() {
        values[row % 2] += if row % 4 < 2 { broad } else { -broad };
        match dim {
            2 => values[0] += narrow * (row % 12 / 4) as f64,
            _ => values[2 + row % 12] += narrow,
        }
    }
    table
}

fn embeddings(seed: u64) -> Table {
    nested(50, 48, [4.0, 3.0], seed)
}

fn agreement(labels: &[i32], groups: i32) -> f64 {
    adjusted_rand_index(&Vec::from_iter((0..labels.len() as i32).map(|row| row % groups)), labels).unwrap()
}

fn smoothed(selection: Selection) -> Hdbscan {
    Hdbscan { min_cluster_size: Size::Auto, smooth: Smooth::Always, selection, ..Hdbscan::default() }
}

fn fit(hdbscan: Hdbscan, data: &Data) -> Clustering {
    hdbscan.fit(data, Guidance::default(), &Monitor::default()).unwrap()
}

/// The layers, after a check of all that holds for any.
fn layers_of(clustering: &Clustering) -> Layers {
    let layers = clustering.layers(&Monitor::default()).unwrap();
    assert_eq!(layers.labels[layers.best], clustering.labels());
    assert_eq!(layers.parents[layers.best].len(), clustering.clusters().len());
    assert!(layers.parents.is_sorted_by(|finer, coarser| finer.len() > coarser.len()));
    for (pair, parents) in layers.labels.windows(2).zip(&layers.parents) {
        let parent = |&label: &i32| if label < 0 { -1 } else { parents[label as usize] };
        assert_eq!(Vec::from_iter(pair[0].iter().map(parent)), pair[1]);
        assert!(!parents.contains(&-1));
    }
    layers
}

#[test]
fn one_fit_has_both_levels_of_topics_for_fitted_and_new_rows() {
    for seed in 0..3 {
        let clustering = fit(smoothed(Selection::default()), &embeddings(seed).data());
        assert!(agreement(&clustering.labels(), 12) > 0.95);
        let new = clustering.predict_layers(&embeddings(seed + 10).data(), &Monitor::default()).unwrap();
        for layers in [layers_of(&clustering), new] {
            assert!(agreement(&layers.labels[layers.best], 12) > 0.85, "seed {seed}");
            assert!(agreement(&layers.labels[layers.best + 1], 4) > 0.85, "seed {seed}");
        }
    }
}

#[test]
fn any_count_comes_from_the_same_fit() {
    let table = embeddings(0);
    let fitted = fit(smoothed(Selection::default()), &table.data());
    for count in [1, 2, 4, 7, 12, 13] {
        let selection = Selection { n_clusters: Some(count), assign_noise: true, ..Selection::default() };
        let chosen =
            fitted.hierarchy().clusters(&selection, Guidance::default(), &Monitor::default()).unwrap();
        assert_eq!(chosen.clusters().len(), count);
        assert_eq!(chosen.labels(), fit(smoothed(selection), &table.data()).labels());
        assert!(![4, 12].contains(&count) || agreement(&chosen.labels(), count as i32) > 0.98);
        assert!(layers_of(&chosen).labels.iter().all(|labels| !labels.contains(&-1)));
    }
    let many = Selection { n_clusters: Some(60), ..Selection::default() };
    assert_eq!(fit(smoothed(many), &table.data()).clusters().len(), 60);
}

#[test]
fn order_and_even_weights_change_no_topic() {
    let (table, hdbscan) = (nested(50, 48, [1.5, 1.2], 0), smoothed(Selection::default()));
    let expected = layers_of(&fit(hdbscan, &table.data()));
    let mut order = Vec::from_iter(0..table.len());
    order.shuffle(&mut rng(1));
    let found = layers_of(&fit(hdbscan, &table.select(&order).data()));
    let reordered = |labels: &Vec<i32>| Vec::from_iter(order.iter().map(|&row| labels[row]));
    assert_eq!(found.labels, Vec::from_iter(expected.labels.iter().map(reordered)));
    for weight in [0.25, 10.0] {
        let weights = vec![weight; table.len()];
        assert_eq!(layers_of(&fit(hdbscan, &table.data().weighted(&weights).unwrap())), expected);
    }
}

#[test]
fn sizes_keep_their_meaning() {
    let table = nested(50, 48, [1.5, 1.2], 0);
    let sizes = |labels: &[i32]| {
        let labels = labels.to_vec();
        (0..=*labels.iter().max().unwrap())
            .map(move |label| labels.iter().filter(|&&own| own == label).count())
    };
    for size in [5, 30, 90] {
        let hdbscan = Hdbscan {
            min_cluster_size: size.into(),
            min_samples: Some(5.into()),
            ..smoothed(Selection::default())
        };
        let layers = layers_of(&fit(hdbscan, &table.data()));
        assert!(layers.labels.iter().all(|labels| sizes(labels).min() >= Some(size)));
    }
    let labels = |selection| fit(smoothed(selection), &table.data()).labels();
    let plain = labels(Selection::default());
    let cap = sizes(&plain).max().unwrap() - 10;
    assert!(
        sizes(&labels(Selection { max_cluster_size: Some(cap), ..Selection::default() })).max() <= Some(cap)
    );
    let leaves = labels(Selection { method: SelectionMethod::Leaf, ..Selection::default() });
    assert!(sizes(&leaves).count() > sizes(&plain).count());
}

#[test]
fn rows_without_groups_are_one_topic() {
    for (seed, dim) in (0..).zip([2, 10, 50, 200]) {
        let table = Table::new(Kind::Uniform, 1000, dim, &mut rng(seed));
        let clustering = fit(smoothed(Selection::default()), &table.data());
        assert_eq!(layers_of(&clustering).parents, [[-1]], "{dim} dimensions");
    }
}

#[test]
fn a_far_row_is_noise_and_the_top_outlier() {
    let mut table = embeddings(0);
    table.values[47] += 10.0;
    let clustering = fit(smoothed(Selection::default()), &table.data());
    let scores = clustering.hierarchy().outlier_scores();
    assert_eq!(clustering.labels()[0], -1);
    assert!(scores[1..].iter().all(|&score| score < scores[0]));
}

#[test]
fn plain_rows_have_layers_where_they_have_levels() {
    let table = nested(40, 2, [60.0, 4.0], 0);
    for count in [4, 12] {
        let selection = Selection { n_clusters: Some(count), ..Selection::default() };
        let hdbscan = Hdbscan { min_cluster_size: 15.into(), selection, ..Hdbscan::default() };
        let layers = layers_of(&fit(hdbscan, &table.data()));
        assert_eq!(layers.labels.len(), 2);
        assert!(agreement(&layers.labels[0], 12) > 0.98 && agreement(&layers.labels[1], 4) > 0.98);
    }
}

#[test]
fn awkward_rows_have_layers_that_nest_and_are_saved() {
    for seed in 0..60 {
        let (rng, monitor) = (&mut rng(seed), &Monitor::default());
        let metric = pick(rng, &[Metric::Euclidean, Metric::Cosine, Metric::Manhattan]);
        let kind = pick(rng, &[Kind::Duplicates, Kind::Uniform]);
        let mut table = Table::new(kind, pick(rng, &[3, 9, 40, 150]), pick(rng, &[2, 40]), rng);
        table.values[0] = f64::NAN;
        let mut weights = Vec::from_iter((0..table.len()).map(|_| pick(rng, &[0.0, 0.1, 1.0, 1.0, 7.0])));
        weights[1..3].fill(1.0);
        let data = table.data().weighted(&weights).unwrap();
        let n_clusters = pick(rng, &[None, Some(3)]);
        let selection = Selection { assign_noise: rng.random(), n_clusters, ..Selection::default() };
        let min_cluster_size = pick(rng, &[Size::Auto, 2.into(), 20.into()]);
        let smooth = pick(rng, &[Smooth::Always, Smooth::Always, Smooth::Never]);
        let clustering = match seed % 10 {
            0 => Dbscan { metric, ..Dbscan::default() }.fit(&data, monitor).unwrap(),
            _ => fit(Hdbscan { metric, min_cluster_size, smooth, ..smoothed(selection) }, &data),
        };
        let (layers, saved) = (layers_of(&clustering), Model::Clustering(clustering.clone()));
        let Model::Clustering(loaded) = Model::from_record(saved.to_record(), monitor).unwrap() else {
            panic!("another kind")
        };
        assert_eq!(layers_of(&loaded), layers, "seed {seed}");
        assert_eq!(loaded.predict_layers(&table.data(), monitor).unwrap(), layers, "seed {seed}");
        let again = |of: &Clustering| {
            of.hierarchy().clusters(&selection, Guidance::default(), monitor).unwrap().labels()
        };
        assert_eq!(again(&loaded), again(&clustering), "seed {seed}");
    }
}

#[test]
fn wide_rows_are_smoothed_and_compared_by_angle_unless_their_lengths_matter() {
    let (wide, auto) = (embeddings(0), Hdbscan { smooth: Smooth::Auto, ..Hdbscan::default() });
    assert!(auto.smooths(&wide.data()));
    assert!(
        !auto.smooths(&nested(50, 20, [4.0, 3.0], 0).data())
            && !auto.smooths(&nested(10, 48, [4.0, 3.0], 0).data())
    );
    assert!(
        !Hdbscan { selection: Selection { epsilon: 0.1, ..Selection::default() }, ..auto }
            .smooths(&wide.data())
    );

    let mut rows = Table::new(Kind::Uniform, 600, 400, &mut rng(0));
    assert_eq!(natural_metric(&rows.data()), Metric::Cosine);
    rows.values[..300 * 400].iter_mut().for_each(|value| *value += 0.5);
    assert_eq!(natural_metric(&rows.data()), Metric::Euclidean);
    assert_eq!(natural_metric(&Table::new(Kind::Uniform, 600, 8, &mut rng(0)).data()), Metric::Euclidean);
}
