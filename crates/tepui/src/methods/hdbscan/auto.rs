//! Automatic sizes. The clusters are then the [groups of the graph](crate::graph::DensityGraph::has_groups), and the
//! sizes only shape the hierarchy behind their strengths, outlier scores and pictures.

use super::size::Size;
use crate::data::Guidance;
use crate::graph::{DensityGraph, FEWEST_ROWS, typical};
use crate::hierarchy::{Hierarchy, check_cluster_size};
use crate::select::Selection;
use crate::{Monitor, Result};

impl DensityGraph {
    /// The hierarchy for sizes that may be [`Size::Auto`]. With two fixed sizes it is just [`hierarchy`](Self::hierarchy).
    ///
    /// Otherwise it is [automatic](Hierarchy::is_automatic), unless labels or pairs are to select among its nodes by
    /// one of the paper's criteria. The sizes are then those whose selection scores best.
    pub fn best_hierarchy(
        &self,
        min_samples: Size,
        min_cluster_size: Size,
        selection: &Selection,
        guidance: Guidance,
        monitor: &Monitor,
    ) -> Result<Hierarchy> {
        if let (Size::Fixed(samples), Size::Fixed(size)) = (min_samples, min_cluster_size) {
            return self.hierarchy(samples, size, monitor);
        }
        selection.check()?;
        min_samples.fixed().map_or(Ok(()), |samples| self.check_min_samples(samples))?;
        min_cluster_size.fixed().map_or(Ok(()), check_cluster_size)?;
        let known = self.known(guidance)?;
        if !known.is_empty() && !selection.guides_afterwards() {
            return self.best_of_ladder(min_samples, min_cluster_size, selection, known, monitor);
        }
        // A bubble counts as one row, and so does a row of a typical weight, if that is below 1.
        let row_mass = self.source().resolution().unwrap_or_else(|| typical(self.masses()).min(1.0));
        // A handful of rows can hold only smaller groups than usual.
        let fewest = (self.total_mass() / row_mass / 4.0).floor().clamp(2.0, FEWEST_ROWS as f64);
        let usual = ((fewest * row_mass).round() as usize).max(1);
        let samples = min_samples.fixed().unwrap_or(usual.min(self.params().max_min_samples));
        let least_mass = min_cluster_size.fixed().or(min_samples.fixed()).unwrap_or(0);
        let size =
            match (min_cluster_size, self.groups(selection.wanted(least_mass), Some(samples), monitor)?) {
                (Size::Fixed(size), _) => size,
                // Half the smallest group keeps them all in the tree, and little else.
                (Size::Auto, Some(groups)) => {
                    let smallest =
                        groups.masses(self.masses()).into_iter().filter(|&mass| mass > 0.0).reduce(f64::min);
                    (smallest.unwrap_or(0.0) / 2.0).min(2.0 * (self.total_mass() * row_mass).sqrt()) as usize
                }
                (Size::Auto, None) => usual.max(least_mass),
            };
        let mut hierarchy = self.hierarchy(samples, size.max(2), monitor)?;
        hierarchy.automatic = Some(least_mass);
        Ok(hierarchy)
    }
}
