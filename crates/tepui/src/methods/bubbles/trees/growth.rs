//! How many rows a row of a bubble can expect within each radius, if bubbles are round clouds.
//!
//! Between the rows of two clouds, the offsets across the line through their means lengthen every distance,
//! and those along it spread the distances out. The spread is taken as even, so the count grows linearly.

use super::shapes::Shapes;
use crate::data::mass_suffices;
use crate::graph::{Collector, Space};
use crate::parallel::indices_where;
use crate::{Monitor, Result};

/// The half-width of a uniform distribution in standard deviations: the root of 3.
const HALF_WIDTH: f64 = 1.732_050_807_568_877_2;
/// A spread below this share of the distance is a step, whose slope would swamp the others.
const STEEP: f64 = 1e-8;

/// The expected number of rows as a piecewise linear function of the radius: its breakpoints, as (reduced radius,
/// rows), up to the largest `min_samples`.
#[derive(Debug, Default, Clone)]
pub(super) struct Growth(Box<[(f64, f64)]>);

/// A breakpoint of that function: the radius at which the rows of one bubble start to count, have all counted, or do
/// both at once.
#[derive(Clone, Copy)]
struct Corner {
    radius: f64,
    reduced: f64,
    /// The change in the rows for each unit of radius; 0 for a step.
    slope: f64,
    /// The rows of the bubble, where the last of them counts.
    completed: f64,
}

/// Gathers the corners of the bubbles that add rows within a limit.
struct Corners<'a> {
    shapes: &'a Shapes,
    own: u32,
    limit: f64,
    corners: Vec<Corner>,
}

impl Collector for Corners<'_> {
    fn limit(&self) -> f64 {
        self.limit
    }

    fn offer(&mut self, item: u32, reduced: f64) {
        let (own, other) = (&self.shapes.shapes[self.own as usize], &self.shapes.shapes[item as usize]);
        let variance = own.variance + other.variance;
        let reduced = reduced + (self.shapes.dim - 1.0) * variance;
        let (middle, half) = (reduced.sqrt(), HALF_WIDTH * variance.sqrt());
        let bend = |radius: f64, slope, completed| Corner {
            radius,
            reduced: radius.max(0.0).powi(2),
            slope,
            completed,
        };
        let slope = (other.mass / (2.0 * half)).clamp(f64::MIN_POSITIVE, 1e300);
        if half <= STEEP * middle {
            let step = Corner { radius: middle, reduced, slope: 0.0, completed: other.mass };
            self.corners.extend((reduced <= self.limit).then_some(step));
        } else if bend(middle - half, slope, 0.0).reduced <= self.limit {
            self.corners.extend([bend(middle - half, slope, 0.0), bend(middle + half, -slope, other.mass)]);
        }
    }
}

impl<'a> Corners<'a> {
    fn around(shapes: &'a Shapes, own: u32, limit: f64) -> Self {
        let mut corners = Self { shapes, own, limit, corners: Vec::new() };
        corners.offer(own, 0.0);
        corners
    }

    fn growth(mut self, min_samples: usize) -> Growth {
        let order = |a: &Corner, b: &Corner| {
            a.radius.total_cmp(&b.radius).then_with(|| {
                [a.reduced, a.slope, a.completed]
                    .map(f64::to_bits)
                    .cmp(&[b.reduced, b.slope, b.completed].map(f64::to_bits))
            })
        };
        self.corners.sort_unstable_by(order);
        let (mut points, mut rows, mut completed) = (Vec::new(), 0.0, 0.0);
        let (mut slope, mut open, mut last) = (0f64, 0, 0.0);
        for corner in self.corners {
            rows += slope.max(0.0) * (corner.radius - last);
            (slope, last, completed) = (slope + corner.slope, corner.radius, completed + corner.completed);
            open += i32::from(corner.slope > 0.0) - i32::from(corner.slope < 0.0);
            if corner.slope == 0.0 {
                points.push((corner.reduced, rows));
                rows += corner.completed;
            }
            // Between bubbles the count is known exactly, and rounding must not leave it just short.
            if open == 0 {
                (rows, slope) = (completed, 0.0);
            }
            points.push((corner.reduced, rows));
            if mass_suffices(rows, min_samples) {
                break;
            }
        }
        Growth(points.into())
    }
}

impl Growth {
    /// `lists` holds enough bubbles for `min_samples`, which bounds how far the rest must be sought.
    pub fn of_all(
        space: &Space,
        shapes: &Shapes,
        lists: &[Box<[u32]>],
        min_samples: usize,
        monitor: &Monitor,
    ) -> Result<Vec<Self>> {
        let start = |own: u32| {
            let mut listed = Corners::around(shapes, own, f64::INFINITY);
            lists[own as usize].iter().for_each(|&other| listed.offer(other, space.reduced(own, other)));
            let last = listed.corners.iter().fold(0.0, |last, corner| corner.reduced.max(last));
            Corners::around(shapes, own, listed.growth(min_samples).reaching(min_samples).min(last))
        };
        let (ids, mut all) =
            (indices_where(space.len(), |at| !lists[at].is_empty()), vec![Self::default(); space.len()]);
        monitor.begin("core distances", ids.len())?;
        let balls = shapes.lone_balls(|shape| HALF_WIDTH * shape.variance.sqrt());
        let found =
            space.search_balls(&balls, &ids, monitor, start, |corners| corners.growth(min_samples))?;
        ids.iter().zip(found).for_each(|(&bubble, growth)| all[bubble as usize] = growth);
        Ok(all)
    }

    /// The reduced radius at which the count reaches `min_samples`.
    pub fn reaching(&self, min_samples: usize) -> f64 {
        let at = self.0.partition_point(|point| !mass_suffices(point.1, min_samples));
        match (at.checked_sub(1).map(|before| self.0[before]), self.0.get(at)) {
            (Some((from, before)), Some(&(to, rows))) => {
                let share = (min_samples as f64 - before) / (rows - before);
                (from.sqrt() + share * (to.sqrt() - from.sqrt())).powi(2).max(from).min(to)
            }
            (_, point) => point.map_or(f64::INFINITY, |point| point.0),
        }
    }
}
