//! Finding the labelled item of another class that an item lies furthest towards, without trying them all.
//!
//! For an item p with anchor a, a rival b gives t = (|pa|² + |ab|² - |pb|²) / (2 |ab|²). The labelled items
//! are kept in a tree of balls, built from distances alone, and a ball is passed over if nothing in it can
//! beat the best t so far.

use crate::data::{Metric, NONE, Scale};
use crate::graph::Space;

/// Covers the rounding in a bound, which takes differences of squares.
const SLACK: f64 = 1e-9;

struct BallNode {
    centre: u32,
    /// The class of all its items, or `NONE` if they differ.
    class: u32,
    radius: f64,
    /// The place of the second child, or 0 for a single item. The first child is the next ball.
    second: usize,
}

pub(super) struct Rivals<'a> {
    space: &'a Space,
    balls: Vec<BallNode>,
}

impl<'a> Rivals<'a> {
    pub fn new(space: &'a Space, labelled: &[(u32, u32)]) -> Self {
        let mut rivals = Self { space, balls: Vec::with_capacity(2 * labelled.len()) };
        rivals.build(&mut labelled.iter().map(|&(item, class)| (0.0, item, class)).collect::<Vec<_>>());
        rivals
    }

    /// Whether reduced distances are squared Euclidean ones; under cosine and haversine, of unit rows.
    fn is_euclidean(&self) -> bool {
        matches!(self.space.scale, Scale::Squared | Scale::Cosine | Scale::Angle)
    }

    #[inline]
    fn squared(&self, a: u32, b: u32) -> f64 {
        if self.is_euclidean() { self.space.reduced(a, b) } else { self.space.distance(a, b).powi(2) }
    }

    /// Builds the subtree of these (scratch, item, class) entries, dividing them along the line between two that are
    /// far apart.
    fn build(&mut self, entries: &mut [(f64, u32, u32)]) {
        let best_by = |value: &dyn Fn(u32) -> f64| {
            entries
                .iter()
                .map(|entry| (value(entry.1), entry.1))
                .fold((f64::NEG_INFINITY, entries[0].1), |a, b| if b.0 > a.0 { b } else { a })
        };
        let one_end = best_by(&|item| self.squared(item, entries[0].1)).1;
        let other_end = best_by(&|item| self.squared(item, one_end)).1;
        let centre = best_by(&|item| -self.squared(item, one_end).max(self.squared(item, other_end))).1;
        let radius = best_by(&|item| self.squared(item, centre)).0.sqrt();
        let class = if entries.iter().all(|entry| entry.2 == entries[0].2) { entries[0].2 } else { NONE };
        let place = self.balls.len();
        self.balls.push(BallNode { centre, class, radius, second: 0 });
        if entries.len() > 1 {
            entries.iter_mut().for_each(|entry| {
                entry.0 = self.squared(entry.1, one_end) - self.squared(entry.1, other_end)
            });
            entries.sort_by(|a, b| a.0.total_cmp(&b.0));
            // The widest gap in the middle half tends to fall between clusters.
            let gap = |at: usize| entries[at].0 - entries[at - 1].0;
            let middle = (entries.len() / 8).max(1)..entries.len() - entries.len() / 8;
            let cut = middle.max_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(1);
            let (first, second) = entries.split_at_mut(cut);
            self.build(first);
            self.balls[place].second = self.balls.len();
            self.build(second);
        }
    }

    /// The largest t over the rivals of `class`, at most 1/2; or 0 if none is above `negligible`.
    pub fn largest_t(
        &self,
        item: u32,
        anchor: u32,
        class: u32,
        negligible: f64,
        stack: &mut Vec<(f64, usize)>,
    ) -> f64 {
        let (to_anchor, mut best) = (self.squared(item, anchor), negligible);
        stack.clear();
        stack.extend((to_anchor > 0.0).then(|| (self.bound(0, item, anchor, class, to_anchor), 0)));
        while let Some((bound, place)) = stack.pop() {
            if bound > best && self.balls[place].second == 0 {
                best = bound;
            } else if bound > best {
                let [a, b] = [place + 1, self.balls[place].second]
                    .map(|child| (self.bound(child, item, anchor, class, to_anchor), child));
                stack.extend(if a.0 < b.0 { [a, b] } else { [b, a] });
            }
        }
        if best > negligible { best.min(0.5) } else { 0.0 }
    }

    /// For a single rival its t, and for a ball a value that no t in it is above.
    #[inline]
    fn bound(&self, place: usize, item: u32, anchor: u32, class: u32, to_anchor: f64) -> f64 {
        let ball = &self.balls[place];
        if ball.class == class {
            return 0.0;
        }
        let span = self.squared(anchor, ball.centre);
        let along = || (to_anchor + span - self.squared(item, ball.centre)) / 2.0;
        if ball.second == 0 {
            // A rival at the anchor's own position is passed over, and so is one at no finite distance.
            return if span > 0.0 && span.is_finite() { along() / span } else { 0.0 };
        }
        let (near, range) = (span.sqrt() * (1.0 - SLACK) - ball.radius, to_anchor.sqrt());
        if near <= 0.0 || self.space.metric == Metric::Precomputed {
            return f64::INFINITY;
        }
        let by_triangle = range / near * (1.0 + SLACK) + SLACK;
        if !self.is_euclidean() {
            return by_triangle;
        }
        // t is (p - a)·(b - a) / |b - a|², which is linear in the inverse of b about a. The inverse of a
        // ball is a ball, and a linear function's largest value on it is known.
        let power = near * (span.sqrt() + ball.radius);
        by_triangle.min((along() + range * ball.radius + SLACK * (span + to_anchor)) / power)
    }
}
