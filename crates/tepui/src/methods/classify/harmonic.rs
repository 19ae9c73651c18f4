//! Diffusion, and the two sparse baselines of the first paper: GFHF and RMGT.
//!
//! Each is written with a symmetric Laplacian, and solved here in the equivalent random-walk form, which
//! stays accurate for items whose weights are all tiny.

use super::table::{ClassTable, doubt, sum_to_one};
use crate::data::{ClassCounts, NONE};
use crate::graph::{Affinity, NeighbourLists, Space};
use crate::graph::{Smoother, Steps};
use crate::parallel::tabulate;
use crate::{Monitor, Result};

pub(crate) const BASELINE_NEIGHBOURS: usize = 15;
/// The authors add this to both Laplacians.
pub(super) const BASELINE_SHIFT: f64 = 0.01;
const DIFFUSION_SHIFT: f64 = 0.02;
const LANES: usize = 8;

/// Gaussian weights on the mutual 15-nearest graph, with each isolated item joined to its nearest.
#[cfg_attr(not(feature = "linalg"), allow(dead_code))]
pub(crate) struct MutualGraph {
    pub(super) graph: Affinity,
    /// A third of the mean distance to the 15th neighbour.
    sigma: f64,
}

impl MutualGraph {
    pub fn new(space: &Space, lists: &NeighbourLists) -> Self {
        let list = |item: usize| &lists.of(item)[..BASELINE_NEIGHBOURS.min(lists.of(item).len())];
        let radii = tabulate(space.len(), |item| {
            list(item).last().map_or(0.0, |&last| space.distance(item as u32, last))
        });
        let sigma = radii.iter().filter(|radius| radius.is_finite()).sum::<f64>() / space.len() as f64 / 3.0;
        let graph = Affinity::new(lists, space.len(), (BASELINE_NEIGHBOURS, 1.0), |item, weights| {
            let kernel = |other: u32| gaussian(space.distance(item as u32, other), sigma).max(1e-100);
            for (weight, &other) in weights.iter_mut().zip(list(item)) {
                *weight =
                    if list(other as usize).contains(&(item as u32)) { kernel(other) / 2.0 } else { 0.0 };
            }
            if !weights.is_empty() && weights.iter().all(|&weight| weight == 0.0) {
                weights[0] = kernel(list(item)[0]);
            }
        });
        Self { graph, sigma }
    }

    #[cfg(feature = "linalg")]
    pub(super) fn kernel(&self, distance: f64) -> f64 {
        gaussian(distance, self.sigma)
    }
}

fn gaussian(distance: f64, sigma: f64) -> f64 {
    if distance == 0.0 { 1.0 } else { libm::exp(-(distance / sigma).powi(2) / 2.0) }
}

/// Solves for each class with `source(item, class, mass)` at its labelled items. `score(class, solution)`
/// turns a solution into scores in place, and each item's scores become its distribution.
fn solve_classes(
    smoother: &Smoother<f64>,
    counts: &ClassCounts,
    shift: f64,
    monitor: &Monitor,
    source: impl Fn(usize, usize, f64) -> f64,
    score: impl Fn(usize, &mut [f64]),
) -> Result<ClassTable> {
    let (n, width) = (smoother.degrees.len(), counts.classes.len());
    let mut table = ClassTable::zeros(n, width)?;
    // Scores far from a label are too small for f32, so each row is kept relative to its largest so far.
    let mut largest = vec![0.0; n];
    monitor.begin("diffusing labels", width)?;
    for first in (0..width).step_by(LANES) {
        let (classes, mut sources) = (first..width.min(first + LANES), vec![[0.0; LANES]; n]);
        for &(item, class, mass) in
            counts.entries.iter().filter(|entry| classes.contains(&(entry.1 as usize)))
        {
            sources[item as usize][class as usize - first] = source(item as usize, class as usize, mass);
        }
        let solution = smoother.solve(&sources, shift, Steps::UntilSettled, monitor)?;
        let scores: Vec<Vec<f64>> = classes
            .clone()
            .map(|class| {
                let mut column = tabulate(n, |item| solution[item][class - first]);
                score(class, &mut column);
                column
            })
            .collect();
        let raised =
            tabulate(n, |item| scores.iter().map(|column| column[item].abs()).fold(largest[item], f64::max));
        table.update(|item, row| {
            let scale = if raised[item] > 0.0 { 1.0 / raised[item] } else { 0.0 };
            row[..first].iter_mut().for_each(|value| *value *= (largest[item] * scale) as f32);
            row[first..]
                .iter_mut()
                .zip(&scores)
                .for_each(|(value, column)| *value = (column[item] * scale) as f32);
        });
        largest = raised;
        monitor.advance(classes.len())?;
    }
    table.update(|_, row| {
        // RMGT's scores can be negative.
        let floor = row.iter().copied().fold(0.0, f32::min);
        row.iter_mut().for_each(|value| *value -= floor);
        sum_to_one(row);
    });
    table.pin(counts);
    Ok(table)
}

/// The labelled mass of each item.
fn labelled_mass(counts: &ClassCounts, n_items: usize) -> Vec<f64> {
    let mut labelled = vec![0.0; n_items];
    counts.entries.iter().for_each(|entry| labelled[entry.0 as usize] += entry.2);
    labelled
}

/// Solves `(1.02 I - D^-1/2 W D^-1/2) F = Y / N_c`.
pub(crate) fn diffusion(graph: &Affinity, counts: &ClassCounts, monitor: &Monitor) -> Result<ClassTable> {
    let smoother = Smoother::new(graph);
    let source =
        |item: usize, class: usize, mass: f64| mass / counts.totals[class] / smoother.degrees[item].sqrt();
    solve_classes(&smoother, counts, DIFFUSION_SHIFT, monitor, source, |_, _| {})
}

/// Gaussian fields and harmonic functions (Zhu et al. 2003), with class mass normalisation.
pub(crate) fn gfhf(mutual: &MutualGraph, counts: &ClassCounts, monitor: &Monitor) -> Result<ClassTable> {
    let labelled = labelled_mass(counts, mutual.graph.len());
    let smoother = Smoother::along(&mutual.graph, |item, _| labelled[item] == 0.0);
    let roots: Vec<f64> = smoother.degrees.iter().map(|degree| degree.sqrt()).collect();
    let source = |item: usize, _, mass: f64| (1.0 + BASELINE_SHIFT) * mass / labelled[item] / roots[item];
    solve_classes(&smoother, counts, BASELINE_SHIFT, monitor, source, |class, column| {
        (0..column.len())
            .for_each(|item| column[item] *= if labelled[item] > 0.0 { 0.0 } else { roots[item] });
        let scale = counts.totals[class] / counts.total() / column.iter().sum::<f64>().max(1e-300);
        column.iter_mut().for_each(|value| *value *= scale);
    })
}

/// Robust multi-class graph transduction (Liu and Chang 2009), which holds the classes to equal sizes.
pub(crate) fn rmgt(mutual: &MutualGraph, counts: &ClassCounts, monitor: &Monitor) -> Result<ClassTable> {
    let (n, labelled) = (mutual.graph.len(), labelled_mass(counts, mutual.graph.len()));
    let smoother = Smoother::along(&mutual.graph, |item, _| labelled[item] == 0.0);
    let ones = tabulate(n, |item| [if labelled[item] > 0.0 { 0.0 } else { 1.0 / smoother.degrees[item] }]);
    let slack = smoother.solve(&ones, BASELINE_SHIFT, Steps::UntilSettled, monitor)?;
    let total_slack = slack.as_flattened().iter().sum::<f64>().max(1e-300);
    let source = |item: usize, _, mass: f64| (1.0 + BASELINE_SHIFT) * mass / labelled[item];
    let mut table = solve_classes(&smoother, counts, BASELINE_SHIFT, monitor, source, |_, column| {
        let shortfall = n as f64 / counts.classes.len() as f64 - column.iter().sum::<f64>();
        column.iter_mut().zip(&slack).for_each(|(value, [slack])| *value += slack / total_slack * shortfall);
    })?;
    // The balancing gives a class even to items that no label reaches, but it is no evidence.
    let hops = mutual.graph.hops_from(counts);
    table.update(|item, row| {
        if hops[item] == NONE {
            doubt(row, 0.01)
        }
    });
    Ok(table)
}
