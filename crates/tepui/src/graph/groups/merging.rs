//! Merging neighbouring regions, the most strongly tied first.
//!
//! Each region is in a priority queue, keyed by its strongest [tie](Pair::tie) to a larger one. The keys of a region's
//! neighbours are updated only once it has grown by `NOTABLE_GROWTH`, or a giant that takes in many small ones would
//! cost quadratic time.

use std::collections::BinaryHeap;

use super::region::{Border, Pair, Region};
use super::terrain::Basins;
use crate::{Monitor, Result};

const NOTABLE_GROWTH: f64 = 1.125;
/// The tie of a region that is not in the queue.
const IDLE: f64 = 0.0;

/// One region joining a larger one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    pub from: u32,
    pub into: u32,
    tie: f64,
}

/// The regions so far. Each is known by the number of one of its basins.
pub(super) struct Merging {
    regions: Vec<Region>,
    total_size: f64,
    parents: Vec<u32>,
    /// A list may name a region that has since joined another, and so name one twice.
    borders: Vec<Vec<(u32, Border)>>,
    pub steps: Vec<Step>,
    /// The mass below which a region is no group.
    pub crumb: f64,
}

struct Queue {
    /// Positive ties order as their bits do.
    heap: BinaryHeap<(u64, u32)>,
    ties: Vec<f64>,
}

impl Queue {
    fn raise(&mut self, region: u32, tie: f64) {
        if tie > self.ties[region as usize] {
            self.ties[region as usize] = tie;
            self.heap.push((tie.to_bits(), region));
        }
    }

    fn pop(&mut self) -> Option<(u32, f64)> {
        let (bits, region) = std::iter::from_fn(|| self.heap.pop())
            .find(|entry| entry.0 == self.ties[entry.1 as usize].to_bits())?;
        self.ties[region as usize] = IDLE;
        Some((region, f64::from_bits(bits)))
    }
}

impl Merging {
    /// The basins after the given steps of an earlier merging. From there on, regions lighter than `crumb` are no groups.
    pub fn new(basins: &Basins, steps: &[Step], crumb: f64) -> Self {
        let count = basins.regions.len();
        let mut merging = Self {
            regions: basins.regions.clone(),
            total_size: basins.regions.iter().map(|region| region.size).sum(),
            parents: (0..count as u32).collect(),
            borders: vec![Vec::new(); count],
            steps: Vec::new(),
            crumb: 0.0,
        };
        steps.iter().for_each(|&step| merging.take(step));
        merging.crumb = crumb;
        for &(a, b, border) in &basins.borders {
            let (a, b) = (merging.find(a), merging.find(b));
            if a != b {
                merging.borders[a as usize].push((b, border));
                merging.borders[b as usize].push((a, border));
            }
        }
        merging
    }

    /// Merges until no pair that `may_merge` accepts is left.
    pub fn run(mut self, may_merge: impl Fn(&Pair) -> bool, monitor: &Monitor) -> Result<Self> {
        let count = self.regions.len();
        let mut queue = Queue { heap: BinaryHeap::new(), ties: vec![IDLE; count] };
        // The size of each region when its neighbours' keys were last updated.
        let mut requeued_at = vec![0.0; count];
        loop {
            for region in self.roots() {
                if requeued_at[region as usize] != self.regions[region as usize].size {
                    requeued_at[region as usize] = self.requeue_borders(region, &mut queue);
                }
            }
            if queue.heap.is_empty() {
                self.roots().into_iter().for_each(|region| self.tidy(region));
                return Ok(self);
            }
            while let Some((from, queued)) = queue.pop() {
                let Some(step) = self.best_step(from, &may_merge) else { continue };
                if step.tie < queued {
                    queue.raise(from, step.tie);
                    continue;
                }
                self.take(step);
                let into = step.into as usize;
                if self.regions[into].size > NOTABLE_GROWTH * requeued_at[into] {
                    requeued_at[into] = self.requeue_borders(step.into, &mut queue);
                }
                if self.steps.len().is_multiple_of(1024) {
                    monitor.check()?;
                }
            }
        }
    }

    /// Queues the smaller side of each of a region's borders, and returns the region's size.
    fn requeue_borders(&mut self, region: u32, queue: &mut Queue) -> f64 {
        self.tidy(region);
        for pair in self.pairs(region) {
            queue.raise(pair.ids[usize::from(!joins(&pair))], pair.tie());
        }
        self.regions[region as usize].size
    }

    fn best_step(&mut self, from: u32, may_merge: impl Fn(&Pair) -> bool) -> Option<Step> {
        self.tidy(from);
        let mut best: Option<Step> = None;
        for pair in self.pairs(from).filter(joins) {
            let tie = pair.tie();
            if best.is_none_or(|best| tie > best.tie) && may_merge(&pair) {
                best = Some(Step { from, into: pair.ids[1], tie });
            }
        }
        best
    }

    fn take(&mut self, step: Step) {
        let (from, into) = (step.from as usize, step.into as usize);
        let (smaller, borders) = (self.regions[from], std::mem::take(&mut self.borders[from]));
        self.regions[into].absorb(&smaller, step.tie, smaller.mass < self.crumb);
        self.borders[into].extend(borders);
        self.parents[from] = step.into;
        self.steps.push(step);
    }

    /// Leaves one entry in a region's list for each of its present neighbours.
    fn tidy(&mut self, region: u32) {
        let mut borders = std::mem::take(&mut self.borders[region as usize]);
        borders.retain_mut(|(other, _)| {
            *other = self.find(*other);
            *other != region
        });
        borders.sort_by_key(|border| border.0);
        borders.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
        self.borders[region as usize] = borders;
    }

    /// The region that holds a basin.
    pub fn find(&mut self, mut basin: u32) -> u32 {
        while self.parents[basin as usize] != basin {
            let grandparent = self.parents[self.parents[basin as usize] as usize];
            (self.parents[basin as usize], basin) = (grandparent, grandparent);
        }
        basin
    }

    pub fn roots(&self) -> Vec<u32> {
        (0..).zip(&self.parents).filter(|(basin, parent)| basin == *parent).map(|root| root.0).collect()
    }

    pub fn region(&self, root: u32) -> &Region {
        &self.regions[root as usize]
    }

    /// A region with each of its neighbours. After a [`run`](Self::run) every list is tidy.
    pub fn pairs(&self, region: u32) -> impl Iterator<Item = Pair<'_>> {
        self.borders[region as usize].iter().map(move |(other, border)| Pair {
            ids: [region, *other],
            sides: [self.region(region), self.region(*other)],
            border,
            total_size: self.total_size,
        })
    }
}

/// Whether the first region is the smaller, which is the one that joins the other.
fn joins(pair: &Pair) -> bool {
    (pair.sides[0].size, pair.ids[0]) < (pair.sides[1].size, pair.ids[1])
}
