//! Graph smoothing: repeatable, consistent on new rows, and of use.

use rand::prelude::*;
use tepui::metrics::adjusted_rand_index;
use tepui::{GraphSmoothing, Guidance, Hdbscan, Metric, Model, Monitor};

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
