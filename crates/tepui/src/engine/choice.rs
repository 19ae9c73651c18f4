//! Choosing how to search, from the data.
//!
//! Costs are counted, in rough processor cycles per query, and never timed.

use std::sync::Arc;

use super::kd::KdTree;
use super::search::item_of_column;
use super::tiles::{DirectSieve, Precision, Sieve, Tiered};
use crate::data::{Norm, Points};
use crate::device::Lease;

/// What the tile engine spends on a row besides comparing it with the others.
const TILE_OVERHEAD: f64 = 12_000.0;
/// The same with a GPU, and the cycles that every core waits while that compares a pair of narrow rows.
const GPU_OVERHEAD: f64 = 40_000.0;
const GPU_PAIR: f64 = 0.003;
/// The cycles that int8's undecided pairs cost, for each neighbour and coordinate.
const UNDECIDED: usize = 4;
/// With fewer items than this, tiles cannot win back even the cost of a probe.
const TOO_FEW_TO_PROBE: usize = 1024;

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
    /// So few wide vectors that they hold all their distances.
    Table,
}

impl Engine {
    pub(super) fn choose(
        points: &Arc<Points<'static>>,
        tree: Option<KdTree>,
        k: usize,
        choice: EngineChoice,
        lease: &Lease,
    ) -> Self {
        let (dim, has_products) = match &**points {
            Points::Graph(_) => return Self::Graph(item_of_column(points)),
            Points::Vectors(vectors) if !vectors.table.is_empty() => return Self::Table,
            Points::Vectors(vectors) => (vectors.dim, vectors.norm == Norm::Squares),
            _ => (0, false),
        };
        let wanted = |precision: &Precision| match choice {
            EngineChoice::Int8 => *precision == Precision::Int8,
            EngineChoice::F32 => *precision == Precision::F32,
            choice => choice != EngineChoice::Direct,
        };
        let precisions = [Precision::Int8, Precision::F32].into_iter().filter(wanted);
        let usable = precisions.filter(|precision| has_products && precision.holds(dim));
        // Int8 leaves a few undecided pairs for each neighbour, and each costs a canonical distance. With long
        // lists among few items, that outweighs its cheaper products.
        let undecided = |precision: Precision| {
            if precision == Precision::Int8 { (UNDECIDED * k * dim) as f64 } else { 0.0 }
        };
        let cost = |precision: &Precision| points.len() as f64 * precision.cost(dim) + undecided(*precision);
        let precision = usable.min_by(|a, b| cost(a).total_cmp(&cost(b)));
        let pair_cost = precision.map_or(0.3 + dim as f64 / 8.0, |precision| precision.cost(dim));
        let tree_wins = |tree: &KdTree| match choice {
            EngineChoice::Auto if points.len() < TOO_FEW_TO_PROBE => true,
            EngineChoice::Auto => {
                let (len, walk) = (points.len() as f64, tree.probe(points, k.clamp(1, 64)));
                let on_gpu = GPU_OVERHEAD + len * GPU_PAIR * rayon::current_num_threads() as f64;
                let gpu_wins = has_products && on_gpu < walk && lease.takes((walk - on_gpu) * len);
                walk <= TILE_OVERHEAD + len * pair_cost && !gpu_wins
            }
            choice => choice == EngineChoice::KdTree,
        };
        match (tree.filter(tree_wins), precision) {
            (Some(tree), _) => Self::Kd(tree),
            (None, Some(precision)) => Self::Tiles(Box::new(Tiered::new(points.clone(), precision))),
            (None, None) => Self::Tiles(Box::new(DirectSieve::new(points.clone()))),
        }
    }

    /// The sieve, for callers whose rows are too wide for any other engine.
    pub(super) fn sieve(&self) -> &dyn Sieve {
        let Self::Tiles(sieve) = self else { unreachable!("wide rows are searched by tiles") };
        &**sieve
    }

    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Kd(_) => "kd-tree",
            Self::Tiles(sieve) => sieve.name(),
            Self::Graph(_) => "sparse graph",
            Self::Table => "distance table",
        }
    }
}
