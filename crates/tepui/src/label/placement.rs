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

/// Places the given rows of `points`, whose reduced core distances are `cores`.
pub(crate) fn place(
    space: &Space,
    (item_cores, scale): (&[f64], Scale),
    points: &Points,
    ids: &[u32],
    cores: &[f64],
    monitor: &Monitor,
) -> Result<Vec<Placement>> {
    let start = |_| Host { cores: item_cores, scale, best: (f64::INFINITY, f64::INFINITY, NONE) };
    let hosts = space.search(Queries::New(points), ids, monitor, start, |_, host| host.best)?;
    let placement = |((reach, _, host), &core): ((f64, f64, u32), &f64)| match reach {
        -1.0 => Placement::on(host),
        _ => Placement { host, reach: scale.expand(reach), core: scale.expand(core) },
    };
    Ok(hosts.into_iter().zip(cores).map(placement).collect())
}
