//! Where a new row joins a fitted tree.

use crate::data::{NONE, Points, Scale};
use crate::neighbours::{Collector, Queries, Space};
use crate::{Monitor, Result};

/// A new row's lightest edge under mutual reachability.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Placement {
    /// The item at the other end, or `NONE` if none is at a finite distance.
    pub host: u32,
    /// The radius at which the host reaches the row, whatever the row's own density.
    pub reach: f64,
    /// The row's own core distance.
    pub core: f64,
}

impl Placement {
    /// An item is placed on itself, and so is a new row that equals it.
    pub fn on(item: u32) -> Self {
        Self { host: item, reach: 0.0, core: 0.0 }
    }

    pub fn radius(&self) -> f64 {
        self.reach.max(self.core)
    }
}

/// Finds the least (reach, distance, item), or an item at distance 0.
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

/// Places the given rows of `points`. Their core distances are for `min_samples`, or else the all-points ones.
pub(crate) fn place(
    space: &Space,
    (item_cores, scale): (&[f64], Scale),
    min_samples: Option<usize>,
    points: &Points,
    ids: &[u32],
    monitor: &Monitor,
) -> Result<Vec<Placement>> {
    let (queries, start) = (Queries::New(points), || Host {
        cores: item_cores,
        scale,
        best: (f64::INFINITY, f64::INFINITY, NONE),
    });
    // No item reaches a row below their distance, so most rows find their host among their nearest.
    let among_nearest = |nearest: &[(f64, u32)]| {
        let mut host = start();
        nearest.iter().for_each(|&(reduced, item)| host.offer(item, reduced));
        Some(host.best).filter(|best| nearest.last().is_some_and(|last| best.0 <= last.0))
    };
    let mut found = match min_samples {
        Some(size) => {
            space.searched_cores(queries, ids, ((size - 1).max(4), size), &among_nearest, monitor)?
        }
        None => space
            .all_points_cores(queries, ids, space.scale, monitor)?
            .into_iter()
            .map(|core| (core, None))
            .collect(),
    };
    let (waiting, ids): (Vec<usize>, Vec<u32>) =
        ids.iter().enumerate().filter(|row| found[row.0].1.is_none()).unzip();
    let hosts = space.search(queries, &ids, monitor, |_| start(), |_, host| host.best)?;
    waiting.into_iter().zip(hosts).for_each(|(at, best)| found[at].1 = Some(best));
    let placement = |(core, best): (f64, Option<(f64, f64, u32)>)| match best.unwrap_or(start().best) {
        (-1.0, _, host) => Placement::on(host),
        (reach, _, host) => Placement { host, reach: scale.expand(reach), core: scale.expand(core) },
    };
    Ok(found.into_iter().map(placement).collect())
}
