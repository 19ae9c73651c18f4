//! Bounds on the distances from far rows to columns that are all near-copies of one another.
//!
//! Such distances differ only in their seventh digit or later, so no code tells them apart. But they are almost
//! exactly the distances along one axis, from the columns towards the rows, and those take one subtraction each.

use super::Hit;
use crate::arithmetic::dot_in_lanes;
use crate::data::Vectors;

/// A row is far from so many times the columns' radius on, and lies on an axis if it is as many times nearer to it.
const FAR: f64 = 1e4;
/// An axis costs as much as one row's canonical distances, so scattered rows must not each get their own.
const MOST_AXES: usize = 4;

/// The columns of a panel, as offsets from the first of them.
pub(super) struct NearCopies {
    origin: Vec<f64>,
    offsets: Vec<f64>,
    radius: f64,
}

struct Axis {
    direction: Vec<f64>,
    /// Where each column lies on it.
    places: Vec<f64>,
}

impl NearCopies {
    /// Whether a row may be far from the columns. Most panels are no near-copies, and two columns are enough to show that.
    pub fn may_be_far(items: &Vectors, row: u32, columns: &Vectors, ids: &[u32]) -> bool {
        let [first, last] = [ids[0], ids[ids.len() - 1]].map(|id| id as usize);
        items.between(row as usize, columns, first) > FAR * FAR * columns.between(first, columns, last)
    }

    pub fn new(columns: &Vectors, ids: &[u32]) -> Self {
        let mut copies = Self { origin: vec![0.0; columns.dim], offsets: Vec::new(), radius: 0.0 };
        columns.read_row(ids[0] as usize, &mut copies.origin);
        let mut offset = vec![0.0; columns.dim];
        for &id in ids {
            copies.radius = copies.radius.max(copies.offset_of(columns, id, &mut offset));
            copies.offsets.extend(&offset);
        }
        copies
    }

    /// Writes a row's offset from the origin, and returns its length.
    fn offset_of(&self, vectors: &Vectors, id: u32, offset: &mut [f64]) -> f64 {
        vectors.read_row(id as usize, offset);
        offset.iter_mut().zip(&self.origin).for_each(|(value, origin)| *value -= origin);
        dot_in_lanes(offset, offset).sqrt()
    }

    /// Adds the hits of those `waiting` places of `rows` that it can decide, and leaves the others waiting.
    pub fn sift(
        &self,
        items: &Vectors,
        rows: &[u32],
        waiting: &mut Vec<usize>,
        (row_limits, column_limits): (&[f64], &[f64]),
        hits: &mut Vec<Hit>,
    ) {
        // This covers the rounding of the sums here, and of the canonical distance.
        let rounding = 8.0 * (items.dim + 16) as f64 * f64::EPSILON;
        let (mut axes, mut offset) = (Vec::<Axis>::new(), vec![0.0; items.dim]);
        waiting.retain(|&row| {
            let length = self.offset_of(items, rows[row], &mut offset);
            if length <= FAR * self.radius || !(length * length).is_normal() {
                return true;
            }
            let position = |axis: &Axis| {
                let along = dot_in_lanes(&offset, &axis.direction);
                let across = (length * length * (1.0 + rounding) - along * along).max(0.0).sqrt();
                (across * FAR <= length).then_some((along, across))
            };
            if axes.len() < MOST_AXES && !axes.iter().any(|axis| position(axis).is_some()) {
                let direction = Vec::from_iter(offset.iter().map(|value| value / length));
                let places =
                    self.offsets.chunks_exact(items.dim).map(|own| dot_in_lanes(own, &direction)).collect();
                axes.push(Axis { direction, places });
            }
            let Some((axis, (along, across))) = axes.iter().find_map(|axis| Some((axis, position(axis)?)))
            else {
                return true;
            };
            for ((column, place), limit) in (0..).zip(&axis.places).zip(column_limits) {
                let squared = (along - place) * (along - place);
                let lower = squared * (1.0 - rounding);
                if lower <= limit.max(row_limits[row]) {
                    let upper = (squared + (across + self.radius).powi(2)) * (1.0 + rounding);
                    hits.push(Hit { row: row as u32, column, lower, upper });
                }
            }
            false
        });
    }
}
