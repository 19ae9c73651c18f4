//! The novelty of new rows, and cluster numbers across refits.

use tepui::clustering::{Change, ChangeKind, Numbering, Overlaps};
use tepui::graph::{FOREIGN, UNUSUAL};
use tepui::{
    Classifier, Data, Dbscan, DensityPeaks, Guidance, Hdbscan, Metric, Monitor, Selection, Ssdbscan,
};

use crate::generate::{Kind, METRICS, Table, few_labels, rng};
use crate::{assert_close, naive};

/// The mean distance to the four nearest of the first `n_fitted` rows, and those rows.
fn spacing(distances: &[f64], own: usize, n_fitted: usize) -> (f64, Vec<usize>) {
    let mut others = Vec::from_iter((0..n_fitted).filter(|&other| other != own));
    others.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
    others.truncate(4);
    (others.iter().map(|&other| distances[other]).sum::<f64>() / 4.0, others)
}

#[test]
fn a_row_is_unusual_when_it_is_more_remote_than_the_fitted_rows_and_than_its_neighbours() {
    let (monitor, n_fitted) = (&Monitor::default(), 200);
    for (seed, dim) in (0..).zip([1, 2, 5, 40]) {
        let table = Table::new(Kind::Blobs, 300, dim, &mut rng(seed));
        let distances = naive::distances(&table, Metric::Euclidean);
        let of_fitted = Vec::from_iter((0..n_fitted).map(|row| spacing(&distances[row], row, n_fitted).0));
        let mut sorted = of_fitted.clone();
        sorted.sort_by(f64::total_cmp);
        let is_unusual = |row: usize| {
            let (mean, nearest) = spacing(&distances[row], row, n_fitted);
            let mut theirs = Vec::from_iter(nearest.iter().map(|&other| of_fitted[other]));
            theirs.sort_by(f64::total_cmp);
            mean.min(3.0 * distances[row][nearest[0]]) > sorted[189].max(theirs[1].midpoint(theirs[2]))
        };
        let [fitted, new] = [0..n_fitted, n_fitted..300].map(|rows| table.select(&Vec::from_iter(rows)));
        let clustering = Hdbscan::default().fit(&fitted.data(), Guidance::default(), monitor).unwrap();
        let novelty = clustering.predict(&new.data(), monitor).unwrap().novelty;
        let found = Vec::from_iter(novelty.iter().map(|&novelty| novelty > UNUSUAL));
        assert_eq!(found, Vec::from_iter((n_fitted..300).map(is_unusual)), "{dim} columns");
    }
}

#[test]
fn every_model_of_the_same_rows_gives_the_same_novelty() {
    let (monitor, none) = (&Monitor::default(), Guidance::default());
    for (seed, metric) in (0..).zip(METRICS) {
        let rng = &mut rng(seed);
        let table = Table::for_metric(metric, 120, rng);
        let fitted = table.select(&Vec::from_iter(0..80));
        let (labels, data, new) = (few_labels(&fitted, 0.2, rng), fitted.data(), table.data());
        let hdbscan = Hdbscan { metric, ..Hdbscan::default() }.fit(&data, none, monitor).unwrap();
        let expected = hdbscan.predict(&new, monitor).unwrap().novelty;
        assert!(expected[..80].iter().all(|&novelty| novelty == 0.0), "{metric:?}");
        assert!(expected.iter().all(|novelty| (0.0..=1.0).contains(novelty)), "{metric:?}");

        let dbscan = Dbscan { metric, ..Dbscan::default() }.fit(&data, monitor).unwrap();
        let peaks = DensityPeaks { metric, ..DensityPeaks::default() }.fit(&data, none, monitor).unwrap();
        let classes = Classifier { metric, ..Classifier::default() }.fit(&data, &labels, monitor).unwrap();
        let groups = Ssdbscan { metric, ..Ssdbscan::default() }.fit(&data, &labels, monitor).unwrap();
        for found in [
            dbscan.predict(&new, monitor).unwrap().novelty,
            peaks.place(&new, monitor).unwrap().novelty,
            classes.predict(&new, monitor).unwrap().novelty,
            groups.predict(&new, monitor).unwrap().novelty,
        ] {
            assert_close(&found, &expected, 1e-12, metric.name());
        }
    }
}

#[test]
fn a_foreign_row_is_noise_whether_it_is_new_or_has_weight_0() {
    let (mut table, monitor) = (Table::new(Kind::TinyClusters, 101, 3, &mut rng(0)), &Monitor::default());
    table.values[..3].fill(1000.0);
    let weights = Vec::from_iter((0..101).map(|row| f64::from(row > 0)));
    let hdbscan =
        Hdbscan { selection: Selection { assign_noise: true, ..Selection::default() }, ..Hdbscan::default() };
    let clustering =
        hdbscan.fit(&table.data().weighted(&weights).unwrap(), Guidance::default(), monitor).unwrap();
    let new = clustering.predict(&table.data(), monitor).unwrap();
    assert!(
        new.novelty[0] > FOREIGN && new.labels[0] == -1 && new.labels[1..].iter().all(|&label| label >= 0)
    );
    assert_eq!(clustering.labels(), new.labels);

    let unlimited = table.data().with_max_novelty(1.0).unwrap();
    assert!(clustering.predict(&unlimited, monitor).unwrap().labels[0] >= 0);
    assert!(Data::dense(&[0.0][..], 1).unwrap().with_max_novelty(f64::NAN).is_err());
}

#[test]
fn a_refit_keeps_numbers_and_names_each_kind_of_change() {
    // Of the earlier clusters, 7 goes on, 3 splits, 0 and 5 merge, and 1 dissolves. A stray row changes nothing.
    let runs =
        [(7, 4, 20), (7, 1, 1), (3, 1, 30), (3, 3, 20), (0, 0, 20), (5, 0, 40), (1, -1, 20), (-1, 2, 25)];
    let (before, after): (Vec<i32>, Vec<i32>) =
        runs.iter().flat_map(|&(before, after, count)| vec![(before, after); count]).unzip();
    let mut overlaps = Overlaps::default();
    overlaps
        .add(&before[..50], &after[..50], None)
        .and_then(|()| overlaps.add(&before[50..], &after[50..], None))
        .unwrap();
    let earlier = Numbering { numbers: vec![3, 5, 7, 0, 1], next: 9 };
    let (numbering, changes) = overlaps.carry(&earlier, 5).unwrap();
    assert_eq!(numbering, Numbering { numbers: vec![5, 3, 9, 10, 7], next: 11 });
    let change =
        |kind, before: &[i32], after: &[i32]| Change { kind, before: before.into(), after: after.into() };
    let expected = [
        change(ChangeKind::New, &[], &[9]),
        change(ChangeKind::Gone, &[1], &[]),
        change(ChangeKind::Split, &[3], &[3, 10]),
        change(ChangeKind::Merged, &[0, 5], &[5]),
    ];
    assert_eq!(changes, expected);
    assert!(overlaps.carry(&earlier, 4).is_err() && overlaps.add(&[0], &[], None).is_err());
}
