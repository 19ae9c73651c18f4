//! Signs of groups in many dimensions, where groups overlap so much that no valley of density lies between them.
//!
//! The thresholds are just above what normal, uniform, exponential and log-normal rows of 5 to 400 columns give, from
//! 1,000 rows on. They were compared with banking77, search snippets, MNIST, Semeion and optdigits.

use rayon::prelude::*;

use super::terrain::{GROUP_NEIGHBOURS, inverse_dimension, typical};
use super::{FEWEST_ROWS, length};
use crate::engine::{NeighbourLists, Space};
use crate::parallel::spread;

/// The items whose neighbourhoods are looked at, and the others that each is compared with.
const SAMPLED: usize = 256;
const COMPARED: usize = 256;
/// With fewer items, any neighbourhood is a large part of all.
const FEWEST_ITEMS: usize = 10 * GROUP_NEIGHBOURS;
/// The least transitivity that counts, and the least product of transitivity and intrinsic dimension.
const LEAST_TRANSITIVITY: f64 = 1.0 / 3.0;
const LEAST_PRODUCT: f64 = 3.0;
/// How many times further into the tail of its distances than a normal distribution allows a row's neighbours must be.
const TAIL_EXCESS: f64 = 1.1;

/// Whether the neighbour graph has communities that one smooth density would not give it.
pub(super) fn has_communities(space: &Space, lists: &NeighbourLists) -> bool {
    let n = space.len();
    if n < FEWEST_ITEMS || lists.width() < GROUP_NEIGHBOURS {
        return false;
    }
    let sample = Vec::from_iter(spread(n, SAMPLED).filter(|&item| lists.of(item).len() >= GROUP_NEIGHBOURS));
    let near = |item: usize| &lists.of(item)[..GROUP_NEIGHBOURS.min(lists.of(item).len())];
    let distance = |a: usize, b: usize| length(space.scale, space.reduced(a as u32, b as u32));

    // Under a smooth density, the chance that two neighbours of a row are neighbours falls with the dimension.
    let inverse = |&item: &usize| {
        let lengths = Vec::from_iter(near(item).iter().map(|&other| distance(item, other as usize)));
        let shares = lengths.iter().map(|length| (length / lengths[GROUP_NEIGHBOURS - 1]) as f32);
        f64::from(inverse_dimension(&Vec::from_iter(shares)))
    };
    let dimension = 1.0 / typical(&Vec::from_iter(sample.iter().map(inverse)));
    let transitivity = transitivity(&sample, near);
    if transitivity >= LEAST_TRANSITIVITY && transitivity * dimension >= LEAST_PRODUCT {
        return true;
    }

    // Under a smooth density, the squared distances from a row have a lower tail no heavier than a normal
    // distribution's. So neighbours that lie further into that tail show a community.
    let deviations_to_neighbour = |&item: &usize| {
        let others = spread(n, COMPARED).filter(|&other| other != item);
        let squares = Vec::from_iter(others.map(|other| distance(item, other).powi(2)));
        let mean = squares.iter().sum::<f64>() / squares.len() as f64;
        let variance =
            squares.iter().map(|square| (square - mean).powi(2)).sum::<f64>() / squares.len() as f64;
        (mean - distance(item, near(item)[FEWEST_ROWS - 1] as usize).powi(2)) / variance.sqrt()
    };
    let deviations = typical(&sample.par_iter().map(deviations_to_neighbour).collect::<Vec<_>>());
    libm::erfc(deviations / TAIL_EXCESS / std::f64::consts::SQRT_2) / 2.0 < FEWEST_ROWS as f64 / n as f64
}

/// The share of the pairs of an item's mutual neighbours that are mutual neighbours too.
fn transitivity<'a>(sample: &[usize], near: impl Fn(usize) -> &'a [u32]) -> f64 {
    let are_mutual = |a: u32, b: u32| near(a as usize).contains(&b) && near(b as usize).contains(&a);
    let (mut pairs, mut linked) = (0, 0);
    for &item in sample {
        let mutual =
            Vec::from_iter(near(item).iter().copied().filter(|&other| are_mutual(item as u32, other)));
        for (place, &first) in mutual.iter().enumerate() {
            pairs += place;
            linked += mutual[..place].iter().filter(|&&second| are_mutual(first, second)).count();
        }
    }
    linked as f64 / pairs.max(1) as f64
}
