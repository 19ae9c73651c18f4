//! The clusters of a smoothed fit, called topics.
//!
//! The layout finds small dense groups well, but forgets how they lie to each other. So only the leaves of its
//! condensed tree are kept. They are [merged](merging) on the k-nearest-neighbour graph of the rows as given, the
//! merges are [cut](level) where the graph is most modular, and rows at the [borders] then settle by their neighbours.
//!
//! Every sum here counts items and not mass, so weights and repeated rows change nothing.
//!
//! The constants were chosen on banking77, search snippets, MNIST, COIL-20, optdigits and Semeion, on small and
//! uneven samples of them, and on generated ellipsoids. `docs/quality.md` has the scores there and on other sets.

mod borders;
mod centres;
mod level;
mod merging;
mod nesting;
mod selection;

/// The neighbours that vote for a row, and that link groups.
pub(crate) const TOPIC_NEIGHBOURS: usize = 30;

/// An item's neighbours, each with a weight of one over its rank.
fn arcs(lists: &crate::graph::NeighbourLists, item: usize) -> impl Iterator<Item = (usize, f64)> {
    const WEIGHTS: [f64; TOPIC_NEIGHBOURS] = {
        let (mut weights, mut place) = ([0.0; TOPIC_NEIGHBOURS], 0);
        while place < TOPIC_NEIGHBOURS {
            weights[place] = 1.0 / (place + 1) as f64;
            place += 1;
        }
        weights
    };
    lists.of(item).iter().map(|&other| other as usize).zip(WEIGHTS)
}

/// The items of each of the groups that `labels` numbers from 0. Noise is in none.
fn members(labels: &[i32]) -> Vec<Vec<u32>> {
    let mut members = vec![Vec::new(); crate::data::count_clusters(labels)];
    for (item, &label) in (0..).zip(labels).filter(|item| *item.1 >= 0) {
        members[label as usize].push(item);
    }
    members
}
