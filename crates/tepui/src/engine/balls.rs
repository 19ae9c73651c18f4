//! The two searches that bubbles need: each row's nearest item, and the items that lie near one's surface.

use rayon::prelude::*;

use super::choice::Engine;
use super::search::{Collector, Queries};
use super::space::Space;
use crate::data::Points;
use crate::{Monitor, Result};

const QUERIES_PER_TASK: usize = 256;

/// A row with its nearest item; the lower item wins a tie.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct NearestItem {
    pub row: u32,
    pub item: u32,
    pub reduced: f64,
}

/// A Euclidean item with a size. A query wants it if it is of another group, and both its floor and the gap
/// between their surfaces are within the query's limit. None of these is reduced.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Ball {
    pub radius: f64,
    pub floor: f64,
    pub group: u32,
}

impl Ball {
    /// Covers the rounding of sums and roots.
    pub const SLACK: f64 = 1.0 + 1e-12;
}

/// Lets the general search, which knows only centres, serve a collector of balls.
struct Widened<'a, C> {
    inner: C,
    balls: &'a [Ball],
    own: Ball,
    largest: f64,
}

impl<C: Collector> Collector for Widened<'_, C> {
    fn limit(&self) -> f64 {
        ((self.inner.limit().sqrt() + self.own.radius + self.largest) * Ball::SLACK).powi(2)
    }

    fn offer(&mut self, item: u32, reduced: f64) {
        if self.balls[item as usize].group != self.own.group {
            self.inner.offer(item, reduced);
        }
    }
}

impl Space {
    /// The nearest item of each of the given rows, in no particular order.
    pub(crate) fn nearest_items(
        &self,
        points: &Points,
        ids: &[u32],
        monitor: &Monitor,
    ) -> Result<Vec<NearestItem>> {
        if let Engine::Kd(tree) = &*self.engine {
            return tree.closest(&self.points, points, ids, monitor);
        }
        let found = self.closest(Queries::New(points), ids, |_, _| true, monitor)?;
        Ok(ids.iter().zip(found).map(|(&row, (reduced, item))| NearestItem { row, item, reduced }).collect())
    }

    /// Runs a collector for each of the ascending items. It is offered, with the reduced distance of their
    /// centres, at least the balls that it wants, and none of its own group.
    pub(crate) fn search_balls<C: Collector + Send, T: Send>(
        &self,
        balls: &[Ball],
        ids: &[u32],
        monitor: &Monitor,
        start: impl Fn(u32) -> C + Sync,
        finish: impl Fn(C) -> T + Sync,
    ) -> Result<Vec<T>> {
        let Engine::Kd(tree) = &*self.engine else {
            let largest = balls.iter().fold(0.0, |largest, ball| ball.radius.max(largest));
            let start = |id| Widened { inner: start(id), balls, own: balls[id as usize], largest };
            return self.search(Queries::Items, ids, monitor, start, |_, widened| finish(widened.inner));
        };
        let nodes = tree.node_balls(balls);
        let answer = |ids: &[u32]| {
            let mut collectors: Vec<C> = ids.iter().map(|&id| start(id)).collect();
            let limits: Vec<f64> = collectors.iter().map(|collector| collector.limit().sqrt()).collect();
            tree.scan_balls(&self.points, (balls, &nodes), ids, &limits, &mut |query, item, reduced| {
                collectors[query].offer(item, reduced);
                collectors[query].limit().sqrt()
            });
            monitor.advance(ids.len()).map(|()| collectors.into_iter().map(&finish).collect())
        };
        let answers: Vec<Vec<T>> = ids.par_chunks(QUERIES_PER_TASK).map(answer).collect::<Result<_>>()?;
        Ok(answers.into_iter().flatten().collect())
    }
}
