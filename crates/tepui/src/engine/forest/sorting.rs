//! Sorting edges. Many are first distributed by the leading bits of their weights, which leaves little to compare.

use rayon::prelude::*;

use super::edge::Edge;
use crate::parallel::spread;

/// The edges that one task distributes. Fewer than this are sorted by comparison alone.
const TASK: usize = 1 << 15;
/// The edges of a usual bucket, which then fits the first cache.
const BUCKET: usize = 1 << 10;
const MOST_BUCKETS: usize = 1 << 10;
/// The longest run that is left to insertion.
const SHORT_RUN: usize = 16;

/// Brings the edges into edge order.
pub(crate) fn sort(mut edges: &mut [Edge]) {
    if edges.len() < TASK {
        return edges.par_sort_unstable_by_key(Edge::key);
    }
    let buckets = Buckets::between(usual_range(edges), (edges.len() / BUCKET).min(MOST_BUCKETS));
    let mut spare: Vec<Edge> = bytemuck::zeroed_vec(edges.len());
    let tasks = edges.par_chunks(TASK).zip(spare.par_chunks_mut(TASK));
    let starts: Vec<Vec<u32>> = tasks.map(|(from, to)| buckets.distribute(&[from], to)).collect();
    let parts_of = |bucket: usize| {
        let tasks = spare.chunks(TASK).zip(&starts);
        Vec::from_iter(
            tasks.map(|(edges, starts)| &edges[starts[bucket] as usize..starts[bucket + 1] as usize]),
        )
    };
    let with_target = |parts: Vec<_>| {
        Some((edges.split_off_mut(..parts.iter().map(|part: &&[Edge]| part.len()).sum())?, parts))
    };
    let jobs = Vec::from_iter((0..buckets.count).map(parts_of).filter_map(with_target));
    jobs.into_par_iter().for_each(|(target, parts)| sort_into(&parts, target));
}

/// Sorts on the calling thread alone, which is safe while holding a lock.
pub(crate) fn sort_here(edges: &mut [Edge]) {
    edges.sort_unstable_by_key(Edge::key);
}

/// The bits between which nearly all weights above 0 lie.
fn usual_range(edges: &[Edge]) -> (u64, u64) {
    let bits = spread(edges.len(), MOST_BUCKETS).map(|at| edges[at].weight.to_bits());
    let mut sample = Vec::from_iter(bits.filter(|&bits| bits > 0));
    sample.sort_unstable();
    let usual = &sample[sample.len() / 128..sample.len() - sample.len() / 128];
    usual.first().zip(usual.last()).map_or((0, 0), |(&low, &high)| (low, high))
}

/// Sorts the edges of one bucket, by finer buckets that mostly hold one edge or none.
fn sort_into(parts: &[&[Edge]], target: &mut [Edge]) {
    let bits = parts.iter().flat_map(|part| part.iter().map(|edge| edge.weight.to_bits()));
    let Some(range) = bits.map(|bits| (bits, bits)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
        return;
    };
    let starts = Buckets::between(range, 2 * target.len()).distribute(parts, target);
    for run in
        starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize).filter(|run| run.len() > SHORT_RUN)
    {
        match run.len() < TASK {
            true => sort_here(&mut target[run]),
            false => target[run].par_sort_unstable_by_key(Edge::key),
        }
    }
    for next in 1..target.len() {
        let (edge, mut place) = (target[next], next);
        while place > 0 && edge.precedes(&target[place - 1]) {
            (target[place], place) = (target[place - 1], place - 1);
        }
        target[place] = edge;
    }
}

/// Equal ranges of a weight's bits. The first and the last also take what lies beyond.
struct Buckets {
    lowest: u64,
    shift: u32,
    count: usize,
}

impl Buckets {
    fn between((lowest, highest): (u64, u64), count: usize) -> Self {
        Self { lowest, shift: u64::BITS - ((highest - lowest) / count as u64).leading_zeros(), count }
    }

    #[inline]
    fn of(&self, edge: &Edge) -> usize {
        (edge.weight.to_bits().saturating_sub(self.lowest) >> self.shift).min(self.count as u64 - 1) as usize
    }

    /// Copies the edges into `target` bucket by bucket. Returns where each bucket starts, and where the last ends.
    fn distribute(&self, parts: &[&[Edge]], target: &mut [Edge]) -> Vec<u32> {
        let (edges, mut starts) = (parts.iter().copied().flatten(), vec![0; self.count + 1]);
        edges.clone().for_each(|edge| starts[self.of(edge)] += 1);
        (1..=self.count).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        edges.for_each(|edge| {
            let start = &mut starts[self.of(edge)];
            *start -= 1;
            target[*start as usize] = *edge;
        });
        starts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::mix;

    #[test]
    fn gives_the_order_of_a_comparison_sort() {
        let weights: [fn(u64) -> f64; 5] = [
            |draw| (draw >> 11) as f64,
            |draw| (draw % 7) as f64,
            |draw| f64::from_bits(draw >> 2),
            |draw| if draw % 3 == 0 { f64::INFINITY } else { 1.0 + (draw % 1000) as f64 * f64::EPSILON },
            |_| 0.0,
        ];
        for weight in weights {
            let edge = |at: u64| Edge {
                weight: weight(mix(1, at)),
                distance: (mix(2, at) % 3) as f64,
                a: mix(3, at) as u32,
                b: at as u32,
            };
            let mut edges = Vec::from_iter((0..2 * TASK as u64 + 5).map(edge));
            let mut expected = edges.clone();
            sort_here(&mut expected);
            sort(&mut edges);
            assert!(edges == expected);
        }
    }
}
