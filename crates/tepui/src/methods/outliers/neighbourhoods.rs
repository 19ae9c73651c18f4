//! Two measures from a row's distances to the references: its isolation, and its local ratio.
//!
//! Neither sorts the distances. The nearest of `g` random references is about as far as the nearest `1/g` of all rows
//! (Sugiyama and Borgwardt 2013), and minima over fixed groups need no branch.

use fearless_simd::{f32x16, prelude::*};

use super::references::{Block, FAR, LANES, Lanes, References};
use crate::arithmetic::quantile;
use crate::data::{Points, mix};
use crate::simd::vectorized;
use crate::{Monitor, Result};

/// Isolation is the mean distance to the nearest member of each of so many groups of references.
pub(super) const GROUPS: usize = 64;
/// A cluster with much less than one row in this many is absent from most groups, and so is isolated as a whole.
const GROUP_SIZE: usize = 16;
/// The share of the references, least isolated first, that the groups are drawn from. The rest may be outliers, which
/// would hide each other.
const TRUSTED: f64 = 0.8;
/// The local ratio takes the nearest reference in each of so many equal parts of them.
const PARTS: usize = 8;
/// Added to each spacing, as a share of their lower quartile, so that two references that chance to be close do not
/// count as a dense cluster.
const SLACK: f64 = 0.25;

#[derive(Debug, Clone)]
pub(super) struct Neighbourhoods {
    /// The members of each of the [`GROUPS`] in turn.
    pub groups: Vec<u32>,
    /// For each reference, one over the sum of `slack` and its own mean distance to the nearest in each part.
    pub densities: Vec<f32>,
    pub slack: f32,
}

impl Neighbourhoods {
    /// `rows` are the references' own rows of `points`.
    pub fn fit(references: &References, points: &Points, rows: &[u32], monitor: &Monitor) -> Result<Self> {
        let all: Vec<u32> = (0..rows.len() as u32).collect();
        let first = Self { groups: deal(&all), densities: vec![1.0; rows.len()], slack: 0.0 };
        let measures =
            references.map_blocks(points, rows, 1, monitor, |block, answers: &mut [(f32, f32)]| {
                let (isolation, spacing) =
                    vectorized!(simd => (first.isolation(simd, block), spacing(simd, block)));
                for (lane, answer) in answers.iter_mut().enumerate() {
                    *answer = (isolation.0[lane], spacing.0[lane]);
                }
            })?;
        let (isolations, spacings): (Vec<f32>, Vec<f32>) = measures.into_iter().unzip();
        let mut positive: Vec<f64> =
            spacings.iter().filter(|&&own| own > 0.0).map(|&own| own.into()).collect();
        let slack = if positive.is_empty() { 1.0 } else { (SLACK * quantile(&mut positive, 0.25)) as f32 };
        let slack = slack.max(1e-30);
        let densities = spacings.iter().map(|spacing| 1.0 / (spacing + slack)).collect();
        Ok(Self { groups: deal(&lowest(&isolations, TRUSTED)), densities, slack })
    }

    /// The mean distance to the nearest member of each group.
    #[inline(always)]
    pub fn isolation<S: Simd>(&self, simd: S, block: &Block) -> Lanes {
        let mut total = f32x16::splat(simd, 0.0);
        for group in self.groups.chunks_exact(self.groups.len() / GROUPS) {
            let mut nearest = f32x16::splat(simd, f32::INFINITY);
            for &member in group {
                nearest = nearest.min(block.distances[member as usize].load(simd));
            }
            total += nearest;
        }
        Lanes::of(total / GROUPS as f32)
    }

    /// The row's mean distance to its nearest references times their mean density, as in the local outlier factor
    /// (Breunig et al. 2000). It is about 1 within a cluster of any density.
    #[inline(always)]
    pub fn local_ratio<S: Simd>(&self, simd: S, block: &Block) -> Lanes {
        let (mut distances, mut densities) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        let parts = parts(block.distances.len());
        let count = parts.len() as f32;
        for part in parts {
            let (mut nearest, mut density) = (f32x16::splat(simd, f32::INFINITY), f32x16::splat(simd, 0.0));
            for (distance, &own) in block.distances[part.clone()].iter().zip(&self.densities[part]) {
                density = distance.load(simd).simd_lt(nearest).select(f32x16::splat(simd, own), density);
                nearest = nearest.min(distance.load(simd));
            }
            distances += nearest;
            densities += density;
        }
        Lanes::of((distances / count + self.slack) * (densities / count))
    }

    /// The references that a measure compared the row in one lane with.
    pub fn compared(&self, block: &Block, lane: usize, is_local: bool) -> Vec<usize> {
        let nearer =
            |a: &usize, b: &usize| block.distances[*a].0[lane].total_cmp(&block.distances[*b].0[lane]);
        if is_local {
            return parts(block.distances.len()).filter_map(|part| part.min_by(nearer)).collect();
        }
        let groups = self.groups.chunks_exact(self.groups.len() / GROUPS);
        groups.filter_map(|group| group.iter().map(|&member| member as usize).min_by(nearer)).collect()
    }
}

/// The mean distance to the nearest reference in each part. A pile stands for the cell that it was rounded from, so
/// this is never less than the distance to the nearest reference that differs.
#[inline(always)]
fn spacing<S: Simd>(simd: S, block: &Block) -> Lanes {
    let infinite = f32x16::splat(simd, f32::INFINITY);
    let (mut total, mut to_different) = (f32x16::splat(simd, 0.0), infinite);
    let parts = parts(block.distances.len());
    let count = parts.len() as f32;
    for part in parts {
        let mut nearest = infinite;
        for distance in &block.distances[part] {
            let distance = distance.load(simd);
            nearest = nearest.min(distance);
            to_different = to_different.min(distance.simd_eq(0.0).select(infinite, distance));
        }
        total += nearest;
    }
    let (mean, to_different) = ((total / count).to_array(), to_different.to_array());
    let mut spacings = Lanes(mean);
    for lane in (0..LANES).filter(|&lane| to_different[lane] < FAR) {
        spacings.0[lane] = mean[lane].max(to_different[lane]);
    }
    spacings
}

/// Equal parts of so many references. Each has two or more, since one may be the row's own.
#[inline(always)]
fn parts(len: usize) -> impl ExactSizeIterator<Item = std::ops::Range<usize>> {
    let count = (len / 2).clamp(1, PARTS);
    (0..count).map(move |part| part * len / count..(part + 1) * len / count)
}

/// Deals the references into groups, shuffling again whenever they run out.
fn deal(references: &[u32]) -> Vec<u32> {
    let size = (references.len() / 4).clamp(2, GROUP_SIZE).min(references.len());
    let shuffled = |round: u64| {
        let mut order = references.to_vec();
        order.sort_by_cached_key(|&reference| mix(round, reference.into()));
        order.truncate(references.len() / size * size);
        order
    };
    (1..).flat_map(shuffled).take(GROUPS * size).collect()
}

/// The places of the lowest `share` of the values, and of at least two.
pub(super) fn lowest(values: &[f32], share: f64) -> Vec<u32> {
    let mut order: Vec<u32> = (0..values.len() as u32).collect();
    order.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
    order.truncate(((share * values.len() as f64) as usize).max(2));
    order
}
