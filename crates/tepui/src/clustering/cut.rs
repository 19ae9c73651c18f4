//! Clusters at one radius: DBSCAN* and DBSCAN.

use super::partition::{Cluster, Partition};
use crate::data::{NONE, mass_suffices};
use crate::graph::{NeighbourLists, Queries, Space, SpanningTree};
use crate::parallel::{indices_where, tabulate};
use crate::union_find::UnionFind;
use crate::{Monitor, Result};

impl Partition {
    /// The pieces of at least `min_size` that the edges up to `radius` leave, among the items whose core
    /// distance is within it.
    pub fn cut(tree: &SpanningTree, masses: &[f64], radius: f64, min_size: usize) -> Self {
        let within = |distance: f64| distance <= radius && distance.is_finite();
        let mut pieces = UnionFind::new(masses.len());
        tree.edges().take_while(|edge| within(edge.2)).for_each(|(a, b, _)| _ = pieces.unite(a, b));
        let pieces = pieces.numbering_where(|item| within(tree.core_distance(item as usize)));
        Self::of_pieces(pieces, masses, radius, min_size)
    }

    pub fn of_pieces(
        (piece_of, count): (Vec<u32>, usize),
        masses: &[f64],
        radius: f64,
        min_size: usize,
    ) -> Self {
        let groups =
            vec![Cluster { outer_radius: radius, inner_radius: radius, ..Cluster::default() }; count];
        Self::number(piece_of, groups, masses, |size| min_size <= 1 || mass_suffices(size, min_size))
    }

    /// Adds DBSCAN's border items: each noise item within the radius of a core item joins the one of least reachability
    /// distance.
    pub fn with_border(
        self,
        cores: &[f64],
        space: &Space,
        lists: &NeighbourLists,
        monitor: &Monitor,
    ) -> Result<Self> {
        let Some(radius) = self.clusters.first().map(|cluster| cluster.outer_radius) else { return Ok(self) };
        let limit = space.scale.last_below(radius.next_up());
        let within = |reduced: f64| reduced <= limit;
        let cheapest = |near: &mut dyn Iterator<Item = (f64, u32)>| {
            let members =
                near.take_while(|near| within(near.0)).filter(|near| self.labels[near.1 as usize] >= 0);
            let host = members.min_by_key(|&(distance, other)| distance.max(cores[other as usize]).to_bits());
            host.map_or(NONE, |host| self.labels[host.1 as usize] as u32)
        };
        let listed =
            |item: usize| lists.of(item).iter().map(move |&other| (space.reduced(item as u32, other), other));
        let mut group_of = tabulate(space.len(), |item| match self.labels[item] {
            -1 => cheapest(&mut listed(item)),
            label => label as u32,
        });
        // Fewer than min_samples rows are near a border item, so its list has them all, unless weights are below 1.
        let overflows = |item: usize| {
            self.labels[item] == -1 && listed(item).next_back().is_some_and(|last| within(last.0))
        };
        let (mut waiting, mut width) = (indices_where(space.len(), overflows), lists.width());
        while !waiting.is_empty() && width < space.len() {
            width *= 4;
            let found = space.nearest(Queries::Items, &waiting, width, monitor)?;
            waiting
                .iter()
                .zip(&found)
                .for_each(|(&item, near)| group_of[item as usize] = cheapest(&mut near.iter().copied()));
            let mut found = found.iter();
            waiting.retain(|_| {
                found.next().and_then(|near| near.get(width - 1)).is_some_and(|last| within(last.0))
            });
        }
        Ok(Self::number(group_of, self.clusters, space.masses(), |_| true))
    }
}
