//! Rounded columns. A rounded value stands for a cell of a grid, and neighbouring cells touch.

use std::collections::HashMap;

use rayon::prelude::*;

use super::density_graph::DensityGraph;
use crate::data::Points;
use crate::parallel::{indices_where, spread};

/// The most values that are read to find the steps.
const SAMPLED_VALUES: usize = 1 << 16;
/// Gaps within this share of each other are equal, which allows for scaling in single precision.
const TOLERANCE: f64 = 1e-3;
/// Whole numbers that skip others, such as 0, 100 and 200, are far apart unless there are more of them than this.
const FEW_LEVELS: usize = 5;
/// Values are far apart, too, if a step is longer than so many deviations of all other columns together.
const WIDEST_STEP: f64 = 3.0;

/// The coordinates of the items, under a metric that adds up differences column by column.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Coordinates<'a> {
    pub values: &'a [f64],
    pub dim: usize,
}

/// The rounded columns of some items.
#[derive(Debug, Clone)]
pub(crate) struct Grid {
    /// For each column, its step; 0 if it is not rounded.
    pub steps: Vec<f64>,
    /// Whether every column with more than two values is rounded, so that different rows may have become equal.
    pub is_complete: bool,
}

impl<'a> Coordinates<'a> {
    pub fn len(self) -> usize {
        self.values.len() / self.dim
    }

    pub fn of(self, item: usize) -> &'a [f64] {
        &self.values[item * self.dim..][..self.dim]
    }
}

impl DensityGraph {
    /// The pairs of items in neighbouring cells, among those that are dense enough for it to matter. `cores` are the
    /// core distances, and `piles` the items that reach `min_samples` alone.
    pub(crate) fn touching_cells(&self, cores: &[f64], piles: &[u32]) -> Vec<(u32, u32)> {
        match (self.source().coordinates(self), self.grid()) {
            (Some(items), Some(grid)) if grid.is_complete => {
                let step = grid.widest_step();
                grid.touching(items, &indices_where(items.len(), |item| cores[item] < step))
            }
            (Some(items), Some(grid)) => grid.touching(items, piles),
            _ => self.touching_by_distance(cores).unwrap_or_default(),
        }
    }

    /// A matrix of distances shows a grid by its step: the least distance above 0, if a quarter of the distinct rows have it.
    fn touching_by_distance(&self, cores: &[f64]) -> Option<Vec<(u32, u32)>> {
        let space = self.space().ok().filter(|space| matches!(*space.points, Points::Matrix(_)))?;
        let items = 0..self.n_items() as u32;
        let is_first = |&item: &u32| (0..item).all(|earlier| space.distance(item, earlier) > 0.0);
        let cells = Vec::from_iter(items.filter(is_first));
        let gap = |&cell: &u32| {
            cells
                .iter()
                .filter(|&&other| other != cell)
                .map(|&other| space.distance(cell, other))
                .fold(f64::INFINITY, f64::min)
        };
        let mut gaps: Vec<f64> = cells.par_iter().map(gap).collect();
        gaps.sort_unstable_by(f64::total_cmp);
        let is_step = |distance: f64| distance - gaps[0] <= TOLERANCE * gaps[0];
        if cells.len() <= FEW_LEVELS || !is_step(gaps[gaps.len() / 4]) {
            return None;
        }
        let dense = Vec::from_iter(cells.iter().copied().filter(|&cell| cores[cell as usize] < gaps[0]));
        let pairs = dense
            .iter()
            .enumerate()
            .flat_map(|(place, &cell)| dense[..place].iter().map(move |&other| (other, cell)));
        Some(pairs.filter(|&(a, b)| is_step(space.distance(a, b))).collect())
    }
}

impl Grid {
    /// `None` if no column is rounded.
    pub fn find(items: Coordinates) -> Option<Self> {
        let column = |column: usize| {
            let sample = spread(items.len(), SAMPLED_VALUES / items.dim);
            let mut values: Vec<f64> = sample.map(|item| items.of(item)[column]).collect();
            values.sort_unstable_by(f64::total_cmp);
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            let variance =
                values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64;
            values.dedup();
            (step_of(&values), variance, values.len())
        };
        let columns: Vec<_> = (0..items.dim).map(column).collect();
        let is_fine = |&(step, _, levels): &(f64, f64, usize)| step == 0.0 && levels > 2;
        let is_complete = !columns.iter().any(is_fine);
        let step = |(at, &(step, ..)): (usize, &(f64, f64, usize))| {
            let others = columns.iter().enumerate().filter(|other| other.0 != at).map(|(_, other)| other.1);
            if is_complete || step <= WIDEST_STEP * others.sum::<f64>().sqrt() { step } else { 0.0 }
        };
        let steps: Vec<f64> = columns.iter().enumerate().map(step).collect();
        steps.iter().any(|&step| step > 0.0).then_some(Self { steps, is_complete })
    }

    pub fn widest_step(&self) -> f64 {
        self.steps.iter().copied().fold(0.0, f64::max)
    }

    /// The pairs among the given items that differ by one step in one column.
    pub fn touching(&self, items: Coordinates, among: &[u32]) -> Vec<(u32, u32)> {
        let Some(&first) = among.first() else { return Vec::new() };
        let cell = |item: u32| -> Vec<i64> {
            let columns = items.of(item as usize).iter().zip(items.of(first as usize)).zip(&self.steps);
            let index = |((&value, &origin), &step): ((&f64, &f64), &f64)| {
                if step > 0.0 {
                    ((value - origin) / step).round() as i64
                } else {
                    (value + 0.0).to_bits() as i64
                }
            };
            columns.map(index).collect()
        };
        let item_of_cell: HashMap<Vec<i64>, u32> = among.iter().map(|&item| (cell(item), item)).collect();
        let mut pairs = Vec::new();
        for &item in among {
            let mut next = cell(item);
            for column in (0..items.dim).filter(|&column| self.steps[column] > 0.0) {
                next[column] = next[column].wrapping_add(1);
                pairs.extend(item_of_cell.get(&next).map(|&other| (item, other)));
                next[column] = next[column].wrapping_sub(1);
            }
        }
        pairs
    }
}

/// The gap that at least two, and at least half, of the gaps between ascending values have; otherwise 0. Two values
/// show no grid, so a column of yes and no is never rounded.
fn step_of(levels: &[f64]) -> f64 {
    let mut gaps: Vec<f64> = levels.windows(2).map(|pair| pair[1] - pair[0]).collect();
    if gaps.len() < 2 {
        return 0.0;
    }
    let middle = (gaps.len() - 1) / 2;
    let step = *gaps.select_nth_unstable_by(middle, f64::total_cmp).1;
    let equal = gaps.iter().filter(|&&gap| (gap - step).abs() <= TOLERANCE * step).count();
    let skips = levels.len() <= FEW_LEVELS && step > 1.0 && levels.iter().all(|level| level.fract() == 0.0);
    if equal >= 2 && 2 * equal >= gaps.len() && !skips { step } else { 0.0 }
}
