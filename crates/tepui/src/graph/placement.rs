//! Where a new row joins a fitted tree.

use super::cores::CoreDistances;
use super::novelty::{NOVELTY_NEIGHBOURS, Novelty};
use super::params::CoreDistance;
use crate::data::{NONE, Points, Scale};
use crate::engine::{Collector, Nearest, Queries, Space};
use crate::{Monitor, Result};

/// A new row's lightest edge under mutual reachability.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Placement {
    /// The item at the other end, or `NONE` if none is at a finite distance.
    pub host: u32,
    /// The row's reachability distance from the host: the larger of their distance and the host's core distance.
    pub reachability: f64,
    /// The row's own core distance.
    pub core: f64,
    /// How unlike all the items the row is.
    pub novelty: f64,
}

impl Placement {
    /// An item is placed on itself, and so is a new row that equals it.
    pub fn on(item: u32) -> Self {
        Self { host: item, reachability: 0.0, core: 0.0, novelty: 0.0 }
    }

    pub fn radius(&self) -> f64 {
        self.reachability.max(self.core)
    }
}

/// Finds the least (reachability, distance, item), or an item at distance 0.
struct Host<'a> {
    cores: &'a [f64],
    scale: Scale,
    best: (f64, f64, u32),
}

impl Collector for Host<'_> {
    fn limit(&self) -> f64 {
        self.best.0.max(self.scale.cover(0.0))
    }

    fn offer(&mut self, item: u32, reduced: f64) {
        let equal = reduced <= 1e-28 && self.scale.expand(reduced) == 0.0;
        let offer = (if equal { -1.0 } else { reduced.max(self.cores[item as usize]) }, reduced, item);
        if offer < self.best && reduced.is_finite() {
            self.best = offer;
        }
    }
}

/// Places the given rows of `points` by an exact search.
pub(crate) fn place(
    space: &Space,
    cores: &CoreDistances,
    core_distance: CoreDistance,
    points: &Points,
    ids: &[u32],
    novelty: &Novelty,
    monitor: &Monitor,
) -> Result<Vec<Placement>> {
    let CoreDistances { min_samples, scale, .. } = *cores;
    let queries = Queries::New(points);
    let start = || Host { cores: &cores.reduced, scale, best: (f64::INFINITY, f64::INFINITY, NONE) };
    // A reachability distance is never below the plain one, so most rows find their host among their nearest.
    let among_nearest = |id: u32, nearest: &[(f64, u32)]| {
        let mut host = start();
        nearest.iter().for_each(|&(reduced, item)| host.offer(item, reduced));
        let best = Some(host.best).filter(|best| nearest.last().is_some_and(|last| best.0 <= last.0));
        (best, novelty.of(id, nearest))
    };
    let width = (min_samples - 1).max(NOVELTY_NEIGHBOURS);
    let mut found = match core_distance {
        CoreDistance::Knn => {
            space.searched_cores(queries, ids, (width, min_samples), &among_nearest, monitor)?
        }
        CoreDistance::AllPoints => {
            let own_cores = space.all_points_cores(queries, ids, space.scale, monitor)?;
            let (start, finish) =
                (|_| Nearest::new(NOVELTY_NEIGHBOURS), |id, near: Nearest| among_nearest(id, &near.finish()));
            own_cores.into_iter().zip(space.search(queries, ids, monitor, start, finish)?).collect()
        }
    };
    let (waiting, ids): (Vec<usize>, Vec<u32>) =
        ids.iter().enumerate().filter(|row| found[row.0].1.0.is_none()).unzip();
    let hosts = space.search(queries, &ids, monitor, |_| start(), |_, host| host.best)?;
    waiting.into_iter().zip(hosts).for_each(|(at, best)| found[at].1.0 = Some(best));
    let placements = found.into_iter().map(|(core, (best, novelty))| match best.unwrap_or(start().best) {
        (-1.0, _, host) => Placement { novelty, ..Placement::on(host) },
        (reachability, _, host) => {
            Placement { host, reachability: scale.expand(reachability), core: scale.expand(core), novelty }
        }
    });
    Ok(placements.collect())
}
