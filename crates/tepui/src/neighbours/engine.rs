//! Choosing how to search, from the data.
//!
//! Costs are counted, in rough processor cycles per query, and never timed.

use std::sync::Arc;

use super::kd::KdTree;
use super::search::item_of_column;
use super::tiles::{self, DirectSieve, DotSieve, Precision, Sieve, Tiered};
use super::{Collector, Nearest, Queries};
use crate::data::{Norm, Points};
use crate::parallel::spread;
use crate::{Monitor, Result};

/// What the tile engine spends on a row besides comparing it with the others.
const TILE_OVERHEAD: f64 = 12_000.0;
/// With fewer items than this, no choice of engine can win back the cost of a probe.
const TOO_FEW_TO_PROBE: usize = 1024;
const PROBES: usize = 16;

/// Overrides the choice of engine where the data allows, for tests and benchmarks. No choice changes a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum EngineChoice {
    /// Whatever is expected to be fastest.
    #[default]
    Auto,
    /// The kd-tree.
    KdTree,
    /// Tiles with the int8 filter.
    Int8,
    /// Tiles with the f32 filter.
    F32,
    /// Tiles in f64.
    Direct,
}

#[derive(Debug)]
pub(crate) enum Engine {
    Kd(KdTree),
    Tiles(Box<dyn Sieve>),
    /// A sparse distance graph lists its own neighbours. Holds the item of each matrix column.
    Graph(Vec<u32>),
}

impl Engine {
    pub(super) fn choose(
        points: &Arc<Points<'static>>,
        tree: Option<KdTree>,
        k: usize,
        choice: EngineChoice,
        monitor: &Monitor,
    ) -> Result<Self> {
        let dot_dim = match &**points {
            Points::Graph(_) => return Ok(Self::Graph(item_of_column(points))),
            Points::Vectors(vectors) if vectors.norm == Norm::Squares => Some(vectors.dim),
            _ => None,
        };
        let precisions: Vec<Precision> = [Precision::Int8, Precision::F32]
            .into_iter()
            .filter(|precision| dot_dim.is_some_and(|dim| precision.holds(dim)))
            .collect();
        let sieve = |precision: Option<&Precision>| -> Box<dyn Sieve> {
            match precision {
                Some(&precision) => Box::new(DotSieve::new(points.clone(), precision)),
                None => Box::new(DirectSieve::new(points.clone())),
            }
        };
        match (choice, tree) {
            (EngineChoice::Auto, tree) => Self::cheapest(points, tree, k, &precisions, &sieve, monitor),
            (EngineChoice::KdTree, Some(tree)) => Ok(Self::Kd(tree)),
            (EngineChoice::Int8, _) => Ok(Self::Tiles(sieve(precisions.first()))),
            (EngineChoice::F32, _) => Ok(Self::Tiles(sieve(precisions.last()))),
            _ => Ok(Self::Tiles(sieve(None))),
        }
    }

    /// Stacks sieves from coarse to fine until few pairs survive, unless the kd-tree is cheaper by then.
    fn cheapest(
        points: &Points,
        tree: Option<KdTree>,
        k: usize,
        precisions: &[Precision],
        sieve: &dyn Fn(Option<&Precision>) -> Box<dyn Sieve>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (n, k) = (points.len(), k.clamp(1, 64));
        let dim = if let Points::Vectors(vectors) = points { vectors.dim as f64 } else { 0.0 };
        let mut tree = match tree {
            Some(tree) if n < TOO_FEW_TO_PROBE => return Ok(Self::Kd(tree)),
            None if n < TOO_FEW_TO_PROBE => return Ok(Self::Tiles(sieve(precisions.last()))),
            tree => tree.map(|tree| (tree.probe(points, k), tree)),
        };
        let mut tiers: Vec<_> =
            precisions.iter().map(|precision| (Some(precision), precision.cost(dim))).collect();
        // Without integer dot products in the processor, int8 is the slower of the two.
        tiers.drain(..usize::from(!tiers.is_sorted_by(|a, b| a.1 < b.1)));
        tiers.push((None, 0.3 + dim / 8.0));
        let mut stack = Vec::new();
        for (precision, pair_cost) in tiers {
            if let Some((_, tree)) = tree.take_if(|tree| tree.0 <= TILE_OVERHEAD + n as f64 * pair_cost) {
                return Ok(Self::Kd(tree));
            }
            let sieve = sieve(precision);
            let enough = precision.is_none() || survivors(&*sieve, points, k, monitor)? < (3 * k + 64) as f64;
            stack.push(sieve);
            if enough {
                break;
            }
        }
        let tiered = stack.into_iter().rev().reduce(|fine, coarse| Box::new(Tiered { coarse, fine }));
        Ok(Self::Tiles(tiered.expect("the last tier is always enough")))
    }

    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Kd(_) => "kd-tree",
            Self::Tiles(sieve) => sieve.name(),
            Self::Graph(_) => "sparse graph",
        }
    }
}

/// How many items besides its `k` nearest a typical query cannot rule out with this sieve.
fn survivors(sieve: &dyn Sieve, points: &Points, k: usize, monitor: &Monitor) -> Result<f64> {
    let probes: Vec<u32> = spread(points.len(), PROBES).map(|item| item as u32).collect();
    let mut nearest = vec![Nearest::new(k + 1); probes.len()];
    let mut lower_bounds = vec![Vec::new(); probes.len()];
    let mut limits = vec![f64::INFINITY; probes.len()];
    // Upper bounds stand in for distances, as they do in the first pass.
    tiles::scan(sieve, points.len(), Queries::Items, &probes, &mut limits, monitor, &mut |probe, hit| {
        nearest[probe].offer(hit.row, hit.upper);
        lower_bounds[probe].push(hit.lower);
        nearest[probe].limit()
    })?;
    let undecided = |(nearest, bounds): (Nearest, Vec<f64>)| {
        let limit = nearest.finish().last().map_or(0.0, |last| last.0);
        bounds.iter().filter(|&&bound| bound <= limit).count().saturating_sub(k + 1)
    };
    Ok(nearest.into_iter().zip(lower_bounds).map(undecided).sum::<usize>() as f64 / probes.len() as f64)
}
