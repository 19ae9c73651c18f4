//! Fewer bubbles, by merging the cheapest neighbours first.

use super::batch::euclidean_space;
use super::result::Summary;
use crate::graph::{NeighbourLists, Space};
use crate::union_find::UnionFind;
use crate::{Monitor, Result};

/// Neighbours are found again after the bubbles have shrunk by this factor.
const MAX_SHRINKAGE: usize = 4;

impl Summary {
    /// The same rows in no more bubbles than are allowed, none of them empty.
    pub(crate) fn shrunk(self, monitor: &Monitor) -> Result<Self> {
        let mut summary = self.filtered(|_, moments| moments.mass > 0.0);
        if summary.is_empty() {
            return self.form.nothing_usable();
        }
        drop(self);
        while summary.len() > summary.form.n_bubbles {
            monitor.begin("merging bubbles", 1)?;
            // With k neighbours, a connected component of the lists has over k bubbles, so it can shrink by that
            // factor.
            let neighbours = (summary.len().div_ceil(summary.form.n_bubbles) + 1).min(MAX_SHRINKAGE);
            let space;
            (space, summary) = summary.indexed(neighbours, monitor)?;
            let lists = space.neighbour_lists(neighbours, &monitor.quiet())?;
            let wanted = summary.form.n_bubbles.max(summary.len() / MAX_SHRINKAGE);
            summary = summary.contracted(&lists, wanted, monitor)?;
        }
        Ok(summary)
    }

    /// The space of the means, and the bubbles in the order of its items.
    pub(crate) fn indexed(&self, k: usize, monitor: &Monitor) -> Result<(Space, Self)> {
        let (space, item_of) = euclidean_space(&self.means, self.form.dim, k, monitor)?;
        let summary = self.regrouped(&item_of, space.len());
        Ok((space, summary))
    }

    /// Merges listed pairs, the cheapest first, until `wanted` bubbles are left or no pair is. The pairs are in a
    /// bucket queue by cost, and one moves to a later bucket if other merges have raised its cost.
    fn contracted(&self, lists: &NeighbourLists, wanted: usize, monitor: &Monitor) -> Result<Self> {
        let (mut merging, mut sets, mut left) = (self.clone(), UnionFind::new(self.len()), self.len());
        let (mut queues, mut gone_mean) = (Vec::<Vec<[u32; 2]>>::new(), vec![0.0; self.form.dim]);
        let enqueue = |queues: &mut Vec<Vec<_>>, cost: usize, pair| {
            queues.resize_with(queues.len().max(cost + 1), Vec::new);
            queues[cost].push(pair);
        };
        for a in 0..self.len() as u32 {
            for &b in lists.of(a as usize).iter().filter(|&&b| b > a || !lists.of(b as usize).contains(&a)) {
                enqueue(&mut queues, self.cost(a, b), [a, b]);
            }
        }
        let mut turn = 0;
        while left > wanted && turn < queues.len() {
            monitor.check()?;
            for pair in scattered(std::mem::take(&mut queues[turn])) {
                let [a, b] = pair.map(|end| sets.find(end));
                if a == b || left == wanted {
                    continue;
                }
                let cost = merging.cost(a, b);
                if cost > turn {
                    enqueue(&mut queues, cost, [a, b]);
                } else if let Some((kept, gone)) = sets.unite(a, b) {
                    gone_mean.copy_from_slice(merging.mean(gone as usize));
                    let (other, dim) = (merging.moments[gone as usize], self.form.dim);
                    let mean = &mut merging.means[kept as usize * dim..][..dim];
                    merging.moments[kept as usize].absorb(mean, &other, &gone_mean);
                    left -= 1;
                }
            }
            turn += 1;
        }
        let (group_of, count) = sets.numbering();
        Ok(self.regrouped(&group_of, count))
    }

    /// The bucket of a merge: about `4 log2(d² sqrt(m))`, where `d` is the distance of the means and `m = m_a m_b /
    /// (m_a + m_b)`. That is Ward's cost with the root of its mass, which keeps bubbles small where rows are sparse,
    /// and so where clusters part.
    #[inline]
    fn cost(&self, a: u32, b: u32) -> usize {
        let (a, b) = (a as usize, b as usize);
        let apart: f64 = self.mean(a).iter().zip(self.mean(b)).map(|(x, y)| (x - y) * (x - y)).sum();
        let (mass_a, mass_b) = (self.moments[a].mass, self.moments[b].mass);
        let moved = mass_a * (mass_b / (mass_a + mass_b));
        // The bits of a positive number are close to its logarithm.
        (((apart.to_bits() >> 32) + (moved.to_bits() >> 33)) >> 18) as usize
    }
}

/// A queue is filled in the order of the items, so stopping part of the way would favour one side of the data.
fn scattered<T: Copy>(queue: Vec<T>) -> impl Iterator<Item = T> {
    const STRIDE: usize = 8;
    let places = (0..STRIDE).flat_map({
        let len = queue.len();
        move |first| (first..len).step_by(STRIDE)
    });
    places.map(move |at| queue[at])
}
