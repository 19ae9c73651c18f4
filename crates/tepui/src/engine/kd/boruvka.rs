//! Borůvka's algorithm on the kd-tree, starting from the basins: in each round, every component takes its lightest
//! outgoing edge.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::KdTree;
use super::outgoing::OutgoingSearch;
use crate::data::NONE;
use crate::engine::forest::{Basins, Edge};
use crate::engine::lists::NeighbourLists;
use crate::engine::space::Space;
use crate::parallel::{RUN, concat, runs, tabulate};
use crate::union_find::UnionFind;
use crate::{Monitor, Result};

/// A known edge, and the two components that it joins.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Link {
    edge: Edge,
    ends: [u32; 2],
}

/// Returns the edges of the tree, in no order.
pub(crate) fn boruvka(
    space: &Space,
    tree: &KdTree,
    lists: &NeighbourLists,
    cores: &[f64],
    basins: Basins,
    monitor: &Monitor,
) -> Result<Vec<Edge>> {
    let mut floors = lists.radii(space);
    let crossings = basins.crossings(space, lists, (lists.width(), &floors), cores, monitor)?;
    let Basins { basin_of: mut component_of, mut count, mut edges } = basins;
    let link = |edge: Edge, component_of: &[u32]| Link {
        edge,
        ends: [edge.a, edge.b].map(|end| component_of[end as usize]),
    };
    let mut links: Vec<Link> = tabulate(crossings.len(), |at| link(crossings[at], &component_of));
    drop(crossings);
    // The links stand for every listed edge, so a search need only find what lies beyond the lists.
    floors.par_iter_mut().zip(cores).with_min_len(RUN).for_each(|(floor, &core)| *floor = floor.max(core));
    let mut search = OutgoingSearch::new(space, tree, cores, floors);
    let mut sizes = vec![0u32; count];
    component_of.iter().for_each(|&component| sizes[component as usize] += 1);

    monitor.begin("spanning tree", count.ilog2() as usize + 1)?;
    while count > 1 {
        let lightest = tabulate(count, |_| AtomicU32::new(NONE));
        consider(&links, 0, &lightest);
        let lightest_of =
            |links: &[Link], component: usize| links.get(lightest[component].load(Relaxed) as usize).copied();
        let mut bounds = tabulate(count, |component| {
            lightest_of(&links, component).map_or(f64::INFINITY, |link| link.edge.weight)
        });
        // The largest component would cost the most to search, and the others reach it anyway.
        let largest = (0..count).max_by_key(|&component| sizes[component]).unwrap_or(0);
        bounds[largest] = -1.0;
        let known = links.len();
        let outgoing = search.round(&component_of, &bounds, monitor)?;
        let found = |(a, b, distance)| link(Edge::new(a, b, distance, cores), &component_of);
        links.par_extend(outgoing.into_par_iter().with_min_len(RUN).map(found));
        consider(&links, known, &lightest);
        let chosen =
            tabulate(count, |component| lightest_of(&links, component).filter(|_| component != largest));

        let mut merged = UnionFind::new(count);
        let joins = |link: &&Link| merged.unite(link.ends[0], link.ends[1]).is_some();
        edges.extend(chosen.iter().flatten().filter(joins).map(|link| link.edge));
        let (renamed, remaining) = merged.numbering();
        let mut merged_sizes = vec![0; remaining];
        renamed.iter().zip(&sizes).for_each(|(&component, size)| merged_sizes[component as usize] += size);
        component_of
            .par_iter_mut()
            .with_min_len(RUN)
            .for_each(|component| *component = renamed[*component as usize]);
        let still_crossing = |run: std::ops::Range<usize>| {
            let renamed = links[run]
                .iter()
                .map(|link| Link { ends: link.ends.map(|end| renamed[end as usize]), ..*link });
            renamed.filter(|link| link.ends[0] != link.ends[1]).collect()
        };
        links = concat(&runs(links.len(), RUN).map(still_crossing).collect::<Vec<Vec<Link>>>());
        monitor.advance((count.ilog2() - remaining.ilog2()) as usize)?;
        (count, sizes) = (remaining, merged_sizes);
    }
    Ok(edges)
}

/// Lets each link from `first` on become the lightest of its components, which name it by its place.
fn consider(links: &[Link], first: usize, lightest: &[AtomicU32]) {
    (first..links.len()).into_par_iter().with_min_len(RUN).for_each(|place| {
        let beats =
            |held: u32| links.get(held as usize).is_none_or(|held| links[place].edge.precedes(&held.edge));
        for component in links[place].ends {
            _ = lightest[component as usize]
                .fetch_update(Relaxed, Relaxed, |held| beats(held).then_some(place as u32));
        }
    });
}
