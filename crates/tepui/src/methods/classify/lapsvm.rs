//! The Laplacian support vector machine (Belkin et al. 2006), each class against the rest.
//!
//! Newton's method repeats `alpha = (gamma I + E K + L K)^-1 E y`, where E marks the labelled items inside
//! the margin. Only E changes, so the large system is factored once. With `G = K (gamma I + L K)^-1`, each
//! step is `f = G[:, E] (I + G[E, E])^-1 y`, a system of the size of the labels.

use faer::Mat;
use faer::linalg::solvers::Solve;

use super::harmonic::{BASELINE_SHIFT, MutualGraph};
use super::table::{ClassTable, sum_to_one};
use crate::data::ClassCounts;
use crate::error::require;
use crate::graph::Space;
use crate::{Monitor, Result};

/// The kernel matrix is dense, and factoring it cannot be interrupted.
const MAX_ITEMS: usize = 4000;
const RIDGE: f64 = 1e-5;
const MAX_STEPS: usize = 50;

pub(crate) fn check_lapsvm_size(n_items: usize) -> Result<()> {
    require!(
        n_items <= MAX_ITEMS,
        "method",
        "\"lapsvm\" is dense and takes at most {MAX_ITEMS} distinct rows, but there are {n_items}; use \"auto\""
    );
    Ok(())
}

pub(crate) fn lapsvm(
    space: &Space,
    mutual: &MutualGraph,
    counts: &ClassCounts,
    monitor: &Monitor,
) -> Result<ClassTable> {
    let (n, graph, labelled) = (space.len(), &mutual.graph, counts.majorities());
    monitor.begin("fitting margins", counts.classes.len())?;
    let (mut kernel, mut system) = (Mat::<f64>::zeros(n, n), Mat::<f64>::zeros(n, n));
    let roots: Vec<f64> = (0..n).map(|item| graph.degree(item).sqrt()).collect();
    for column in 0..n {
        let values =
            crate::parallel::tabulate(n, |row| mutual.kernel(space.distance(row as u32, column as u32)));
        for row in 0..n {
            let pull = |&(other, weight): &(u32, f64)| {
                weight / (roots[row] * roots[other as usize]) * values[other as usize]
            };
            kernel[(row, column)] = values[row];
            system[(row, column)] =
                (1.0 + BASELINE_SHIFT) * values[row] - graph.of(row).iter().map(pull).sum::<f64>();
        }
        system[(column, column)] += RIDGE;
        monitor.check()?;
    }
    let picks = Mat::from_fn(n, labelled.len(), |row, column| f64::from(labelled[column].0 as usize == row));
    let influence = &kernel * system.partial_piv_lu().solve(picks);

    let mut margins = Vec::new();
    for class in 0..counts.classes.len() as u32 {
        let sign = |label: usize| if labelled[label].1 == class { 1.0 } else { -1.0 };
        let (mut inside, mut values): (Vec<usize>, _) = ((0..labelled.len()).collect(), vec![0.0; n]);
        for _ in 0..MAX_STEPS {
            let cell = |a: usize, b: usize| {
                f64::from(a == b) + influence[(labelled[inside[a]].0 as usize, inside[b])]
            };
            let signs = Mat::from_fn(inside.len(), 1, |at, _| sign(inside[at]));
            let weights = Mat::from_fn(inside.len(), inside.len(), cell).partial_piv_lu().solve(signs);
            values.fill(0.0);
            for (at, &label) in inside.iter().enumerate() {
                values
                    .iter_mut()
                    .zip(influence.col(label).iter())
                    .for_each(|(value, g)| *value += g * weights[(at, 0)]);
            }
            let now: Vec<usize> =
                (0..labelled.len()).filter(|&at| sign(at) * values[labelled[at].0 as usize] < 1.0).collect();
            monitor.check()?;
            if now.is_empty() || std::mem::replace(&mut inside, now) == inside {
                break;
            }
        }
        margins.push(values);
        monitor.advance(1)?;
    }
    let mut table = ClassTable::zeros(n, margins.len())?;
    table.update(|item, row| {
        let (low, high) = margins
            .iter()
            .map(|values| values[item])
            .fold((f64::MAX, f64::MIN), |range, value| (range.0.min(value), range.1.max(value)));
        // A softmax, sharpened where margins are too close for f32 to tell apart. With none, the item is unknown.
        let sharpness = (1e-3 / (high - low)).clamp(2.0, 1e300);
        if low != 0.0 || high != 0.0 {
            row.iter_mut()
                .zip(&margins)
                .for_each(|(share, values)| *share = libm::exp(sharpness * (values[item] - high)) as f32);
            sum_to_one(row);
        }
    });
    table.pin(counts);
    Ok(table)
}
