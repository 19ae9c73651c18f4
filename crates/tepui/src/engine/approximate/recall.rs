//! The share of the true neighbours that lists hold, by an exact search for a sample of the items.

use rayon::prelude::*;

use crate::engine::search::Queries;
use crate::engine::space::Space;
use crate::parallel::spread;
use crate::{Monitor, Result};

/// Items differ in their recall by about 0.15, so this many give it to within 0.01.
const SAMPLED: usize = 256;

pub(super) struct Sample {
    /// How many of an item's nearest count.
    checked: usize,
    /// Each item, with the reduced distance to the last of those.
    radii: Vec<(u32, f64)>,
}

impl Sample {
    pub fn new(space: &Space, checked: usize, monitor: &Monitor) -> Result<Self> {
        let items = Vec::from_iter(spread(space.len(), SAMPLED).map(|item| item as u32));
        monitor.begin("measuring recall", items.len())?;
        let nearest = space.nearest(Queries::Items, &items, checked, monitor)?;
        let radii = items.into_iter().zip(nearest.iter().map(|found| found[checked - 1].0)).collect();
        Ok(Self { checked, radii })
    }

    /// An item that is as near as a true neighbour counts as one.
    pub fn recall(&self, space: &Space, list_of: impl Fn(u32) -> Vec<u32> + Sync) -> f64 {
        let found = |&(item, radius): &(u32, f64)| {
            let within = list_of(item).into_iter().filter(|&other| space.reduced(item, other) <= radius);
            within.count().min(self.checked)
        };
        self.radii.par_iter().map(found).sum::<usize>() as f64 / (self.radii.len() * self.checked) as f64
    }
}
