//! Density peaks against a version that lists every pair.

use rand::prelude::*;
use tepui::methods::peaks::{Centres, Cutoff, DensityKernel};
use tepui::{Data, DensityPeaks, Guidance, Metric, Model, Monitor, Peaks};

use crate::generate::{Kind, METRICS, Table, pick, rng};
use crate::naive::{self, Matrix};
use crate::{assert_close, canonical};

fn fit(params: DensityPeaks, table: &Table) -> Peaks {
    params.fit(&table.data(), Guidance::default(), &Monitor::default()).unwrap()
}

fn naive_cutoff(distances: &Matrix, fraction: f64) -> f64 {
    let mut pairs: Vec<f64> =
        distances.iter().enumerate().flat_map(|(row, all)| &all[..row]).copied().collect();
    pairs.sort_by(f64::total_cmp);
    let rank = ((fraction * pairs.len() as f64).round() as usize).max(1);
    pairs.into_iter().skip(rank - 1).find(|&distance| distance > 0.0).unwrap_or(1.0)
}

#[test]
fn cutoffs_have_their_rank() {
    for seed in 0..60 {
        let (rng, metric) = (&mut rng(seed), METRICS[(seed as usize % 15).saturating_sub(5)]);
        let (table, fraction) = (
            Table::for_metric(metric, pick(rng, &[1, 2, 9, 80, 600]), rng),
            pick(rng, &[1e-5, 0.02, 0.02, 0.5, 1.0]),
        );
        let found = fit(
            DensityPeaks { metric, cutoff: Cutoff::Fraction(fraction), ..DensityPeaks::default() },
            &table,
        );
        let expected = naive_cutoff(&naive::distances(&table, metric), fraction);
        assert_close(&[found.cutoff().unwrap()], &[expected], 1e-7, &format!("seed {seed}"));
    }
}

#[test]
fn densities_deltas_and_labels_match_naive() {
    for seed in 0..90 {
        let (rng, metric) = (&mut rng(seed), METRICS[(seed as usize % 14).saturating_sub(4)]);
        let kernel = [DensityKernel::Gaussian, DensityKernel::Cutoff, DensityKernel::Knn][seed as usize % 3];
        let (table, context) =
            (Table::for_metric(metric, pick(rng, &[40, 300]), rng), format!("seed {seed}"));
        let (n, distances) = (table.len(), naive::distances(&table, metric));
        // Off any actual distance, so that rounding cannot move a row across it.
        let radius = naive_cutoff(&distances, 0.03) * 1.000_001;
        let cutoff =
            if kernel == DensityKernel::Knn { Cutoff::Fraction(0.02) } else { Cutoff::Distance(radius) };
        let params =
            DensityPeaks { metric, kernel, cutoff, min_samples: 6, centres: Centres::Count(4), halo: false };
        let found = fit(params, &table);
        let (densities, items, cores) =
            (found.densities(), found.graph().item_of_row(), naive::cores(&distances, 6));
        let density = |row: usize| {
            let others = (0..n).filter(|&other| other != row).map(|other| distances[row][other]);
            match kernel {
                DensityKernel::Gaussian => others.map(|distance| (-(distance / radius).powi(2)).exp()).sum(),
                DensityKernel::Cutoff => others.filter(|&distance| distance < radius).count() as f64,
                DensityKernel::Knn if cores[row] > 0.0 => 1.0 / cores[row],
                DensityKernel::Knn => {
                    (others.clone().filter(|&d| d == 0.0).count() + 1) as f64
                        / 6.0
                        / others.filter(|&d| d > 0.0).fold(f64::MAX, f64::min)
                }
            }
        };
        let floored =
            |values: Vec<f64>| values.into_iter().map(|value| value.max(1e-300)).collect::<Vec<_>>();
        assert_close(&floored(densities.clone()), &floored((0..n).map(density).collect()), 1e-6, &context);

        // Ties go to the lower item, whose number follows from content.
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by(|&a, &b| densities[b].total_cmp(&densities[a]).then(items[a].cmp(&items[b])));
        let (mut deltas, mut parents) =
            (vec![distances[order[0]].iter().copied().fold(0.0, f64::max); n], vec![0; n]);
        for (place, &row) in order.iter().enumerate() {
            let denser = order[..place].iter().filter(|&&other| items[other] != items[row]);
            if let Some(&parent) =
                denser.min_by_key(|&&other| (distances[row][other].to_bits(), items[other]))
            {
                (deltas[row], parents[row]) = (distances[row][parent], parent);
            }
        }
        assert_close(&found.deltas(), &deltas, 1e-7, &context);
        let mut ranked = order.clone();
        ranked.sort_by_key(|&row| {
            (
                row != order[0] && items[row] != items[order[0]],
                !(densities[row] * found.deltas()[row]).to_bits(),
                items[row],
            )
        });
        ranked.dedup_by_key(|row| items[*row]);
        let mut labels = vec![0; n];
        for &row in &order {
            labels[row] = ranked[..4]
                .iter()
                .position(|&centre| items[centre] == items[row])
                .map_or(labels[parents[row]], |label| label as i32);
        }
        assert_eq!(canonical(&found.labels()), canonical(&labels), "{context}");
        assert_eq!(found.predict(&table.data(), &Monitor::default()).unwrap(), found.labels(), "{context}");

        if kernel != DensityKernel::Knn {
            let on_border = |row: &usize| {
                (0..n).any(|other| labels[other] != labels[*row] && distances[*row][other] < radius)
            };
            let border: Vec<usize> = (0..n).filter(on_border).collect();
            let in_halo = |row: usize| {
                border.iter().any(|&other| labels[other] == labels[row] && densities[other] > densities[row])
            };
            let with_halo =
                found.with_centres(Centres::Count(4), true, &Monitor::default()).unwrap().labels();
            assert!((0..n).all(|row| (with_halo[row] == -1) == in_halo(row)), "{context}");
        }

        order.shuffle(rng);
        let (shuffled, labels) = (fit(params, &table.select(&order)), found.labels());
        assert_eq!(shuffled.labels(), Vec::from_iter(order.iter().map(|&row| labels[row])), "{context}");
        assert_eq!(
            shuffled.densities(),
            Vec::from_iter(order.iter().map(|&row| densities[row])),
            "{context}"
        );
    }
}

fn far_groups(count: usize) -> Table {
    let mut table = Table::new(Kind::Uniform, 60 * count, 2, &mut rng(count as u64));
    table.values.iter_mut().for_each(|value| *value *= value.abs());
    (0..table.len()).for_each(|row| table.values[2 * row] += 8.0 * (row / 60) as f64);
    table
}

#[test]
fn centres_by_rule_thresholds_and_automatic_cutoff_find_far_groups() {
    for count in [2, 3, 7] {
        let (table, expected) =
            (far_groups(count), Vec::from_iter((0..60 * count as i32).map(|row| row / 60)));
        let plain = DensityPeaks::default();
        let thresholds = Centres::Thresholds { density: 0.0, delta: 4.0 };
        let knn = DensityPeaks { kernel: DensityKernel::Knn, ..plain };
        for params in [
            plain,
            knn,
            DensityPeaks { centres: thresholds, ..plain },
            DensityPeaks { cutoff: Cutoff::Auto, ..plain },
        ] {
            assert_eq!(canonical(&fit(params, &table).labels()), expected, "{params:?}");
        }
    }
}

#[test]
fn new_rows_and_saved_peaks() {
    let (table, monitor) = (far_groups(3), &Monitor::default());
    let peaks =
        fit(DensityPeaks { centres: Centres::Count(3), halo: true, ..DensityPeaks::default() }, &table);
    let saved = Model::Peaks(peaks.clone());
    let Model::Peaks(loaded) = Model::from_record(saved.to_record(), monitor).unwrap() else {
        panic!("another kind")
    };
    let (new, labels) = (Data::dense(&[8.01, 0.0, 16.5, 0.2, f64::NAN, 0.0][..], 2).unwrap(), peaks.labels());
    assert_eq!(loaded.predict(&new, monitor).unwrap(), [labels[60], labels[120], -1]);
    assert_eq!(
        (loaded.labels(), loaded.deltas(), loaded.centres()),
        (labels, peaks.deltas(), peaks.centres())
    );
}

#[test]
fn precomputed_distances_give_the_same_peaks() {
    let (table, params) =
        (far_groups(3), DensityPeaks { centres: Centres::Count(5), ..DensityPeaks::default() });
    let matrix = Table { values: naive::distances(&table, Metric::Euclidean).concat(), dim: table.len() };
    let given = fit(DensityPeaks { metric: Metric::Precomputed, ..params }, &matrix);
    assert_eq!(canonical(&given.labels()), canonical(&fit(params, &table).labels()));
}
