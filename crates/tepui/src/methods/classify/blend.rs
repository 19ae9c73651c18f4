//! The graph's part in the default classifier, which blends what each simpler method is good at.
//!
//! 1. The labels diffuse over the neighbour graph, which is robust where classes overlap.
//! 2. The result is sharpened, joined by the nearest labelled item, balanced, and smoothed once more.
//! 3. The spanning tree votes where it sets a class clearly apart, which follows thin shapes.

use std::sync::Arc;

use super::purity::Purity;
use super::table::{ClassTable, doubt, sum_to_one};
use crate::data::{ClassCounts, NONE};
use crate::graph::{
    Affinity, CoreDistance, DensityGraph, Float, Level, NeighbourLists, PLAIN_NEIGHBOURS, SHORT, Smoother,
    Space, SpanningTree, Steps, WIDE,
};
use crate::parallel::{indices_where, tabulate};
use crate::{Monitor, Result};

pub(crate) const BLEND_NEIGHBOURS: usize = PLAIN_NEIGHBOURS;
/// The tree is asked about thin shapes, which a larger value would blur.
pub(super) const BLEND_MIN_SAMPLES: usize = 2;
const NEAREST_VOTE: f32 = 0.3;
const TREE_VOTE: f64 = 3.0;
/// The tree's vote counts in full only if the subtree of another class that a pure subtree meets has this mass. A
/// smaller one may come from a wrong label.
const FULL_RIVAL: f64 = 15.0;
/// Diffused values are set to 0 below `NEGLIGIBLE * PER_HOP^h` times the weakest source, at `h` edges from the nearest
/// label. That label's own value falls no faster. A class then costs only its own region, however many there are.
const NEGLIGIBLE: f32 = 1e-3;
const PER_HOP: f32 = 0.2;
const LANES: usize = 16;
/// A row beside a label is hardly likelier to be of a labelled class than its neighbours are, so cover is averaged.
const COVER_STEPS: usize = 2;

/// The graph, the tree and the searches that [`blend`] needs. They serve any subset of the labels too, as
/// cross-validation asks.
pub(super) struct Blender {
    pub space: Space,
    pub graph: Arc<Affinity>,
    tree: Arc<SpanningTree>,
    lists: Arc<NeighbourLists>,
    /// For each item, the nearest of all the labelled ones.
    nearest: Vec<u32>,
}

pub(super) struct Blend {
    pub table: ClassTable,
    /// For each item, how well the labels reach it: the logarithm of the most that the first diffusion brought of any
    /// class, smoothed over its neighbours.
    pub cover: Vec<f32>,
}

impl Blender {
    pub fn of_graph(graph: &DensityGraph, counts: &ClassCounts, monitor: &Monitor) -> Result<Self> {
        let tree = graph.level(BLEND_MIN_SAMPLES.min(graph.params().max_min_samples), monitor)?.tree;
        let (space, lists) = (graph.space()?.clone(), graph.lists(BLEND_NEIGHBOURS, monitor)?);
        Self { space, graph: graph.mutual_affinity(monitor)?, tree, lists, nearest: Vec::new() }
            .with(counts, monitor)
    }

    pub fn of_space(space: Space, counts: &ClassCounts, monitor: &Monitor) -> Result<Self> {
        let lists = Arc::new(space.neighbour_lists(BLEND_NEIGHBOURS, monitor)?);
        let tree = Level::search(&space, &lists, BLEND_MIN_SAMPLES, CoreDistance::Knn, monitor)?.tree;
        let graph = Affinity::mutual(&space, &lists).into();
        Self { space, graph, tree, lists, nearest: Vec::new() }.with(counts, monitor)
    }

    fn with(self, counts: &ClassCounts, monitor: &Monitor) -> Result<Self> {
        Ok(Self {
            nearest: self.nearest_labelled(&counts.majority_of_each(self.space.len()), monitor)?,
            ..self
        })
    }

    /// For each item, the nearest labelled item, or `NONE`. Only items that have none in their neighbour list or from
    /// an earlier call are searched for.
    fn nearest_labelled(&self, class_of: &[u32], monitor: &Monitor) -> Result<Vec<u32>> {
        let is_labelled = |item: &u32| class_of.get(*item as usize).is_some_and(|&class| class != NONE);
        let mut nearest = tabulate(class_of.len(), |item| {
            let own = [item as u32];
            let neighbours = self.lists.of(item).iter().take(BLEND_NEIGHBOURS);
            own.iter()
                .chain(self.nearest.get(item))
                .chain(neighbours)
                .copied()
                .find(is_labelled)
                .unwrap_or(NONE)
        });
        let open = indices_where(nearest.len(), |item| nearest[item] == NONE);
        if !open.is_empty() {
            monitor.begin("nearest labels", open.len())?;
            let labelled = indices_where(class_of.len(), |item| class_of[item] != NONE);
            let found = self.space.nearest_to(&open, &labelled, monitor)?;
            open.iter().zip(found).for_each(|(&item, found)| nearest[item as usize] = found);
        }
        Ok(nearest)
    }
}

pub(super) fn blend(blender: &Blender, counts: &ClassCounts, monitor: &Monitor) -> Result<Blend> {
    let Blender { space, graph, tree, .. } = blender;
    let (n, width) = (space.len(), counts.classes.len());
    let mut table = ClassTable::zeros(n, width)?;
    let class_of = counts.majority_of_each(n);
    if !class_of.contains(&NONE) {
        table.pin(counts);
        return Ok(Blend { table, cover: vec![0.0; n] });
    }
    let nearest = blender.nearest_labelled(&class_of, &monitor.quiet())?;
    let (hops, purity) =
        rayon::join(|| graph.hops_from(counts), || Purity::new(tree, counts, space.masses()));
    let mut smoother = Smoother::<f32>::new(graph);
    monitor.begin("diffusing labels", 2 * width)?;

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
    let cover = cover(&table, graph, &hops);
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
    Ok(Blend { table, cover })
}

/// See [`Blend::cover`]. Beyond the reach of the diffusion, it goes on falling with the edges to the nearest label.
fn cover(diffused: &ClassTable, graph: &Affinity, hops: &[u32]) -> Vec<f32> {
    let own = tabulate(hops.len(), |item| match diffused.row(item).iter().copied().fold(0.0, f32::max) {
        0.0 => libm::logf(PER_HOP) * hops[item].min(1000) as f32 + libm::logf(NEGLIGIBLE * NEGLIGIBLE),
        most => libm::logf(most),
    });
    (0..COVER_STEPS).fold(own, |cover, _| {
        tabulate(cover.len(), |item| {
            let sum: f64 = graph.of(item).iter().map(|arc| arc.1 * cover[arc.0 as usize] as f64).sum();
            let degree = graph.degree(item);
            if degree > 0.0 { (sum / degree) as f32 } else { cover[item] }
        })
    })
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
