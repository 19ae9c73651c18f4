//! Spreading a layout out until its groups can be seen into.
//!
//! Smoothing shrinks each community to a speck. As in a cartogram, the items then flow down the slope of their
//! density on a grid, until each has about as much room as any other. Empty space is filled with ballast that
//! flows along, so the gaps between groups narrow but stay.

use rayon::prelude::*;

use crate::parallel::{RUN, tabulate};
use crate::{Monitor, Result};

/// The width over the height, as on a screen.
const ASPECT: f32 = 2.2;
/// The share of each side that the items start out on.
const COVERED: f32 = 0.9;
/// The weight of all the ballast over that of all the items.
const BALLAST: f32 = 2.0;
/// The radii in cells that density is blurred over: whole groups move first, and single items last.
const RADII: [usize; 3] = [8, 4, 2];
const ROUNDS: usize = 25;
/// Times the square of the radius. A longer step would overshoot.
const STEP: f32 = 0.15;

/// A value for each cell, row after row.
struct Grid {
    width: usize,
    height: usize,
    values: Vec<f32>,
}

/// Moves the positions, which are pairs. Counts are whole numbers, so no order of summing shows.
pub(crate) fn spread_out(positions: &mut [f32], monitor: &Monitor) -> Result<()> {
    let items = positions.as_chunks_mut::<2>().0;
    let height = (2 * items.len().isqrt()).clamp(48, 176);
    let width = (height as f32 * ASPECT) as usize;
    for (axis, side) in [width as f32, height as f32].into_iter().enumerate() {
        let (low, high) = items
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at[axis]), high.max(at[axis])));
        let scale = if high > low { COVERED * side / (high - low) } else { 0.0 };
        items.iter_mut().for_each(|at| at[axis] = side / 2.0 + (at[axis] - (low + high) / 2.0) * scale);
    }
    let cells = width * height;
    let mut ballast = tabulate(cells, |cell| [(cell % width) as f32 + 0.5, (cell / width) as f32 + 0.5]);
    let item_weight = cells as f32 / items.len() as f32;

    monitor.begin("spreading the picture", RADII.len() * ROUNDS)?;
    for radius in RADII.into_iter().flat_map(|radius| [radius; ROUNDS]) {
        let mut grid = Grid { width, height, values: Vec::new() };
        let (own, filling) = rayon::join(|| grid.counts(items), || grid.counts(&ballast));
        grid.values = tabulate(cells, |cell| item_weight * own[cell] as f32 + BALLAST * filling[cell] as f32);
        grid = (0..4).fold(grid, |grid, _| grid.blurred_and_turned(radius));
        grid.values.iter_mut().for_each(|density| *density = libm::logf(*density + 0.1));
        let (slopes, step) = (grid.slopes(), STEP * (radius * radius) as f32);
        items.par_iter_mut().chain(&mut ballast).with_min_len(RUN).for_each(|at| {
            let slope = grid.between_cells(&slopes, *at);
            at[0] = (at[0] - step * slope[0]).clamp(0.0, width as f32);
            at[1] = (at[1] - step * slope[1]).clamp(0.0, height as f32);
        });
        monitor.advance(1)?;
    }
    Ok(())
}

impl Grid {
    /// The nearest cell that exists.
    fn cell(&self, x: usize, y: usize) -> usize {
        y.min(self.height - 1) * self.width + x.min(self.width - 1)
    }

    fn counts(&self, points: &[[f32; 2]]) -> Vec<u32> {
        let mut counts = vec![0; self.width * self.height];
        points.iter().for_each(|&[x, y]| counts[self.cell(x as usize, y as usize)] += 1);
        counts
    }

    /// Averages along the rows, which then become the columns.
    fn blurred_and_turned(self, radius: usize) -> Self {
        let mut values = vec![0.0; self.values.len()];
        for (y, row) in self.values.chunks(self.width).enumerate() {
            let mut sums = vec![0.0; self.width + 1];
            row.iter().enumerate().for_each(|(x, &value)| sums[x + 1] = sums[x] + f64::from(value));
            for x in 0..self.width {
                let (first, end) = (x.saturating_sub(radius), self.width.min(x + radius + 1));
                values[x * self.height + y] = ((sums[end] - sums[first]) / (end - first) as f64) as f32;
            }
        }
        Self { width: self.height, height: self.width, values }
    }

    fn slopes(&self) -> Vec<[f32; 2]> {
        let value = |x, y| self.values[self.cell(x, y)];
        tabulate(self.values.len(), |cell| {
            let (x, y) = (cell % self.width, cell / self.width);
            let across = value(x + 1, y) - value(x.saturating_sub(1), y);
            [across / 2.0, (value(x, y + 1) - value(x, y.saturating_sub(1))) / 2.0]
        })
    }

    /// Interpolates between the centres of the four nearest cells.
    fn between_cells(&self, slopes: &[[f32; 2]], at: [f32; 2]) -> [f32; 2] {
        let [x, y] = at.map(|coordinate| (coordinate - 0.5).max(0.0));
        let (column, row) = (x as usize, y as usize);
        let blend =
            |a: [f32; 2], b: [f32; 2], share: f32| [0, 1].map(|axis| a[axis] + share * (b[axis] - a[axis]));
        let along = |row| {
            blend(slopes[self.cell(column, row)], slopes[self.cell(column + 1, row)], x - column as f32)
        };
        blend(along(row), along(row + 1), y - row as f32)
    }
}
