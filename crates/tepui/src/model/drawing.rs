//! The layout of the condensed tree, for whoever draws it.

use super::{Clustering, Hierarchy};
use crate::Result;
use crate::error::require;
use crate::hierarchy::{Icicle, IcicleParams, icicles};
use crate::label::Cluster;

impl Hierarchy {
    /// Lays out the condensed tree. The root comes first, and no two icicles overlap.
    pub fn icicles(&self, params: &IcicleParams) -> Result<Vec<Icicle>> {
        lay_out(self, &[], params)
    }
}

impl Clustering {
    /// Lays out the condensed tree with these clusters marked. Those of a cut are no nodes, and are not.
    pub fn icicles(&self, params: &IcicleParams) -> Result<Vec<Icicle>> {
        lay_out(self.hierarchy(), self.clusters(), params)
    }
}

fn lay_out(hierarchy: &Hierarchy, clusters: &[Cluster], params: &IcicleParams) -> Result<Vec<Icicle>> {
    let &IcicleParams { max_leaves, steps, gap, .. } = params;
    require!(max_leaves >= 1, "max_leaves", "must be at least 1, got {max_leaves}");
    require!(steps >= 1, "steps", "must be at least 1, got {steps}");
    require!((0.0..=1e6).contains(&gap), "gap", "must be from 0 to 1000000, got {gap}");
    let selected = clusters.iter().enumerate().filter_map(|(label, cluster)| Some((label, cluster.node?)));
    Ok(icicles(hierarchy.condensed(), hierarchy.graph().space().masses(), selected, params))
}
