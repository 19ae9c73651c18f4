//! Graph smoothing: repeatable, consistent on new rows, and of use.

use rand::prelude::*;
use tepui::metrics::adjusted_rand_index;
use tepui::{DensityGraph, GraphParams, GraphSmoothing, Guidance, Hdbscan, Metric, Model, Monitor};

use crate::generate::{Kind, Table, pick, rng};

#[test]
fn row_order_changes_nothing_and_fitted_rows_keep_their_place() {
    for seed in 0..12 {
        let (rng, monitor) = (&mut rng(seed), &Monitor::default());
        let mut table = Table::new(Kind::Duplicates, pick(rng, &[2, 3, 40, 300]), pick(rng, &[3, 50]), rng);
        table.values[0] = f64::NAN;
        let params = GraphSmoothing {
            n_components: pick(rng, &[1, 2, 8, 12]),
            metric: pick(rng, &[Metric::Euclidean, Metric::Cosine]),
            ..GraphSmoothing::default()
        };
        let saved = Model::Smoothing(params.fit(&table.data(), monitor).unwrap());
        let Model::Smoothing(smoothing) = Model::from_record(saved.to_record(), monitor).unwrap() else {
            panic!("another kind")
        };
        let fitted = Table { values: smoothing.fitted(monitor).unwrap().values, dim: params.n_components };
        assert!(
            fitted.row(0).iter().all(|x| x.is_nan())
                && fitted.values[fitted.dim..].iter().all(|x| x.is_finite())
        );

        let mut order = Vec::from_iter(1..table.len());
        order.shuffle(rng);
        let shuffled = table.select(&order);
        let expected = fitted.select(&order).values;
        assert_eq!(smoothing.transform(&shuffled.data(), monitor).unwrap().values, expected, "seed {seed}");
        assert_eq!(
            params.fit(&shuffled.data(), monitor).unwrap().fitted(monitor).unwrap().values,
            expected,
            "seed {seed}"
        );
    }
}

#[test]
fn groups_too_faint_for_density_come_apart() {
    let (mut all, monitor) = (Table::new(Kind::Uniform, 800, 100, &mut rng(0)), &Monitor::default());
    let classes = Vec::from_iter((0..800).map(|row| row % 4));
    for (row, &class) in all.values.chunks_exact_mut(100).zip(&classes) {
        row.iter_mut().skip(class as usize).step_by(4).for_each(|value| *value += 0.6);
    }
    let (table, new) = (all.select(&Vec::from_iter(0..600)), all.select(&Vec::from_iter(600..800)));
    let hdbscan = Hdbscan { min_cluster_size: 60.into(), min_samples: Some(10.into()), ..Hdbscan::default() };
    let raw = hdbscan.fit(&table.data(), Guidance::default(), monitor).unwrap();
    assert!(adjusted_rand_index(&classes[..600], &raw.labels()).unwrap() < 0.4);

    let smoothing = GraphSmoothing::default().fit(&table.data(), monitor).unwrap();
    let (fitted, placed) =
        (smoothing.fitted(monitor).unwrap(), smoothing.transform(&new.data(), monitor).unwrap());
    let clustering = hdbscan.fit(&fitted.data(&table.data()).unwrap(), Guidance::default(), monitor).unwrap();
    let predicted = clustering.predict(&placed.data(&new.data()).unwrap(), monitor).unwrap().labels;
    assert!(adjusted_rand_index(&classes[..600], &clustering.labels()).unwrap() > 0.85);
    assert!(adjusted_rand_index(&classes[600..], &predicted).unwrap() > 0.8);
}

#[test]
fn a_picture_keeps_groups_apart_and_gives_them_room_in_any_order_of_rows() {
    let (mut table, monitor) = (Table::new(Kind::Uniform, 400, 20, &mut rng(0)), &Monitor::default());
    table.values.chunks_exact_mut(20).enumerate().for_each(|(row, values)| values[row % 4] += 8.0);
    let params = GraphParams { metric: Metric::Manhattan, ..GraphParams::default() };
    let draw = |table: &Table| {
        let graph = DensityGraph::fit(&table.data(), &params, monitor).unwrap();
        Table { values: graph.picture(monitor).unwrap().values, dim: 2 }
    };
    let picture = draw(&table);
    let distance = |a: usize, b: usize| {
        (picture.row(a)[0] - picture.row(b)[0]).hypot(picture.row(a)[1] - picture.row(b)[1])
    };
    let width = (0..400).map(|row| distance(0, row)).fold(0.0, f64::max);
    for row in 0..400 {
        let others = (0..400).filter(|&other| other != row);
        let nearest = others.clone().min_by(|&a, &b| distance(row, a).total_cmp(&distance(row, b))).unwrap();
        assert_eq!(nearest % 4, row % 4);
        assert!(others.filter(|other| other % 4 == row % 4).any(|other| distance(row, other) > width / 10.0));
    }
    let order = Vec::from_iter((0..400).rev());
    assert_eq!(draw(&table.select(&order)).values, picture.select(&order).values);
}
