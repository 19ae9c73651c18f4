//! Lower bounds on the distance between two blocks, which let whole tiles be skipped.
//!
//! Both blocks are projected on the line through their centres. In many dimensions that gap is nearly
//! the true distance, where a bound from their radii would be far too low.

use rayon::prelude::*;

use super::codes::{CodeStats, Codes};
use super::dot::{DotPanel, DotSieve, MARGIN};
use super::kernels::COLUMNS;
use crate::simd::vectorized;
use crate::{Monitor, Result};

/// The table is quadratic in the blocks. Beyond two million items it is left out, and nothing is skipped.
const USEFUL_BLOCKS: std::ops::RangeInclusive<usize> = 5..=8192;

#[derive(Debug, Default)]
pub(crate) struct Separation {
    /// Row `b` holds the gaps to the blocks before it, in the sieve's units.
    gaps: Vec<Vec<f32>>,
    per_unit: f64,
}

impl Separation {
    /// A reduced distance that no pair from the two blocks is below.
    #[inline]
    pub fn between(&self, a: usize, b: usize) -> f64 {
        let gap = self.gaps.get(a.max(b)).and_then(|gaps| gaps.get(a.min(b)));
        gap.map_or(0.0, |&gap| (f64::from(gap) * self.per_unit).powi(2))
    }

    pub(super) fn measure(sieve: &DotSieve, blocks: &[&[u32]], monitor: &Monitor) -> Result<Self> {
        if !USEFUL_BLOCKS.contains(&blocks.len()) {
            return Ok(Self::default());
        }
        let (codes, dim) = (&sieve.codes, sieve.frame.dim());
        let rounding = codes.precision.rounding(dim);
        // Any two points define a line, so the centres may be as rough as their codes.
        let centres = Codes::new(codes.precision, blocks.len(), dim, |block, centre| {
            let total = sum_of(codes, blocks[block], dim);
            centre
                .iter_mut()
                .zip(total)
                .for_each(|(x, total)| *x = f64::from(total) / blocks[block].len() as f64);
        });
        let ids: Vec<u32> = (0..blocks.len() as u32).collect();
        let points: Vec<Vec<f32>> = ids.iter().map(|&block| sum_of(&centres, &[block], dim)).collect();
        let centre_length = |block: usize| centres.summaries[block].squared_length.sqrt();
        let largest = |of: fn(&CodeStats) -> f32| -> Vec<f32> {
            let in_block = |block: &[u32]| {
                block.iter().map(|&item| of(&codes.summaries[item as usize])).fold(0.0, f32::max)
            };
            blocks.iter().map(|block| in_block(block)).collect()
        };
        let (lengths, residuals) = (largest(|row| row.squared_length.sqrt()), largest(|row| row.residual));
        let leads =
            |block: usize| monitor.check().map(|()| leads(sieve, &centres, &ids, block, blocks[block]));
        let leads: Vec<Vec<f32>> = (0..blocks.len()).into_par_iter().map(leads).collect::<Result<_>>()?;

        let gap = |a: usize, b: usize| {
            let error = 2.0 * rounding * (centre_length(a) + centre_length(b));
            let lead = leads[a][b] + leads[b][a] - error * (lengths[a] + lengths[b]) - 1e-30;
            if lead <= 0.0 {
                return 0.0;
            }
            let span =
                distance(&points[a], &points[b]) * (1.0 + (dim + 8) as f32 * f32::EPSILON) + error + 1e-15;
            (lead / span * (1.0 - MARGIN as f32) - residuals[a] - residuals[b]).max(0.0)
        };
        let gaps = (0..blocks.len()).into_par_iter().map(|b| (0..b).map(|a| gap(a, b)).collect()).collect();
        Ok(Self { gaps, per_unit: (1.0 - MARGIN) / sieve.frame.unit })
    }
}

/// For each other centre c, the least `x · (own centre - c)` over the block's items x.
fn leads(sieve: &DotSieve, centres: &Codes, ids: &[u32], own: usize, block: &[u32]) -> Vec<f32> {
    let panel = DotPanel::new(&sieve.frame, &sieve.codes, block);
    let mut leads = vec![f32::INFINITY; ids.len()];
    for (index, (strip, items)) in panel.strips.iter().zip(block.chunks(COLUMNS)).enumerate() {
        let scaled = |centre: &CodeStats, products: &[f32; COLUMNS]| -> [f32; COLUMNS] {
            std::array::from_fn(|column| products[column] * strip.scales.0[column] * centre.scale)
        };
        let mut to_own = [f32::INFINITY; COLUMNS];
        panel.products(index, centres, &[own as u32], |_, centre, products| {
            to_own[..items.len()].copy_from_slice(&scaled(centre, products)[..items.len()]);
        });
        panel.products(index, centres, ids, |other, centre, products| {
            let differences = to_own.iter().zip(scaled(centre, products)).map(|(own, theirs)| own - theirs);
            leads[other] = differences.fold(leads[other], f32::min);
        });
    }
    leads
}

fn sum_of(codes: &Codes, items: &[u32], dim: usize) -> Vec<f32> {
    let mut total = vec![0.0; dim];
    vectorized!(_ => for &item in items {
        codes.add_to(item, &mut total);
    });
    total
}

fn distance(a: &[f32], b: &[f32]) -> f32 {
    let mut totals = [0.0; 16];
    for (a, b) in a.chunks(16).zip(b.chunks(16)) {
        totals.iter_mut().zip(a.iter().zip(b)).for_each(|(total, (a, b))| *total += (a - b) * (a - b));
    }
    totals.iter().sum::<f32>().sqrt()
}
