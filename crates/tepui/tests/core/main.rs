//! The crate against a naive implementation, against outside references, and against itself.

mod approximate;
mod awkward;
mod blocks;
mod bubbles;
mod classes;
mod complete_bubbles;
mod device;
mod emulator;
mod engines;
mod generate;
mod given_trees;
mod guidance;
mod icicles;
mod layering;
mod learning;
mod naive;
mod new_rows;
mod outliers;
mod peaks;
mod projection;
mod reference;
mod saving;
mod selection;
mod smoothing;
mod streams;
mod sweeps;
mod topics;

use std::collections::HashMap;

/// Renumbers clusters in order of first appearance, so that equal partitions compare equal.
fn canonical(labels: &[i32]) -> Vec<i32> {
    let mut names = HashMap::from([(-1, -1)]);
    let rename = |&label: &i32| {
        let next = names.len() as i32 - 1;
        *names.entry(label).or_insert(next)
    };
    labels.iter().map(rename).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, context: &str) {
    assert_eq!(found.len(), expected.len(), "{context}");
    for (at, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!(
            a == b || (a - b).abs() <= tolerance * a.abs().max(b.abs()),
            "{context}: {a} against {b} at {at}"
        );
    }
}

/// For scores from 0 to 1, where an error is judged against 1.
#[track_caller]
fn assert_close_scores(found: &[f64], expected: &[f64], tolerance: f64, context: &str) {
    let shifted = |scores: &[f64]| scores.iter().map(|score| score + 1.0).collect::<Vec<_>>();
    assert_close(&shifted(found), &shifted(expected), tolerance, context);
}
