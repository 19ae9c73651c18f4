//! Label-based distance weighting (Böhm and Plant 2008): distances grow towards the borders between classes.
//!
//! With a(p) the labelled item nearest to p, and t how far p lies along the way from a(p) to a labelled
//! item of another class, at most 1/2 and as large as any such rival makes it:
//!
//! ```text
//! g(p)    = 1 + (rho - 1) (4 t (1 - t))^xi
//! w(p, q) = rho if a(p) and a(q) differ in class, and else max(g(p), g(q))
//! ```

use std::sync::Arc;

use rayon::prelude::*;

use super::rivals::Rivals;
use crate::data::{NONE, Scale};
use crate::error::require;
use crate::graph::{Space, Stretch};
use crate::parallel::runs;
use crate::{Monitor, Result};

/// Higher powers of this could overflow a reduced distance.
const MAX_RHO: f64 = 1e6;

pub(crate) fn check_weighting(rho: f64, xi: f64) -> Result<()> {
    require!((1.0..=MAX_RHO).contains(&rho), "rho", "must be from 1 to {MAX_RHO}, got {rho}");
    require!(xi > 0.0 && xi.is_finite(), "xi", "must be above 0, got {xi}");
    Ok(())
}

/// The weights in true units.
pub(crate) struct LabelWeights(Stretch);

impl LabelWeights {
    /// `labelled` holds (item, class), in ascending items.
    pub fn new(space: &Space, labelled: &[(u32, u32)], rho: f64, xi: f64, monitor: &Monitor) -> Result<Self> {
        monitor.begin("weighting", 2 * space.len())?;
        let items: Vec<u32> = labelled.iter().map(|entry| entry.0).collect();
        let anchors = space.nearest_among(&items, monitor)?;
        let class_of = |anchor: u32| items.binary_search(&anchor).map_or(0, |at| labelled[at].1);
        let rivals = Rivals::new(space, labelled);
        // Below this t, g rounds to 1.
        let negligible = (libm::pow(f64::EPSILON / 4.0 / (rho - 1.0), 1.0 / xi) / 4.0).min(0.5);
        let factor = |item: usize, stack: &mut Vec<_>| {
            let anchor = anchors[item];
            let t = if anchor == NONE {
                0.0
            } else {
                rivals.largest_t(item as u32, anchor, class_of(anchor), negligible, stack)
            };
            1.0 + (rho - 1.0) * libm::pow(4.0 * t * (1.0 - t), xi).min(1.0)
        };
        let in_run = |items: std::ops::Range<usize>| {
            let mut stack = Vec::new();
            monitor
                .advance(items.len())
                .map(|()| items.map(|item| factor(item, &mut stack)).collect::<Vec<_>>())
        };
        let factors = runs(space.len(), 64).map(in_run).collect::<Result<Vec<_>>>()?.concat();
        Ok(Self(Stretch {
            sides: anchors.iter().map(|&anchor| class_of(anchor)).collect(),
            factors,
            across: rho,
        }))
    }

    pub fn of(&self, a: u32, b: u32) -> f64 {
        self.0.of(a, b)
    }

    /// The space in which every distance is multiplied by its weight. Under haversine, chords are.
    pub fn stretch(self, space: &Space) -> Space {
        let scale = if space.scale == Scale::Angle { Scale::Squared } else { space.scale };
        let reduce = |factor: f64| match scale {
            Scale::Squared => factor * factor,
            Scale::Power { p, .. } => libm::pow(factor, p),
            _ => factor,
        };
        let Stretch { sides, factors, across } = self.0;
        let across = reduce(across);
        let factors = factors.into_iter().map(|factor| reduce(factor).clamp(1.0, across)).collect();
        Space { stretch: Some(Arc::new(Stretch { sides, factors, across })), scale, ..space.clone() }
    }
}
