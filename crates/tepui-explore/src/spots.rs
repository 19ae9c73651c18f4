//! Where the name of each cluster or class is drawn.

use serde::Serialize;
use ts_rs::TS;

use crate::Picture;

/// The rows of a group that its spot is found from.
const SAMPLE: usize = 36;
/// Further groups are too many to be named, and get the place of one row.
const NAMED: usize = 400;

/// A group of rows: a cluster or a class.
#[derive(Clone, Copy, Default, Serialize, TS)]
pub struct Group {
    pub size: usize,
    /// The position of its thickest part.
    pub spot: [f32; 2],
    /// How far most of its rows are from there, across and upwards.
    spread: [f32; 2],
}

impl Picture {
    pub(crate) fn groups(&self, labels: &[i32], count: usize) -> Vec<Group> {
        let mut groups = vec![Group::default(); count];
        labels.iter().filter(|&&label| label >= 0).for_each(|&label| groups[label as usize].size += 1);
        // For each group, its sample so far and the rows to pass over before the next.
        let mut samples = vec![(Vec::new(), 0); count];
        for (&label, &position @ [x, y]) in labels.iter().zip(&self.positions) {
            let label = label as usize;
            match samples.get_mut(label).filter(|_| !(x + y).is_nan()) {
                Some((sample, wait @ 0)) => {
                    sample.push(position);
                    *wait = groups[label].size / if label < NAMED { SAMPLE } else { 1 };
                }
                Some((_, wait)) => *wait -= 1,
                None => {}
            }
        }
        for (group, (sample, _)) in groups.iter_mut().zip(samples) {
            group.spot = thickest(&sample);
            let offsets = |axis: usize| {
                sample.iter().map(|point| (point[axis] - group.spot[axis]).powi(2)).sum::<f32>()
            };
            group.spread = [0, 1].map(|axis| 1.5 * (offsets(axis) / sample.len().max(1) as f32).sqrt());
        }
        groups
    }
}

/// The middle of the most compact third of the points. The mean of a ring or of two pieces would lie outside it.
fn thickest(points: &[[f32; 2]]) -> [f32; 2] {
    let mean = |points: &[[f32; 2]]| {
        [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f32>() / points.len() as f32)
    };
    let (centre, third, mut others) = (mean(points), points.len() / 3, points.to_vec());
    let around = |&point| {
        others.select_nth_unstable_by(third, |&a, &b| squared(point, a).total_cmp(&squared(point, b)));
        let middle = mean(&others[..=third]);
        // In an even blob every third is as compact, and the central one should win.
        (squared(point, others[third]) + 0.3 * squared(middle, centre), middle)
    };
    points.iter().map(around).min_by(|a, b| a.0.total_cmp(&b.0)).map_or([0.0; 2], |best| best.1)
}

/// The square of the distance between two positions.
pub fn squared(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}
