//! The distances of bubbles, which depend on their spread. They are taken between Euclidean or unit
//! vectors, and so are reduced by squaring. Bubbles without any spread have the distance of their means.

use crate::graph::{Ball, Edge};
use crate::methods::bubbles::summary::Summary;
use crate::parallel::tabulate;
use crate::params::choices;

choices! {
    /// How the distances between rows are estimated from their bubbles.
    BubbleDistance as "bubble_distance" {
        /// A bubble is a round cloud of rows. This stays closer to the exact result, by far in many dimensions.
        #[default]
        Cloud = "cloud",
        /// Equations 1 and 2 of the CORE-SSG paper, for which a bubble is a ball as large as its extent.
        Paper = "paper",
    }
}

/// Cells that touch have their rows within about this many deviations of their means, along the line between.
const MAX_DEVIATIONS: f64 = 2.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Shape {
    pub mass: f64,
    pub extent: f64,
    /// Of the rows, along any one direction.
    pub variance: f64,
    /// The expected distance from a row to the nearest other one.
    spacing: f64,
    /// How much nearer than its mean the bubble can be to another.
    radius: f64,
}

#[derive(Debug)]
pub(crate) struct Shapes {
    pub(super) rule: BubbleDistance,
    pub(super) shapes: Vec<Shape>,
    pub(super) dim: f64,
}

impl Shape {
    /// The expected distance from a row to the `k`-th nearest in its bubble, or to the last if there are fewer.
    pub fn holding(&self, k: f64, dim: f64) -> f64 {
        if k >= self.mass { self.extent } else { libm::pow(k / self.mass, 1.0 / dim) * self.extent }
    }

    /// The reduced distance from a point to the surface and then `depth` on, but not beyond the mean.
    #[inline]
    pub fn beyond_surface(&self, reduced: f64, depth: f64) -> f64 {
        let short = self.extent - depth;
        if short <= 0.0 { reduced } else { (reduced.sqrt() - short).max(0.0).powi(2) }
    }
}

impl Shapes {
    pub fn new(summary: &Summary, rule: BubbleDistance) -> Self {
        let dim = summary.form.dim as f64;
        let shape = |bubble: usize| {
            let moments = &summary.moments[bubble];
            let (mass, variance) = (moments.mass, moments.squares / (moments.mass * dim));
            let shape = Shape { mass, extent: moments.extent(), variance, spacing: 0.0, radius: 0.0 };
            let spacing = shape.holding(1.0, dim);
            let radius = match rule {
                // The outermost of n rows lies about sqrt(ln n) deviations out.
                BubbleDistance::Cloud => {
                    (variance * libm::log(mass.max(1.0))).sqrt().min(MAX_DEVIATIONS * variance.sqrt())
                }
                BubbleDistance::Paper => shape.extent - spacing / 2.0,
            };
            Shape { spacing, radius, ..shape }
        };
        Self { rule, shapes: tabulate(summary.len(), shape), dim }
    }

    /// The edge between two bubbles whose means are at the given distance. Larger cores never make it lighter.
    #[inline]
    pub(super) fn edge(&self, a: u32, b: u32, reduced: f64, cores: &[f64]) -> Edge {
        self.link(a, b, reduced, cores).0
    }

    /// Whether the core distances make that edge heavier than the distance of the bubbles' nearest rows.
    #[inline]
    pub(super) fn is_raised_by_cores(&self, a: u32, b: u32, reduced: f64, cores: &[f64]) -> bool {
        let (edge, nearest) = self.link(a, b, reduced, cores);
        edge.weight > nearest
    }

    #[inline]
    fn link(&self, a: u32, b: u32, reduced: f64, cores: &[f64]) -> (Edge, f64) {
        let (one, other) = (&self.shapes[a as usize], &self.shapes[b as usize]);
        if one.extent + other.extent == 0.0 {
            return (Edge::new(a, b, reduced, cores), reduced);
        }
        let apart = reduced.sqrt();
        let (nearest, distance) = match self.rule {
            BubbleDistance::Paper => {
                let gap = apart - (one.extent + other.extent);
                let nearest = if gap >= 0.0 {
                    gap + (one.spacing + other.spacing)
                } else {
                    one.spacing.max(other.spacing)
                };
                (nearest * nearest, 0.0)
            }
            BubbleDistance::Cloud => {
                // The gap along the line between the means, and the rows' offsets across it.
                let gap = (apart - (one.radius + other.radius)).max(0.0);
                let nearest = gap * gap + (one.spacing * one.spacing + other.spacing * other.spacing) / 2.0;
                // A row nearer the gap has a core distance larger by as much, so the best pair is where the
                // distance left equals both. That holds only as far as the cores reach out of their bubbles.
                let (core, other_core) = (cores[a as usize].sqrt(), cores[b as usize].sqrt());
                let outside = (core - one.extent).max(0.0) + (other_core - other.extent).max(0.0);
                let balanced = ((apart + (core + other_core)) / 3.0).min(core.max(other_core) + outside);
                (nearest, balanced * balanced)
            }
        };
        (Edge::new(a, b, nearest.max(distance), cores), nearest)
    }

    /// The core distance of a row at the given distance from the mean of a bubble with that core distance.
    #[inline]
    pub fn row_core(&self, bubble: u32, reduced: f64, core: f64) -> f64 {
        let shape = &self.shapes[bubble as usize];
        core.max(match self.rule {
            _ if shape.extent == 0.0 => reduced,
            BubbleDistance::Paper => shape.beyond_surface(reduced, core.sqrt()),
            BubbleDistance::Cloud => {
                (reduced.sqrt() - shape.radius).max(0.0).powi(2) + core.min(shape.extent.powi(2)) / 2.0
            }
        })
    }

    /// Balls whose surfaces are no further apart than the bubbles' nearest rows, with the given floors and groups.
    pub(super) fn balls(&self, cores: &[f64], groups: &[u32]) -> Vec<Ball> {
        let ball =
            |at: usize| Ball { radius: self.shapes[at].radius, floor: cores[at].sqrt(), group: groups[at] };
        tabulate(self.shapes.len(), ball)
    }

    /// Balls that are each a group of its own.
    pub(super) fn lone_balls(&self, radius: impl Fn(&Shape) -> f64 + Sync) -> Vec<Ball> {
        tabulate(self.shapes.len(), |at| Ball {
            radius: radius(&self.shapes[at]),
            floor: 0.0,
            group: at as u32,
        })
    }

    /// Balls that are within the larger core distance of each other if their edge outweighs their nearest rows.
    pub(super) fn balls_for_raised_edges(&self) -> Vec<Ball> {
        self.lone_balls(|shape| shape.radius * if self.rule == BubbleDistance::Cloud { 1.5 } else { 1.0 })
    }
}
