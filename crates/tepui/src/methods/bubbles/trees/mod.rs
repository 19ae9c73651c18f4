//! The spanning trees of data bubbles, for every `min_samples` up to a maximum (CORE-SSG).
//!
//! The paper's graph can miss tree edges, since its core distance may fall as `min_samples` grows and its
//! lemma 2 fails. Here a core distance is the largest up to its `min_samples`, and the graph holds every
//! pair that the largest core distances make heavier, beside the tree at the maximum. A pair left out
//! weighs its plain distance at every level, and no edge on the tree path between its ends is heavier.

mod cores;
mod growth;
mod search;
mod shapes;

pub use shapes::BubbleDistance;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use self::cores::Surroundings;
use self::shapes::Shapes;
use super::summary::Summary;
use crate::graph::{Collector, Space, SpanningTree, keep_forest, sort};
use crate::parallel::{RUN, lock};
use crate::{Monitor, Result};

/// In many dimensions most bubbles overlap. Beyond this many pairs for each, a new search is the cheaper way.
const MAX_PAIRS_PER_BUBBLE: usize = 96;

/// (bubble, bubble, reduced distance of their means).
type Pairs = Vec<(u32, u32, f64)>;

/// What a graph of bubbles holds besides the space of their means.
#[derive(Debug)]
pub(crate) struct Bubbles {
    /// In the order of the items.
    pub summary: Summary,
    pub shapes: Shapes,
    max_min_samples: usize,
    /// Each is filled on first need, and never locked while computing.
    surroundings: Mutex<Option<Arc<Surroundings>>>,
    pairs: Mutex<Option<Arc<Option<Pairs>>>>,
}

impl Bubbles {
    pub fn new(summary: Summary, max_min_samples: usize, rule: BubbleDistance) -> Self {
        let (shapes, (surroundings, pairs)) = (Shapes::new(&summary, rule), Default::default());
        Self { summary, shapes, max_min_samples, surroundings, pairs }
    }

    /// The tree of the complete graph of bubbles: from the tree of a larger `min_samples`, or by a search.
    pub fn tree(
        &self,
        space: &Space,
        min_samples: usize,
        above: Option<&SpanningTree>,
        monitor: &Monitor,
    ) -> Result<SpanningTree> {
        let around = cached(&self.surroundings, || {
            Surroundings::find(space, &self.shapes, self.max_min_samples, monitor)
        })?;
        let cores = around.cores(space, &self.shapes, min_samples);
        let widest = || around.cores(space, &self.shapes, self.max_min_samples);
        let pairs =
            above.map(|_| cached(&self.pairs, || self.near_pairs(space, &widest(), monitor))).transpose()?;
        let mut edges = match above.zip(pairs.as_deref().and_then(Option::as_ref)) {
            Some((above, pairs)) => {
                let is_raised = |&(a, b, reduced): &(u32, u32, f64)| {
                    self.shapes.is_raised_by_cores(a, b, reduced, &above.cores)
                };
                let pairs = pairs.par_iter().with_min_len(RUN).copied().filter(is_raised);
                let kept = above
                    .edges
                    .par_iter()
                    .with_min_len(RUN)
                    .map(|edge| (edge.a, edge.b, space.reduced(edge.a, edge.b)));
                pairs.chain(kept).map(|(a, b, reduced)| self.shapes.edge(a, b, reduced, &cores)).collect()
            }
            None => search::tree_edges(space, &self.shapes, &cores, monitor)?,
        };
        sort(&mut edges);
        keep_forest(&mut edges, space.len(), |bubble| bubble);
        edges.shrink_to_fit();
        Ok(SpanningTree { edges, cores: cores.into(), scale: space.scale })
    }

    /// The pairs that the given core distances make heavier, unless there are too many.
    fn near_pairs(&self, space: &Space, cores: &[f64], monitor: &Monitor) -> Result<Option<Pairs>> {
        let (ids, count): (Vec<u32>, _) = ((0..space.len() as u32).collect(), AtomicUsize::new(0));
        let most = MAX_PAIRS_PER_BUBBLE * space.len();
        let start = |own| Near { own, shapes: &self.shapes, cores, count: &count, most, pairs: Vec::new() };
        let balls = self.shapes.balls_for_raised_edges();
        let found = space.search_balls(&balls, &ids, &monitor.quiet(), start, |near| near.pairs)?;
        Ok((count.load(Relaxed) <= most).then(|| found.concat()))
    }
}

/// Collects the pairs in which one bubble has the larger core distance.
struct Near<'a> {
    own: u32,
    shapes: &'a Shapes,
    cores: &'a [f64],
    count: &'a AtomicUsize,
    most: usize,
    pairs: Pairs,
}

impl Collector for Near<'_> {
    fn limit(&self) -> f64 {
        if self.count.load(Relaxed) > self.most { 0.0 } else { self.cores[self.own as usize] }
    }

    fn offer(&mut self, item: u32, reduced: f64) {
        let is_larger = (self.cores[self.own as usize], self.own) > (self.cores[item as usize], item);
        if is_larger
            && self.count.load(Relaxed) <= self.most
            && self.shapes.is_raised_by_cores(self.own, item, reduced, self.cores)
        {
            self.count.fetch_add(1, Relaxed);
            self.pairs.push((self.own, item, reduced));
        }
    }
}

fn cached<T>(cell: &Mutex<Option<Arc<T>>>, build: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    let known = lock(cell).clone();
    let value = known.map_or_else(|| build().map(Arc::new), Ok)?;
    Ok(lock(cell).insert(value).clone())
}
