//! The default outlier score. `python/tests/test_outliers.py` compares it with a naive version.

use rand::prelude::*;
use tepui::methods::outliers::{Contamination, OutlierSample};
use tepui::tuning::InstructionSet;
use tepui::{Data, Metric, Monitor, OutlierDetector, Outliers};

use crate::generate::{ALL, Kind, METRICS, Table, rng};

fn fit(data: &Data, metric: Metric) -> Outliers {
    OutlierDetector { metric, ..OutlierDetector::default() }.fit(data, &Monitor::default()).unwrap()
}

fn scores(outliers: &Outliers, table: &Table) -> Vec<f64> {
    outliers.scores(&table.data(), &Monitor::default()).unwrap()
}

fn own_scores(table: &Table) -> Vec<f64> {
    scores(&fit(&table.data(), Metric::Manhattan), table)
}

#[test]
fn scores_depend_on_neither_order_nor_batches_nor_instruction_set() {
    for (seed, metric) in (0..20).zip(METRICS.into_iter().cycle()) {
        let rng = &mut rng(seed);
        let table = Table::for_metric(metric, 150, rng);
        let expected = scores(&fit(&table.data(), metric), &table);
        let mut order = Vec::from_iter(0..table.len());
        order.shuffle(rng);
        InstructionSet::ALL[seed as usize % 4].impose();
        let shuffled = fit(&table.select(&order).data(), metric);
        let found = order.chunks(37).flat_map(|rows| scores(&shuffled, &table.select(rows)));
        let bits = Vec::from_iter(found.map(f64::to_bits));
        InstructionSet::Avx512.impose();
        assert_eq!(bits, Vec::from_iter(order.iter().map(|&row| expected[row].to_bits())), "seed {seed}");
    }
}

#[test]
fn a_whole_weight_equals_repeating_the_row() {
    for (seed, n_rows) in [(0, 40), (1, 3000)] {
        let rng = &mut rng(seed);
        let table = Table::new(Kind::Blobs, n_rows, 3, rng);
        let counts =
            Vec::from_iter((0..n_rows).map(|row| if row == 0 { 900 } else { rng.random_range(0..4) }));
        let weights = Vec::from_iter(counts.iter().map(|&count| count as f64));
        let repeated = table.select(&Vec::from_iter((0..n_rows).flat_map(|row| vec![row; counts[row]])));
        let detector =
            OutlierDetector { contamination: Contamination::Share(0.1), ..OutlierDetector::default() };
        let [weighted, repeated] = [table.data().weighted(&weights).unwrap(), repeated.data()]
            .map(|data| detector.fit(&data, &Monitor::default()).unwrap());
        assert_eq!(scores(&weighted, &table), scores(&repeated, &table));
        assert_eq!(weighted.threshold(), repeated.threshold());
    }
}

#[test]
fn batches_draw_the_sample_of_the_whole() {
    let (table, monitor) = (Table::new(Kind::Blobs, 9000, 2, &mut rng(0)), &Monitor::default());
    let mut sample = OutlierSample::new(Metric::Manhattan).unwrap();
    for batch in [&[f64::NAN, 1.0][..]].into_iter().chain(table.values.chunks(5000)) {
        sample.add(&Data::dense(batch, 2).unwrap(), monitor).unwrap();
    }
    let in_batches = OutlierDetector::default().fit_sample(&sample, monitor).unwrap();
    assert_eq!(scores(&in_batches, &table), own_scores(&table));
    assert!(sample.add(&Data::dense(&[1.0][..], 1).unwrap(), monitor).is_err());
}

#[test]
fn most_rows_score_low_on_any_table_of_any_size() {
    for (seed, kind) in (0..).zip(ALL) {
        for (n_rows, dim) in [(1, 2), (2, 1), (3, 3), (7, 2), (40, 70), (400, 1), (400, 6)] {
            let mut scores = own_scores(&Table::new(kind, n_rows, dim, &mut rng(seed)));
            let context = format!("{kind:?}, {n_rows} x {dim}");
            assert!(scores.iter().all(|score| (0.0..=1.0).contains(score)), "{context}");
            scores.sort_by(f64::total_cmp);
            assert!(scores[(n_rows - 1) / 2] < 0.25 && scores[(n_rows - 1) * 9 / 10] < 0.5, "{context}");
        }
    }
}

#[test]
fn a_spike_among_equal_readings_ranks_first() {
    // With 20,000 readings, the sample most likely lacks the spike.
    for (n_rows, usual, spike) in
        [(100, 20.0, 1000.0), (20_000, 20.0, 1000.0), (100, 0.0, -1e-100), (5, 1e90, 1e100)]
    {
        let table = Table { values: [vec![usual; n_rows], vec![spike]].concat(), dim: 1 };
        let scores = own_scores(&table);
        assert!(scores[0] < 0.1 && scores[n_rows] > 0.5, "{n_rows}: {} and {}", scores[0], scores[n_rows]);
    }
}

#[test]
fn a_sentinel_does_not_hide_the_other_outliers_of_its_column() {
    let mut table = Table::new(Kind::Uniform, 500, 4, &mut rng(0));
    (table.values[0], table.values[4]) = (-1e12, 8.0);
    let scores = own_scores(&table);
    assert!(scores[0] > scores[1] && scores[1] > 0.5, "{:?}", &scores[..2]);
}
