//! The reachability plot of the original OPTICS, where `q` is reached from `p` at `max(core(p), d(p, q))`.
//!
//! Each step takes the lightest such arc out of the visited rows. If the arc lies within the core distance of either
//! end, it is in a neighbour list. Otherwise it weighs its mutual reachability, and so the spanning tree has one that is
//! as light. The walk therefore needs only those edges, and no search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::data::NONE;
use crate::hierarchy::{Hierarchy, Ordering};
use crate::parallel::tabulate;
use crate::{Monitor, Result, memory};

/// For each item, the other ends of its edges with their distances.
struct Edges {
    starts: Vec<usize>,
    ends: Vec<(u32, f64)>,
}

/// Starts from the first row, and breaks ties by the rows' order, as scikit-learn does.
pub(super) fn walk(hierarchy: &Hierarchy, max_eps: f64, monitor: &Monitor) -> Result<Ordering> {
    let (edges, item_of_row) = (Edges::new(hierarchy, max_eps, monitor)?, hierarchy.graph.item_of_row());
    let (n_items, n_rows) = (hierarchy.graph.n_items(), item_of_row.len());
    // The rows of each item that are still to be visited, as a linked list. They share one reachability.
    let (mut waiting, mut later) = (vec![NONE; n_items], vec![NONE; n_rows]);
    for (row, &item) in item_of_row.iter().enumerate().rev().filter(|row| *row.1 != NONE) {
        later[row] = std::mem::replace(&mut waiting[item as usize], row as u32);
    }
    let (mut reached, mut is_expanded) = (vec![(f64::INFINITY, -1); n_items], vec![false; n_items]);
    let mut plot = Ordering {
        rows: Vec::new(),
        reachability: vec![f64::INFINITY; n_rows],
        predecessors: vec![-1; n_rows],
    };
    let (mut frontier, mut in_order) = (BinaryHeap::<Reverse<(u64, u32)>>::new(), 0..n_rows as u32);
    while let Some(row) = frontier.pop().map(|Reverse(entry)| entry.1).or_else(|| in_order.next()) {
        let item = item_of_row[row as usize] as usize;
        if waiting.get(item) != Some(&row) {
            continue;
        }
        waiting[item] = later[row as usize];
        plot.rows.push(row);
        (plot.reachability[row as usize], plot.predecessors[row as usize]) = reached[item];
        let core = hierarchy.core_distance(item as u32);
        if core <= max_eps && !std::mem::replace(&mut is_expanded[item], true) {
            for &(other, distance) in edges.of(item).iter().chain(&[(item as u32, 0.0)]) {
                let (other, reachability) = (other as usize, distance.max(core));
                if waiting[other] != NONE && reachability < reached[other].0 {
                    reached[other] = (reachability, row as i32);
                    frontier.push(Reverse((reachability.to_bits(), waiting[other])));
                }
            }
        }
        if waiting[item] != NONE && reached[item].0.is_finite() {
            frontier.push(Reverse((reached[item].0.to_bits(), waiting[item])));
        }
        if plot.rows.len().is_multiple_of(1 << 16) {
            monitor.check()?;
        }
    }
    plot.rows.extend((0..n_rows as u32).filter(|&row| item_of_row[row as usize] == NONE));
    Ok(plot)
}

impl Edges {
    fn new(hierarchy: &Hierarchy, max_eps: f64, monitor: &Monitor) -> Result<Self> {
        let (graph, space) = (&hierarchy.graph, hierarchy.graph.space()?);
        let core = |item: u32| hierarchy.core_distance(item).min(max_eps);
        let mut lists = graph.lists(hierarchy.min_samples() - 1, monitor)?;
        // Under weights below 1, a core distance can reach beyond its list.
        let falls_short = |item: usize, list: &[u32], width: usize| {
            list.len() == width
                && hierarchy.core_distance(item as u32).is_finite()
                && list.last().is_some_and(|&last| space.distance(item as u32, last) < core(item as u32))
        };
        let has_light_items = graph.masses().iter().any(|&mass| mass < 1.0);
        while has_light_items && (0..space.len()).any(|item| falls_short(item, lists.of(item), lists.width()))
        {
            let wider = graph.lists(2 * lists.width(), monitor)?;
            if std::mem::replace(&mut lists, wider).width() == lists.width() {
                break;
            }
        }
        let width = lists.width();
        memory::reserve(space.len() as f64 * (40.0 * width as f64 + 120.0), "use a smaller min_samples")?;
        let distances = tabulate(space.len() * width, |at| {
            lists
                .of(at / width)
                .get(at % width)
                .map_or(0.0, |&other| space.distance((at / width) as u32, other))
        });
        let tree = hierarchy.build_tree(monitor)?;
        let each = |visit: &mut dyn FnMut(u32, u32, f64)| {
            let mut both_ways = |a: u32, b: u32, distance: f64| {
                visit(a, b, distance);
                visit(b, a, distance);
            };
            for item in 0..space.len() as u32 {
                let listed = lists.of(item as usize).iter().zip(&distances[item as usize * width..]);
                listed
                    .take_while(|edge| *edge.1 <= core(item))
                    .for_each(|edge| both_ways(item, *edge.0, *edge.1));
            }
            let spanning = tree.edges.iter().map(|edge| (edge.a, edge.b, tree.scale.expand(edge.distance)));
            spanning.filter(|edge| edge.2 <= max_eps).for_each(|(a, b, distance)| both_ways(a, b, distance));
        };
        let mut starts = vec![0; space.len() + 1];
        each(&mut |from, _, _| starts[from as usize] += 1);
        (1..starts.len()).for_each(|item| starts[item] += starts[item - 1]);
        let mut ends = vec![(0, 0.0); starts[space.len()]];
        each(&mut |from, to, distance| {
            starts[from as usize] -= 1;
            ends[starts[from as usize]] = (to, distance);
        });
        Ok(Self { starts, ends })
    }

    fn of(&self, item: usize) -> &[(u32, f64)] {
        &self.ends[self.starts[item]..self.starts[item + 1]]
    }
}
