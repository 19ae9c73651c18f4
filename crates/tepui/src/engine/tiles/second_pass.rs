//! The tile engine's second pass: from the forest of the neighbour lists to the exact tree.
//!
//! An edge outside the forest belongs in the tree only if it comes before the heaviest edge on the path
//! between its ends. With items in dendrogram order, that bound is the larger of a value for the row and
//! one for the column, which is just what a sieve takes.
//!
//! The first forest may be in pieces, or far too heavy, and then nearly every pair would pass. So a few
//! rows go first, then eight times as many, each time against the forest as improved so far. That leaves
//! about as many survivors as there are items, for a fourteenth more work. A GPU takes larger steps.

mod across;
mod on_gpu;

pub(crate) use across::survivors_across;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use super::blocks::cut_blocks;
use super::{BLOCK, Hit, Panel, Sieve};
use crate::engine::forest::{Edge, PathBounds, keep_forest, merged, sort, sort_here};
use crate::engine::gpu::Offload;
use crate::engine::lists::NeighbourLists;
use crate::engine::search::Queries;
use crate::engine::space::Space;
use crate::parallel::{gather, lock, spread};
use crate::{Monitor, Result};

/// So few hits are not worth searching for detours.
const FEW_HITS: usize = 64;

/// `forest` is the minimum forest of all listed edges, in edge order; so is the tree that is returned.
pub(crate) fn second_pass(
    space: &Space,
    sieve: &dyn Sieve,
    lists: &NeighbourLists,
    cores: &[f64],
    forest: Vec<Edge>,
    monitor: &Monitor,
) -> Result<Vec<Edge>> {
    complete_beyond(space, sieve, lists, (cores, &lists.radii(space)), forest, monitor)
}

/// The same for a `forest` that accounts for every edge within an item's radius, listed or not.
pub(crate) fn complete_beyond(
    space: &Space,
    sieve: &dyn Sieve,
    lists: &NeighbourLists,
    (cores, radii): (&[f64], &[f64]),
    mut forest: Vec<Edge>,
    monitor: &Monitor,
) -> Result<Vec<Edge>> {
    let n = space.len();
    let mut offload = Offload::begin(sieve, space.n_pairs(), monitor)?;
    // On a GPU hits cost little, and new bounds take longer than a stage.
    let growth = if offload.is_some() { 32 } else { 8 };
    let mut stages: Vec<usize> = std::iter::successors(Some(n / 32), |rows| Some(rows / growth))
        .take_while(|&rows| rows > 0)
        .collect();
    stages.reverse();
    let mut stages = stages.into_iter().chain([n]).peekable();
    while stages.peek().is_some() {
        let bounds = PathBounds::new(&forest, n);
        let radii = gather(radii, 1, &bounds.order);
        let pass = Pass { space, lists, cores, radii, bounds, survivors: Mutex::default() };
        // The bounds stand until a stage improves the forest.
        while let Some(rows) = stages.next_if(|_| lock(&pass.survivors).is_empty()) {
            match &mut offload {
                Some(offload) if rows < n => pass.sample_on_gpu(offload, rows, monitor),
                Some(offload) => pass.all_pairs_on_gpu(offload, monitor),
                None if rows < n => pass.sample(sieve, rows, monitor),
                None => pass.all_pairs(sieve, monitor),
            }?;
        }
        let mut survivors = std::mem::take(&mut *lock(&pass.survivors));
        if !survivors.is_empty() {
            sort(&mut survivors);
            forest = merged(&forest, &survivors);
        }
        // Bounds pass over the edges that close a cycle, so a few may stay until the end.
        if forest.len() > 2 * n || stages.peek().is_none() {
            keep_forest(&mut forest, n, |item| item);
        }
    }
    Ok(forest)
}

struct Pass<'a> {
    space: &'a Space,
    lists: &'a NeighbourLists,
    cores: &'a [f64],
    bounds: PathBounds<'a>,
    /// By place: the distance below which all of an item's edges are listed, and so dealt with.
    radii: Vec<f64>,
    survivors: Mutex<Vec<Edge>>,
}

/// A block of columns, and its limits as seen from one side.
struct View {
    places: Vec<usize>,
    /// The place that paths from the rows to the columns are measured through.
    gate: usize,
    limits: Vec<f64>,
    /// The heaviest path from the gate to a column whose list does not already cover it.
    widest: f64,
    least_radius: f64,
    /// The groups of the first pass that hold the columns, if that left floors.
    groups: Vec<usize>,
}

impl Pass<'_> {
    fn blocks(&self) -> Vec<Range<usize>> {
        cut_blocks(self.space.len(), |place| self.bounds.weight(place - 1, place))
    }

    fn sample(&self, sieve: &dyn Sieve, count: usize, monitor: &Monitor) -> Result<()> {
        let rows: Vec<usize> = spread(self.space.len(), count).collect();
        let blocks = self.blocks();
        monitor.begin("spanning tree, first look", blocks.len())?;
        blocks.into_par_iter().with_max_len(1).try_for_each(|block| {
            let panel = sieve.panel(Queries::Items, &self.bounds.order[block.clone()]);
            let (before, rest) = rows.split_at(rows.partition_point(|&row| row < block.start));
            for (rows, gate) in [(before, block.start), (rest, block.end - 1)] {
                let view = self.view(block.clone().collect(), gate);
                for rows in rows.chunks(BLOCK) {
                    self.compare(&*panel, &view, rows.iter().copied(), 0.0);
                    monitor.check()?;
                }
            }
            monitor.advance(1)
        })
    }

    fn all_pairs(&self, sieve: &dyn Sieve, monitor: &Monitor) -> Result<()> {
        let blocks = self.blocks();
        monitor.begin("spanning tree", blocks.len() * (blocks.len() + 1) / 2)?;
        let items: Vec<&[u32]> = blocks.iter().map(|block| &self.bounds.order[block.clone()]).collect();
        let separation = sieve.separation(&items, monitor)?;
        blocks.iter().enumerate().par_bridge().try_for_each(|(index, block)| {
            let panel = sieve.panel(Queries::Items, items[index]);
            let view = self.view(block.clone().collect(), block.end - 1);
            for (later, rows) in blocks.iter().enumerate().skip(index) {
                let apart = separation.between(index, later);
                if apart <= self.bounds.weight(block.start, rows.end - 1) {
                    self.compare(&*panel, &view, rows.clone(), apart);
                }
                monitor.advance(1)?;
            }
            Ok(())
        })
    }

    /// The weight of the path from `place` to `gate`, unless the place's own list reaches beyond that.
    #[inline]
    fn uncovered(&self, place: usize, gate: usize) -> f64 {
        let weight = self.bounds.weight(place, gate);
        if weight < self.radii[place] { 0.0 } else { weight }
    }

    fn view(&self, places: Vec<usize>, gate: usize) -> View {
        let limit =
            |&place: &usize| self.space.plain_limit(self.bounds.order[place], self.uncovered(place, gate));
        let items = places.iter().map(|&place| self.bounds.order[place]);
        View {
            gate,
            groups: self.lists.floors.as_ref().map_or_else(Vec::new, |floors| floors.groups_of(items)),
            limits: places.iter().map(limit).collect(),
            widest: places.iter().map(|&place| self.uncovered(place, gate)).fold(0.0, f64::max),
            least_radius: places.iter().map(|&place| self.radii[place]).fold(f64::INFINITY, f64::min),
            places,
        }
    }

    /// Compares rows with a block that none of them is nearer to than `apart`. A path through the gate is
    /// never lighter than the direct one, so rows within the block are safe too, if less sharply bounded.
    fn compare(&self, panel: &dyn Panel, view: &View, rows: impl Iterator<Item = usize>, apart: f64) {
        let (mut places, mut items, mut limits, mut hits) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        // Floors are of plain distances, which a stretch may shorten.
        let floors = self.lists.floors.as_deref().filter(|_| self.space.stretch.is_none());
        for place in rows {
            let (item, weight) = (self.bounds.order[place], self.uncovered(place, view.gate));
            let bound = weight.max(view.widest);
            if bound >= self.radii[place].max(view.least_radius).max(apart)
                && !floors.is_some_and(|floors| floors.is_beyond(item, &view.groups, bound))
            {
                places.push(place);
                items.push(item);
                limits.push(self.space.plain_limit(item, weight));
            }
        }
        if items.is_empty() {
            return;
        }
        panel.sift(&items, &limits, &view.limits, &mut hits);
        self.keep_survivors(&places, &view.places, &hits);
    }

    /// Keeps the hits that could improve the forest, given the places of their rows and of their columns.
    fn keep_survivors(&self, rows: &[usize], columns: &[usize], hits: &[Hit]) {
        let survivor =
            |hit: &Hit| self.survivor(rows[hit.row as usize], columns[hit.column as usize], hit.lower);
        let mut found: Vec<Edge> =
            self.without_detours(rows, columns, hits).iter().filter_map(survivor).collect();
        if !found.is_empty() {
            let mut survivors = lock(&self.survivors);
            survivors.append(&mut found);
            if survivors.len() > 4 * self.space.len() {
                sort_here(&mut survivors);
                keep_forest(&mut survivors, self.space.len(), |item| item);
            }
        }
    }

    /// Leaves out the hits that have a lighter way round: along the nearest hit of their row, or of their column,
    /// and on through the forest. Where two pieces first meet, that is nearly all of them.
    fn without_detours<'h>(&self, rows: &[usize], columns: &[usize], hits: &'h [Hit]) -> Cow<'h, [Hit]> {
        let mut hits = Cow::Borrowed(hits);
        for by_row in [true, false] {
            if hits.len() <= FEW_HITS {
                break;
            }
            let (own, others) = if by_row { (rows, columns) } else { (columns, rows) };
            let ends = |hit: &Hit| {
                if by_row {
                    (hit.row as usize, hit.column as usize)
                } else {
                    (hit.column as usize, hit.row as usize)
                }
            };
            let weight = |hit: &Hit, plain: f64| {
                let (a, b) = (
                    self.bounds.order[rows[hit.row as usize]],
                    self.bounds.order[columns[hit.column as usize]],
                );
                Edge::new(a, b, self.space.stretched(a, b, plain), self.cores).weight
            };
            // For each own place: a weight that its lightest hit is not above, and the place that this leads to.
            let mut lightest = vec![(f64::INFINITY, 0); own.len()];
            for hit in hits.iter() {
                let ((from, to), most) = (ends(hit), weight(hit, hit.upper));
                if most < lightest[from].0 {
                    lightest[from] = (most, others[to]);
                }
            }
            let is_direct = |hit: &&Hit| {
                let ((from, to), least) = (ends(hit), weight(hit, hit.lower));
                least <= lightest[from].0 || least <= self.bounds.weight(lightest[from].1, others[to])
            };
            hits = Cow::Owned(hits.iter().filter(is_direct).copied().collect());
        }
        hits
    }

    #[inline]
    fn survivor(&self, row: usize, column: usize, lower: f64) -> Option<Edge> {
        let (a, b) = (self.bounds.order[row], self.bounds.order[column]);
        let bound = (row != column).then(|| self.bounds.edge(row, column))?;
        let least = self.space.stretched(a, b, lower).max(self.radii[row]).max(self.radii[column]);
        let listed = |from: u32, to: u32| self.lists.of(from as usize).contains(&to);
        if !Edge::new(a, b, least, self.cores).precedes(bound) || listed(a, b) || listed(b, a) {
            return None;
        }
        Some(Edge::new(a, b, self.space.reduced(a, b), self.cores)).filter(|edge| edge.precedes(bound))
    }
}
