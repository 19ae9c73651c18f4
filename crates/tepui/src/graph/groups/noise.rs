//! Which items of a group are too sparse, or too far from the rest, to be its members.

use rayon::prelude::*;

use super::merging::Merging;
use super::terrain::{Basins, Terrain};
use crate::data::NONE;
use crate::union_find::UnionFind;

/// Where groups touch, each still keeps the items down to this share of its median density. That is 94% of a
/// Gaussian in the plane, and less than the contrast of the benchmark's sets with their backgrounds.
const RIM_DENSITY: f64 = 1.0 / 8.0;

/// Sets the group of each noise item to `NONE`. As in HDBSCAN, a group ends at the density at which it meets
/// another. A piece that is disconnected from the rest at that density is noise too, if it is too small to be a group.
pub(super) fn mark_noise(
    group_of: &mut [u32],
    (terrain, basins): (&Terrain, &Basins),
    merging: &Merging,
    group_of_basin: &[u32],
) {
    let roots = merging.roots();
    let mut sorted: Vec<(u32, f32)> =
        group_of.iter().zip(&terrain.sparseness).map(|(&g, &s)| (g, s as f32)).collect();
    sorted.par_sort_unstable_by_key(|&(group, sparseness)| {
        u64::from(group) << 32 | u64::from(sparseness.to_bits())
    });
    let limit = |(members, &root): (&[(u32, f32)], &u32)| {
        let [lower, median, upper] =
            [1, 2, 3].map(|quarter| f64::from(members[members.len() * quarter / 4].1));
        let rim = median * libm::pow(RIM_DENSITY, -1.0 / merging.region(root).dimension().min(3.0));
        // A group that is alone meets no other, and ends at Tukey's far fence of the logarithms.
        let pass = merging.pairs(root).map(|pair| f64::from(pair.border.pass)).reduce(f64::min);
        rim.max(pass.unwrap_or(upper * (upper / lower).powi(3))) as f32
    };
    let limits: Vec<f32> = sorted.chunk_by(|a, b| a.0 == b.0).zip(&roots).map(limit).collect();

    let mut pieces = UnionFind::new(basins.regions.len());
    for &(a, b, border) in &basins.borders {
        let group = group_of_basin[a as usize];
        if group == group_of_basin[b as usize] && border.pass <= limits[group as usize] {
            pieces.unite(a, b);
        }
    }
    let (piece_of, count) = pieces.numbering();
    let (mut masses, mut heaviest) = (vec![0.0; count], vec![0.0f64; roots.len()]);
    for (basin, region) in basins.regions.iter().enumerate() {
        let (mass, group) = (&mut masses[piece_of[basin] as usize], group_of_basin[basin] as usize);
        *mass += region.mass;
        heaviest[group] = heaviest[group].max(*mass);
    }
    for (item, group) in group_of.iter_mut().enumerate() {
        let basin = basins.of_item[item] as usize;
        let is_crumb =
            masses[piece_of[basin] as usize] < merging.crumb.min(heaviest[group_of_basin[basin] as usize]);
        if is_crumb || terrain.sparseness[item] as f32 > limits[*group as usize] {
            *group = NONE;
        }
    }
}
