//! Label expansion along the spanning tree (Gertrudes et al. 2019, section 4.1).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::purity::Purity;
use super::table::{ClassTable, doubt};
use crate::data::{ClassCounts, NONE};
use crate::graph::{Adjacent, SpanningTree};
use crate::{Monitor, Result};

/// The heaviest edges on an item's path from a label, heaviest first, as bits.
type Path = [u64; 5];

fn extended(mut path: Path, weight: u64) -> Path {
    if let Some(place) = path.iter().position(|&held| held < weight) {
        path[place..].rotate_right(1);
        path[place] = weight;
    }
    path
}

/// Each item takes the class whose path to it has the lightest heaviest edge, and then the lightest next
/// ones. Its confidence grows with how much sooner it joins that class than a second one.
pub(crate) fn expand(
    tree: &SpanningTree,
    counts: &ClassCounts,
    purity: &Purity,
    monitor: &Monitor,
) -> Result<ClassTable> {
    let (n, adjacent) = (tree.n_items(), Adjacent::new(&tree.edges, tree.n_items()));
    let mut table = ClassTable::zeros(n, counts.classes.len())?;
    let (mut classes, mut paths) = (vec![NONE; n], vec![Path::default(); n]);
    let mut reached: Vec<u32> = counts
        .majorities()
        .into_iter()
        .map(|(item, class)| {
            classes[item as usize] = class;
            item
        })
        .collect();
    let weight = |edge: u32| tree.scale.expand(tree.edges[edge as usize].weight);
    let (mut frontier, mut offers) = (BinaryHeap::new(), Vec::new());
    monitor.begin("expanding labels", n)?;
    loop {
        monitor.advance(reached.len())?;
        for from in reached.drain(..) {
            let open = adjacent.of(from).iter().filter(|next| classes[next.0 as usize] == NONE);
            frontier.extend(open.map(|&(to, edge)| Reverse((edge, from, to))));
        }
        let Some(lightest) = frontier.peek().map(|top| weight(top.0.0)).filter(|weight| weight.is_finite())
        else {
            break;
        };
        // All edges of that weight are taken together.
        while let Some(Reverse((edge, from, to))) =
            frontier.peek().copied().filter(|top| weight(top.0.0) == lightest)
        {
            frontier.pop();
            offers.push((extended(paths[from as usize], lightest.to_bits()), edge, from, to));
        }
        offers.sort_unstable();
        for (path, _, from, to) in offers.drain(..) {
            if classes[to as usize] == NONE {
                (classes[to as usize], paths[to as usize]) = (classes[from as usize], path);
                reached.push(to);
            }
        }
    }
    table.update(|item, row| {
        if let Some(own) = row.get_mut(classes[item] as usize) {
            *own = 1.0;
            // A path far heavier than the item's own neighbourhood has crossed a gap to get here.
            let gap = 4.0 * tree.core_distance(item) / purity.labelled_at[item];
            let trust = purity.margin(item) * if gap > 0.0 { gap.min(1.0) } else { 1.0 };
            doubt(row, trust.max(1e-3) as f32);
        }
    });
    table.pin(counts);
    Ok(table)
}
