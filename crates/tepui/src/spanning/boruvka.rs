//! Joining the basins with the kd-tree: each round, every component takes its lightest way out.

use rayon::prelude::*;

use super::Edge;
use super::basins::Basins;
use crate::neighbours::kd::{ExitSearch, KdTree};
use crate::neighbours::{NeighbourLists, Space};
use crate::parallel::{RUN, tabulate};
use crate::union_find::UnionFind;
use crate::{Monitor, Result};

/// A known edge, and the two components that it joins.
type Link = (Edge, [u32; 2]);

/// Returns the edges of the tree, in no order.
pub(super) fn complete(
    space: &Space,
    tree: &KdTree,
    lists: &NeighbourLists,
    cores: &[f64],
    basins: Basins,
    monitor: &Monitor,
) -> Result<Vec<Edge>> {
    let crossings = basins.crossings(space, lists, lists.width(), cores, monitor)?;
    let Basins { basin_of: mut component_of, mut count, mut edges } = basins;
    let link =
        |edge: Edge, component_of: &[u32]| (edge, [edge.a, edge.b].map(|end| component_of[end as usize]));
    let mut links: Vec<Link> = tabulate(crossings.len(), |at| link(crossings[at], &component_of));
    drop(crossings);
    // The links stand for every listed edge, so a search need only find what lies beyond the lists.
    let mut floors = lists.radii(space);
    floors.par_iter_mut().zip(cores).with_min_len(RUN).for_each(|(floor, &core)| *floor = floor.max(core));
    let mut search = ExitSearch::new(space, tree, cores, floors);
    let mut sizes = vec![0u32; count];
    component_of.iter().for_each(|&component| sizes[component as usize] += 1);

    monitor.begin("spanning tree", count.ilog2() as usize + 1)?;
    while count > 1 {
        let mut lightest = vec![(Edge::LAST, [0; 2]); count];
        consider(&links, &mut lightest);
        let mut bounds: Vec<f64> = lightest.iter().map(|link| link.0.weight).collect();
        // The largest component would cost the most to search, and the others reach it anyway.
        let largest = (0..count).max_by_key(|&component| sizes[component]).unwrap_or(0);
        bounds[largest] = -1.0;
        let known = links.len();
        let exits = search.round(&component_of, &bounds, monitor)?;
        links.extend(
            exits.into_iter().map(|(a, b, distance)| link(Edge::new(a, b, distance, cores), &component_of)),
        );
        consider(&links[known..], &mut lightest);
        lightest.swap_remove(largest);

        let mut merged = UnionFind::new(count);
        edges.extend(lightest.iter().filter(|(_, [a, b])| merged.unite(*a, *b).is_some()).map(|link| link.0));
        let (renamed, remaining) = merged.numbering();
        let mut merged_sizes = vec![0; remaining];
        renamed.iter().zip(&sizes).for_each(|(&component, size)| merged_sizes[component as usize] += size);
        component_of
            .par_iter_mut()
            .with_min_len(RUN)
            .for_each(|component| *component = renamed[*component as usize]);
        links.retain_mut(|(_, ends)| {
            *ends = ends.map(|component| renamed[component as usize]);
            ends[0] != ends[1]
        });
        monitor.advance((count.ilog2() - remaining.ilog2()) as usize)?;
        (count, sizes) = (remaining, merged_sizes);
    }
    Ok(edges)
}

fn consider(links: &[Link], lightest: &mut [Link]) {
    for link in links {
        for component in link.1 {
            if link.0.precedes(&lightest[component as usize].0) {
                lightest[component as usize] = *link;
            }
        }
    }
}
