//! The general search: any question that shrinks or fixes a radius around each query.

mod batch;

use rayon::prelude::*;

use self::batch::Collectors;
use super::choice::Engine;
use super::gpu::Offload;
use super::space::Space;
use super::tiles;
use crate::data::{NONE, Points};
use crate::parallel::{RUN, runs};
use crate::{Monitor, Result};

/// Up to so many nearest are kept in order, which gives the tightest limit. More are trimmed now and then.
const KEPT_IN_ORDER: usize = 32;

/// Where the queries of a search come from.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Queries<'a> {
    /// The space's own items. An item is never offered to itself.
    Items,
    /// Other points. Their distances are never stretched.
    New(&'a Points<'a>),
}

impl<'a> Queries<'a> {
    pub fn points(self, items: &'a Points) -> &'a Points<'a> {
        match self {
            Self::Items => items,
            Self::New(points) => points,
        }
    }
}

/// Gathers the answer for one query. Items come in no particular order.
pub(crate) trait Collector {
    /// The reduced distance beyond which items are of no interest. It may only shrink.
    fn limit(&self) -> f64;
    /// Called once for each item within the limit.
    fn offer(&mut self, item: u32, reduced: f64);
}

/// Collects the `k` nearest items; the lower item wins a tie.
#[derive(Debug, Clone)]
pub(crate) struct Nearest {
    k: usize,
    limit: f64,
    found: Vec<(f64, u32)>,
}

impl Nearest {
    pub fn new(k: usize) -> Self {
        Self { k, limit: f64::INFINITY, found: Vec::with_capacity(2 * k) }
    }

    /// The (reduced distance, item) pairs, nearest first.
    pub fn finish(mut self) -> Vec<(f64, u32)> {
        if !(1..=KEPT_IN_ORDER).contains(&self.k) {
            self.trim();
            self.found.sort_unstable_by_key(order);
        }
        self.found
    }

    fn trim(&mut self) {
        if self.k > 0 && self.found.len() >= self.k {
            self.limit = self.found.select_nth_unstable_by_key(self.k - 1, order).1.0;
        }
        self.found.truncate(self.k);
    }
}

fn order(&(reduced, item): &(f64, u32)) -> u128 {
    u128::from(reduced.to_bits()) << 32 | u128::from(item)
}

impl Collector for Nearest {
    #[inline]
    fn limit(&self) -> f64 {
        self.limit
    }

    #[inline]
    fn offer(&mut self, item: u32, reduced: f64) {
        let new = (reduced, item);
        self.found.push(new);
        if (1..=KEPT_IN_ORDER).contains(&self.k) {
            let mut at = self.found.len() - 1;
            while at > 0 && order(&self.found[at - 1]) > order(&new) {
                self.found[at] = self.found[at - 1];
                at -= 1;
            }
            self.found[at] = new;
            self.found.truncate(self.k);
            self.limit = self.found.get(self.k - 1).map_or(f64::INFINITY, |last| last.0);
        } else if self.found.len() > self.k + self.k / 2 {
            self.trim();
        }
    }
}

/// Collects the nearest item that `accepts` lets count, without allocating.
struct Closest<F> {
    accepts: F,
    best: (f64, u32),
}

impl<F: Fn(u32) -> bool> Collector for Closest<F> {
    fn limit(&self) -> f64 {
        self.best.0
    }

    fn offer(&mut self, item: u32, reduced: f64) {
        if (reduced, item) < self.best && reduced.is_finite() && (self.accepts)(item) {
            self.best = (reduced, item);
        }
    }
}

/// Folds the items within a radius into a value.
struct Within<'a, T, F> {
    item: u32,
    limit: f64,
    value: T,
    add: &'a F,
}

impl<T, F: Fn(&mut T, u32, u32)> Collector for Within<'_, T, F> {
    fn limit(&self) -> f64 {
        self.limit
    }

    #[inline]
    fn offer(&mut self, other: u32, _: f64) {
        (self.add)(&mut self.value, self.item, other);
    }
}

impl Space {
    /// A value for each of `items`, which starts as the default. `add(value, item, other)` is called for each other item
    /// within `radius(item)`, in no particular order. No list of the pairs is made.
    ///
    /// # Panics
    ///
    /// If an item is not below [`len`](Self::len).
    pub fn fold_within<T: Default + Send>(
        &self,
        items: &[u32],
        radius: impl Fn(u32) -> f64 + Sync,
        add: impl Fn(&mut T, u32, u32) + Sync,
        monitor: &Monitor,
    ) -> Result<Vec<T>> {
        let start =
            |item| Within { item, limit: self.scale.cover(radius(item)), value: T::default(), add: &add };
        self.search(Queries::Items, items, monitor, start, |_, within| within.value)
    }

    /// For each query, the nearest item that `accepts(query, item)`, as (reduced distance, item); `NONE` if
    /// none is at a finite distance.
    pub(crate) fn closest(
        &self,
        queries: Queries,
        ids: &[u32],
        accepts: impl Fn(u32, u32) -> bool + Sync,
        monitor: &Monitor,
    ) -> Result<Vec<(f64, u32)>> {
        let accepts = &accepts;
        let start = |id| Closest { accepts: move |item| accepts(id, item), best: (f64::INFINITY, NONE) };
        self.search(queries, ids, monitor, start, |_, closest| closest.best)
    }

    /// For each of the ascending `items`, the nearest one that is higher, or as high with a lower number.
    pub(crate) fn nearest_higher(
        &self,
        items: &[u32],
        heights: &[f64],
        monitor: &Monitor,
    ) -> Result<Vec<u32>> {
        if let (Engine::Kd(tree), None) = (&*self.engine, &self.stretch) {
            return tree.nearest_higher(&self.points, items, heights, monitor);
        }
        let higher = |item: u32, other: u32| is_higher(heights, other, item);
        Ok(self.closest(Queries::Items, items, higher, monitor)?.into_iter().map(|found| found.1).collect())
    }

    /// The largest finite reduced distance of each of the given items.
    pub(crate) fn farthest(&self, items: &[u32], monitor: &Monitor) -> Result<Vec<f64>> {
        let largest = |distances: &mut dyn Iterator<Item = f64>| {
            distances.filter(|distance| distance.is_finite()).fold(0.0, f64::max)
        };
        let of_item = |&item: &u32| {
            let in_run = |others: std::ops::Range<usize>| {
                largest(&mut others.map(|other| self.reduced(item, other as u32)))
            };
            monitor.check().map(|()| match &*self.points {
                Points::Graph(graph) => largest(&mut graph.edges.row(item as usize).map(|edge| edge.1)),
                _ => runs(self.len(), RUN).map(in_run).reduce(|| 0.0, f64::max),
            })
        };
        items.iter().map(of_item).collect()
    }

    /// For each item, the nearest of `targets`; `NONE` if none is at a finite distance. A target's is itself.
    pub(crate) fn nearest_among(&self, targets: &[u32], monitor: &Monitor) -> Result<Vec<u32>> {
        let mut nearest = self.nearest_to(&Vec::from_iter(0..self.len() as u32), targets, monitor)?;
        targets.iter().for_each(|&target| nearest[target as usize] = target);
        Ok(nearest)
    }

    /// For each of `items`, the nearest of `targets`; `NONE` if none is at a finite distance.
    pub(crate) fn nearest_to(&self, items: &[u32], targets: &[u32], monitor: &Monitor) -> Result<Vec<u32>> {
        let (subset, originals) = self.subset(targets, 1);
        let found = subset.closest(Queries::New(&self.points), items, |_, _| true, monitor)?;
        Ok(found.iter().map(|found| originals.get(found.1 as usize).copied().unwrap_or(NONE)).collect())
    }

    /// Runs a collector for each of `ids`, and returns what `finish` makes of each, in that order.
    /// Advances the monitor by one for each query.
    pub(crate) fn search<C: Collector + Send, T: Send>(
        &self,
        queries: Queries,
        ids: &[u32],
        monitor: &Monitor,
        start: impl Fn(u32) -> C + Sync,
        finish: impl Fn(u32, C) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (pairs, quiet) = (ids.len() as f64 * self.len() as f64, monitor.quiet());
        if let Engine::Tiles(sieve) = &*self.engine
            && ids.len() >= tiles::BLOCK
            && let Some(offload) = Offload::begin(&**sieve, pairs, &quiet)?
        {
            return self.search_on_gpu(offload, queries, ids, monitor, start, finish);
        }
        // A kd-tree serves eight queries at once, which pays only if they lie together.
        let mut homes: Vec<(u32, u32)> = ids.iter().copied().zip(0..).collect();
        if let (Engine::Kd(tree), Queries::New(points)) = (&*self.engine, queries) {
            homes.par_iter_mut().with_min_len(256).for_each(|home| home.0 = tree.home(points, home.0));
            homes.par_sort_unstable();
        }
        let batch =
            ids.len().div_ceil(rayon::current_num_threads()).next_multiple_of(64).clamp(64, tiles::BLOCK);
        let answer = |homes: &[(u32, u32)]| {
            let ids: Vec<u32> = homes.iter().map(|home| ids[home.1 as usize]).collect();
            let mut batch = Collectors::new(self, queries, &ids, &start);
            let mut limits: Vec<f64> = (0..ids.len()).map(|query| batch.limit(query)).collect();
            let mut offer = |query, item, reduced| batch.offer(query, item, reduced);
            self.scan(queries, &ids, homes, &mut limits, monitor, &mut offer)?;
            monitor.advance(ids.len())?;
            Ok(homes.iter().map(|home| home.1).zip(batch.finish(&finish)).collect::<Vec<_>>())
        };
        let batches: Vec<_> = homes.par_chunks(batch).with_max_len(16).map(answer).collect::<Result<_>>()?;
        queries.points(&self.points).check()?;
        let mut answers: Vec<_> = batches.into_iter().flatten().collect();
        answers.par_sort_unstable_by_key(|answer| answer.0);
        Ok(answers.into_iter().map(|answer| answer.1).collect())
    }

    /// Calls `offer(query, item, plain distance)`, which returns that query's new limit, for at least
    /// every pair within the limits.
    fn scan(
        &self,
        queries: Queries,
        ids: &[u32],
        homes: &[(u32, u32)],
        limits: &mut [f64],
        monitor: &Monitor,
        offer: &mut dyn FnMut(usize, u32, f64) -> f64,
    ) -> Result<()> {
        let points = queries.points(&self.points);
        match (&*self.engine, points) {
            (_, Points::Graph(graph)) => {
                let owned;
                let item_of_column = match &*self.engine {
                    Engine::Graph(item_of_column) => item_of_column,
                    _ => {
                        owned = item_of_column(&self.points);
                        &owned
                    }
                };
                for (query, &id) in ids.iter().enumerate() {
                    for (column, distance) in graph.edges.row(id as usize) {
                        if let Some(&item) = item_of_column.get(column as usize).filter(|&&item| item != NONE)
                        {
                            offer(query, item, distance);
                        }
                    }
                }
                Ok(())
            }
            (Engine::Kd(tree), _) => tree.scan(&self.points, points, ids, homes, limits, monitor, offer),
            (
                Engine::Tiles(sieve),
                Points::Vectors(_) | Points::Bits(_) | Points::Sparse(_) | Points::Paired(_),
            ) => tiles::scan(&**sieve, self.len(), queries, ids, limits, monitor, &mut |query, hit| {
                offer(query, hit.row, points.between(ids[query], &self.points, hit.row))
            }),
            // Given distances are cheaper to read than to filter.
            _ => ids.iter().enumerate().try_for_each(|(query, &id)| {
                for item in 0..self.len() as u32 {
                    let distance = points.between(id, &self.points, item);
                    if distance <= limits[query] {
                        limits[query] = offer(query, item, distance);
                    }
                }
                monitor.check()
            }),
        }
    }

    /// The `k` nearest items of each query, as (reduced distance, item), nearest first.
    pub(crate) fn nearest(
        &self,
        queries: Queries,
        ids: &[u32],
        k: usize,
        monitor: &Monitor,
    ) -> Result<Vec<Vec<(f64, u32)>>> {
        self.search(queries, ids, monitor, |_| Nearest::new(k.min(self.len())), |_, nearest| nearest.finish())
    }
}

/// For precomputed distances, the item of each matrix column, or `NONE`.
pub(super) fn item_of_column(points: &Points) -> Vec<u32> {
    let columns = points.matrix_rows().unwrap_or_default();
    let mut items = vec![NONE; columns.iter().max().map_or(0, |&last| last as usize + 1)];
    columns.iter().zip(0..).for_each(|(&column, item)| items[column as usize] = item);
    items
}

/// Of two items of equal height, the one with the lower number counts as the higher.
#[inline]
pub(crate) fn is_higher(heights: &[f64], item: u32, than: u32) -> bool {
    (heights[item as usize], than) > (heights[than as usize], item)
}
