//! Dithering of coarsely rounded columns. Each row moves to a pseudo-random point, a *spot*, within the cell of the
//! grid that it was rounded from, and the groups are found among those spots.

use super::find::Groups;
use super::terrain::Terrain;
use crate::data::{NONE, mix};
use crate::graph::{Coordinates, Grid};

/// A step this long, over the typical radius, keeps nearly all neighbours within one value of its column.
const COARSE_STEP: f64 = 0.75;
/// Crowded cells get at most about so many spots in all, or one each. More would sharpen only the cells' own edges.
const MOST_SPOTS: f64 = 20_000.0;

/// Weighted points in the cells of the items.
pub(super) struct Spots {
    pub values: Vec<f64>,
    pub weights: Vec<f64>,
    /// How many of them each item has, in turn.
    counts: Vec<usize>,
}

impl Spots {
    /// `None` if the rounding is too fine to show in the neighbour graph.
    pub fn new(items: Coordinates, grid: &Grid, terrain: &Terrain) -> Option<Self> {
        let counts = match crowds(items, grid, terrain) {
            Some(counts) => counts,
            None if grid.widest_step() >= COARSE_STEP * terrain.typical_radius => vec![1; items.len()],
            None => return None,
        };
        let (mut values, mut weights) = (Vec::new(), Vec::new());
        for (item, &count) in counts.iter().enumerate() {
            let content = items.of(item).iter().fold(0, |hash, value| mix(hash, (value + 0.0).to_bits()));
            for spot in 0..count as u64 {
                let offset =
                    |column| (mix(mix(content, spot), column) >> 11) as f64 / (1u64 << 53) as f64 - 0.5;
                let columns = items.of(item).iter().zip(&grid.steps).zip(0..);
                values.extend(columns.map(|((value, step), column)| value + step * offset(column)));
                weights.push(terrain.masses[item] / count as f64);
            }
        }
        Some(Self { values, weights, counts })
    }

    /// Gives each item the group that most of its spots are in. `item_of_spot` leads to the places in `groups`.
    pub fn gather(&self, groups: Groups, item_of_spot: &[u32]) -> Groups {
        let (mut spots, mut votes) = (item_of_spot.iter(), Vec::new());
        let vote = |&count: &usize| {
            votes.clear();
            votes.extend(spots.by_ref().take(count).map(|&spot| groups.of_item[spot as usize]));
            votes.sort_unstable();
            votes.chunk_by(|a, b| a == b).rev().max_by_key(|votes| votes.len()).map_or(NONE, |votes| votes[0])
        };
        Groups { of_item: self.counts.iter().map(vote).collect(), separations: groups.separations }
    }
}

/// The number of spots for each item, if most of the mass is in full cells that touch.
///
/// The sparsest eighth of the cells hold about one row each, so their median mass is taken for that of a row, whatever
/// the weights and repeats.
fn crowds(items: Coordinates, grid: &Grid, terrain: &Terrain) -> Option<Vec<usize>> {
    if !grid.is_complete {
        return None;
    }
    let masses = terrain.masses;
    let touches = |&item: &usize| {
        let nearest = terrain.arcs(item).next().map_or(item, |arc| arc.0 as usize);
        let columns = items.of(item).iter().zip(items.of(nearest)).zip(&grid.steps);
        let steps = columns.map(|((a, b), step)| if a == b { 0.0 } else { (a - b).abs() / step });
        steps.sum::<f64>() < 1.5
    };
    let total: f64 = masses.iter().sum();
    if 2.0 * (0..items.len()).filter(touches).map(|item| masses[item]).sum::<f64>() < total {
        return None;
    }
    let mut rim: Vec<(f64, f64)> = terrain.radii.iter().copied().zip(masses.iter().copied()).collect();
    let outermost = rim.len().div_ceil(8);
    rim.select_nth_unstable_by(outermost - 1, |a, b| b.0.total_cmp(&a.0).then(a.1.total_cmp(&b.1)));
    let row_mass =
        rim[..outermost].select_nth_unstable_by((outermost - 1) / 2, |a, b| a.1.total_cmp(&b.1)).1.1;
    let unit = row_mass.max(total / MOST_SPOTS);
    // The margin keeps a whole number of rows whole when the weights are scaled.
    let counts: Vec<usize> =
        masses.iter().map(|mass| ((mass / unit * (1.0 + 1e-9)) as usize).max(1)).collect();
    (counts.iter().sum::<usize>() >= 2 * counts.len()).then_some(counts)
}
