//! The distances of bubbles, which depend on their extents. They are taken between Euclidean or unit
//! vectors, and so are reduced by squaring.

use crate::neighbours::Ball;
use crate::parallel::tabulate;
use crate::transform::Summary;

#[derive(Debug, Clone, Copy)]
struct Shape {
    extent: f64,
    /// The expected distance from a row to the nearest other one.
    spacing: f64,
    mass: f64,
}

#[derive(Debug)]
pub(crate) struct Shapes {
    shapes: Vec<Shape>,
    dim: f64,
}

impl Shape {
    /// The expected distance from a row to the `k`-th nearest in its bubble.
    fn holding(&self, k: f64, dim: f64) -> f64 {
        if k >= self.mass { self.extent } else { libm::pow(k / self.mass, 1.0 / dim) * self.extent }
    }
}

impl Shapes {
    pub fn new(summary: &Summary) -> Self {
        let dim = summary.form.dim as f64;
        let shape = |bubble: usize| {
            let moments = &summary.moments[bubble];
            let shape = Shape { extent: moments.extent(), spacing: 0.0, mass: moments.mass };
            Shape { spacing: shape.holding(1.0, dim), ..shape }
        };
        Self { shapes: tabulate(summary.len(), shape), dim }
    }

    /// The paper's equation 1, for two bubbles whose means are at the given distance.
    #[inline]
    pub fn between(&self, a: u32, b: u32, reduced: f64) -> f64 {
        let (a, b) = (&self.shapes[a as usize], &self.shapes[b as usize]);
        let extents = a.extent + b.extent;
        if extents == 0.0 {
            return reduced;
        }
        let gap = reduced.sqrt() - extents;
        let distance = if gap >= 0.0 { gap + (a.spacing + b.spacing) } else { a.spacing.max(b.spacing) };
        distance * distance
    }

    /// The paper's equation 2: how far a point at the given distance from a bubble's mean must reach for
    /// `k` of its rows. Not below 0.
    pub fn reaching(&self, bubble: u32, reduced: f64, k: f64) -> f64 {
        self.beyond_surface(bubble, reduced, self.shapes[bubble as usize].holding(k, self.dim))
    }

    /// How far a bubble's own rows must reach for `k` of them, or for all if it has fewer.
    pub fn within(&self, bubble: u32, k: f64) -> f64 {
        self.shapes[bubble as usize].holding(k, self.dim).powi(2)
    }

    /// The core distance of a row at the given distance from the mean of a bubble with that core distance.
    #[inline]
    pub fn row_core(&self, bubble: u32, reduced: f64, core: f64) -> f64 {
        self.beyond_surface(bubble, reduced, core.sqrt()).max(core)
    }

    /// The distance to the surface, and then `depth` into the bubble, but no further than to its mean.
    #[inline]
    fn beyond_surface(&self, bubble: u32, reduced: f64, depth: f64) -> f64 {
        let short = self.shapes[bubble as usize].extent - depth;
        if short <= 0.0 { reduced } else { (reduced.sqrt() - short).max(0.0).powi(2) }
    }

    /// Balls whose surfaces are no further apart than the bubbles are.
    pub fn balls(
        &self,
        reduced_floor: impl Fn(usize) -> f64 + Sync,
        group: impl Fn(usize) -> u32 + Sync,
    ) -> Vec<Ball> {
        // Each bubble adds at least half of its spacing to a distance.
        let radius = |shape: &Shape| shape.extent - shape.spacing / 2.0;
        tabulate(self.shapes.len(), |bubble| Ball {
            radius: radius(&self.shapes[bubble]),
            floor: reduced_floor(bubble).sqrt(),
            group: group(bubble),
        })
    }
}
