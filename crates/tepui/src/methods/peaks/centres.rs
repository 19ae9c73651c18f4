//! From the decision graph to clusters.

use super::density::Density;
use super::uphill::Uphill;
use crate::clustering::{Cluster, Partition};
use crate::data::NONE;
use crate::error::require;
use crate::graph::{Collector, Queries, Space};
use crate::parallel::indices_where;
use crate::{Monitor, Result};

/// How the centres are picked from the decision graph. The densest row is always one.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Centres {
    /// Those that stand out from the rest, or only the densest row if the rows form no separate groups.
    #[default]
    Auto,
    /// This many rows of the largest `density * delta`, or all distinct rows if there are fewer.
    Count(usize),
    /// The rows that reach both thresholds.
    Thresholds {
        /// The least density.
        density: f64,
        /// The least distance to a denser row.
        delta: f64,
    },
}

impl Centres {
    pub(crate) fn check(self) -> Result<()> {
        require!(self != Self::Count(0), "n_clusters", "must be at least 1, got 0");
        if let Self::Thresholds { density, delta } = self {
            require!(density >= 0.0, "min_density", "must be at least 0, got {density}");
            require!(delta >= 0.0, "min_delta", "must be at least 0, got {delta}");
        }
        Ok(())
    }

    /// The items that are centres, unless they are left to [`prominent`](super::prominent).
    pub(crate) fn pick(self, uphill: &Uphill) -> Option<Vec<u32>> {
        let Uphill { densities, deltas, .. } = uphill;
        let strongest = |count| uphill.ranked_by(|item| densities[item] * deltas[item], count);
        match self {
            Self::Auto => None,
            Self::Count(count) => Some(strongest(count)),
            Self::Thresholds { density, delta } => {
                let densest = strongest(1)[0] as usize;
                Some(indices_where(deltas.len(), |item| {
                    item == densest || (densities[item] >= density && deltas[item] >= delta)
                }))
            }
        }
    }
}

/// Gives every item the cluster of its nearest denser item. One that reaches no centre, as in a sparse graph, is noise.
pub(crate) fn follow(uphill: &Uphill, centres: &[u32], masses: &[f64]) -> Partition {
    const OPEN: u32 = NONE - 1;
    let (mut group_of, mut path) = (vec![OPEN; masses.len()], Vec::new());
    centres.iter().zip(0..).for_each(|(&centre, group)| group_of[centre as usize] = group);
    for mut item in 0..masses.len() {
        while group_of.get(item) == Some(&OPEN) {
            path.push(item);
            item = uphill.parents[item] as usize;
        }
        let group = group_of.get(item).copied().unwrap_or(NONE);
        path.drain(..).for_each(|item| group_of[item] = group);
    }
    Partition::number(group_of, vec![Cluster::default(); centres.len()], masses, |_| true)
}

/// Looks for any item of another cluster.
struct Stranger<'a> {
    labels: &'a [i32],
    own: i32,
    limit: f64,
}

impl Collector for Stranger<'_> {
    fn limit(&self) -> f64 {
        self.limit
    }

    fn offer(&mut self, item: u32, _: f64) {
        if self.labels[item as usize] != self.own {
            self.limit = -1.0;
        }
    }
}

/// For each cluster, the density of the densest item that has another cluster within its range. Items
/// below that are the cluster's halo.
pub(crate) fn halo_levels(
    space: &Space,
    uphill: &Uphill,
    density: Density,
    partition: &Partition,
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    let labels = &partition.labels;
    let members = indices_where(labels.len(), |item| labels[item] >= 0);
    let fixed = (!matches!(density, Density::Nearest(_))).then(|| density.range(space, 0.0));
    let range = |item: usize| fixed.unwrap_or_else(|| density.range(space, uphill.densities[item]));
    let start = |id: u32| Stranger { labels, own: labels[id as usize], limit: range(id as usize) };
    monitor.begin("halo", members.len())?;
    let borders =
        space.search(Queries::Items, &members, monitor, start, |_, stranger| stranger.limit < 0.0)?;
    let mut levels = vec![0.0; partition.clusters.len()];
    for (item, _) in members.into_iter().zip(borders).filter(|member| member.1) {
        let level = &mut levels[labels[item as usize] as usize];
        *level = uphill.densities[item as usize].max(*level);
    }
    Ok(levels)
}
