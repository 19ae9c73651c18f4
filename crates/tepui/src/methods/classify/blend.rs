//! The default classifier, which blends what each simpler method is good at.
//!
//! 1. The labels diffuse over the neighbour graph, which is robust where classes overlap.
//! 2. The result is sharpened, joined by the nearest labelled item, balanced, and smoothed once more.
//! 3. The spanning tree votes where it sets a class clearly apart, which follows thin shapes.

use super::purity::Purity;
use super::smoother::{Float, Smoother, Steps};
use super::table::{ClassTable, doubt, sum_to_one};
use crate::data::{ClassCounts, NONE};
use crate::graph::{Affinity, NeighbourLists, Space, SpanningTree};
use crate::parallel::tabulate;
use crate::{Monitor, Result};

pub(crate) const BLEND_NEIGHBOURS: usize = 10;
/// The shift and the steps of the wide first diffusion, and of the short second one.
pub(super) const WIDE: (f64, Steps) = (0.02, Steps::Exactly(24));
const SHORT: (f64, Steps) = (0.15, Steps::Exactly(6));
/// An arc that its other end does not return mostly points at a hub or across a border.
const ONE_WAY: f64 = 0.1;
const NEAREST_VOTE: f32 = 0.3;
const TREE_VOTE: f64 = 3.0;
/// A border with less than this mass behind it may be a wrong label's, and its vote counts for less.
const FULL_RIVAL: f64 = 15.0;
/// A class is dropped where it has this share of what the nearest label should give there, which falls by
/// at most about `PER_HOP` with each edge. A class then costs only its own region, however many there are.
const NEGLIGIBLE: f32 = 1e-3;
const PER_HOP: f32 = 0.2;
const LANES: usize = 16;

pub(super) fn graph(space: &Space, lists: &NeighbourLists) -> Affinity {
    Affinity::tapered(space, lists, (BLEND_NEIGHBOURS, ONE_WAY), 3.0)
}

pub(crate) fn blend(
    space: &Space,
    lists: &NeighbourLists,
    tree: &SpanningTree,
    counts: &ClassCounts,
    monitor: &Monitor,
) -> Result<ClassTable> {
    let (n, width) = (space.len(), counts.classes.len());
    let mut table = ClassTable::zeros(n, width)?;
    monitor.begin("nearest labels", n)?;
    let labelled = counts.majorities();
    let nearest = space.nearest_among(&labelled.iter().map(|entry| entry.0).collect::<Vec<_>>(), monitor)?;
    monitor.begin("weighing neighbours", 1)?;
    let ((graph, hops), purity) = rayon::join(
        || {
            let graph = graph(space, lists);
            let hops = graph.hops_from(counts);
            (graph, hops)
        },
        || Purity::new(tree, counts, space.masses()),
    );
    let mut smoother = Smoother::<f32>::new(&graph, |_| false);
    monitor.begin("diffusing labels", 2 * width)?;

    let mut class_of = vec![NONE; n];
    labelled.iter().for_each(|&(item, class)| class_of[item as usize] = class);
    for &(item, class, mass) in &counts.entries {
        let source = mass / counts.totals[class as usize] / smoother.degrees[item as usize].max(1e-6);
        table.values[item as usize * width + class as usize] = source as f32;
    }
    let weakest = 1.0 / counts.totals.iter().copied().fold(1.0, f64::max) as f32;
    let floors: Vec<f32> = std::iter::successors(Some(NEGLIGIBLE * weakest), |floor| Some(floor * PER_HOP))
        .take_while(|&floor| floor > f32::TINY)
        .collect();
    smoother.floors = tabulate(n, |item| floors.get(hops[item] as usize).copied().unwrap_or(f32::TINY));
    smooth(&mut table, &smoother, WIDE, monitor)?;
    table.pin(counts);
    table.update(|item, row| {
        sum_to_one(row);
        // Squares below the range of f32 would be slow, and add nothing.
        row.iter_mut().for_each(|share| *share = if *share > 1e-15 { *share * *share } else { 0.0 });
        if row.iter().all(|&share| share == 0.0) && nearest[item] != NONE {
            row.fill(1.0);
        }
        sum_to_one(row);
        if let Some(&class) = class_of.get(nearest[item] as usize) {
            row[class as usize] += NEAREST_VOTE;
        }
    });
    let sizes = table.column_sums(|item| smoother.degrees[item].max(1e-6) * space.masses()[item]);
    let least = sizes.iter().copied().filter(|&size| size > 0.0).fold(f64::INFINITY, f64::min);
    let balance: Vec<f32> = sizes.iter().map(|size| (least / size).min(1.0).sqrt() as f32).collect();
    let floor = NEGLIGIBLE * balance.iter().copied().fold(1.0, f32::min);
    let balanced = |(share, balance): (&mut f32, &f32)| {
        *share = if *share > NEGLIGIBLE { *share * balance } else { 0.0 }
    };
    table.update(|_, row| row.iter_mut().zip(&balance).for_each(balanced));
    smoother.floors.fill(floor.max(f32::TINY));
    smooth(&mut table, &smoother, SHORT, monitor)?;

    table.update(|item, row| {
        sum_to_one(row);
        if let Some(group) = purity.groups.get(purity.group_of[item] as usize) {
            let rival =
                if group.ends_at.is_finite() { (group.rival_mass / FULL_RIVAL).clamp(0.0, 1.0) } else { 1.0 };
            row[group.class as usize] += (TREE_VOTE * purity.margin(item) * rival) as f32;
            sum_to_one(row);
        }
        if hops[item] == NONE {
            doubt(row, 0.01);
        }
    });
    table.pin(counts);
    Ok(table)
}

/// Smooths each column of the table in place, sixteen at a time.
fn smooth(
    table: &mut ClassTable,
    smoother: &Smoother<f32>,
    (shift, steps): (f64, Steps),
    monitor: &Monitor,
) -> Result<()> {
    for first in (0..table.width).step_by(LANES) {
        let count = LANES.min(table.width - first);
        let sources = tabulate(table.len(), |item| {
            let mut lanes = [0.0; LANES];
            lanes[..count].copy_from_slice(&table.row(item)[first..first + count]);
            lanes
        });
        let solution = smoother.solve(&sources, shift, steps, monitor)?;
        table.update(|item, row| row[first..first + count].copy_from_slice(&solution[item][..count]));
        monitor.advance(count)?;
    }
    Ok(())
}
