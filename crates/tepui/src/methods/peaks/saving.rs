//! Saving density peaks.

use std::sync::Arc;

use super::density::Density;
use super::result::Peaks;
use super::uphill::Uphill;
use crate::data::NONE;
use crate::graph::DensityGraph;
use crate::record::{Record, damaged};
use crate::{Monitor, Result};

impl Peaks {
    pub(crate) fn save<'a>(&'a self, record: &mut Record<'a>) {
        self.graph.save(record);
        record.put_text(
            "kernel",
            match self.density {
                Density::Gaussian(_) => "gaussian",
                Density::Count(_) => "cutoff",
                Density::Nearest(_) => "knn",
            },
        );
        record.put_all("cutoff", self.cutoff());
        record.put("items.densities", &self.uphill.densities);
        record.put("items.deltas", &self.uphill.deltas);
        record.put("items.parents", &self.uphill.parents);
        record.put("centres", &self.centres);
        record.put("halo_levels", &self.halo_levels);
    }

    pub(crate) fn load(record: &mut Record, graph: &DensityGraph, monitor: &Monitor) -> Result<Self> {
        let (n, cutoff) = (
            graph.n_items(),
            record.take("cutoff", |all: &[f64]| all.iter().all(|x| x.is_normal() && *x > 0.0))?,
        );
        let density = match (record.take_text("kernel")?.as_str(), &cutoff[..]) {
            ("gaussian", &[cutoff]) => Density::Gaussian(cutoff),
            ("cutoff", &[cutoff]) => Density::Count(cutoff),
            ("knn", _) => Density::Nearest(graph.params().max_min_samples),
            _ => return Err(damaged("kernel")),
        };
        let densities = record.take_each("items.densities", n, |density: &f64| *density >= 0.0)?;
        let deltas = record.take_each("items.deltas", n, |delta: &f64| *delta >= 0.0)?;
        let leads_uphill = |(item, &parent): (usize, &u32)| {
            parent == NONE
                || densities
                    .get(parent as usize)
                    .is_some_and(|&above| (above, item) > (densities[item], parent as usize))
        };
        let parents = record.take("items.parents", |parents: &[u32]| {
            parents.len() == n && parents.iter().enumerate().all(leads_uphill)
        })?;
        let centres =
            record.take("centres", |centres: &[u32]| centres.iter().all(|&centre| (centre as usize) < n))?;
        let halo_levels = record.take_each("halo_levels", centres.len(), |_: &f64| true)?;
        Ok(Self {
            halo_levels,
            ..Self::around(graph, density, centres, Arc::new(Uphill { densities, parents, deltas }), monitor)?
        })
    }
}
