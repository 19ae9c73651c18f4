//! Merging groups of items, two at a time, by how strongly the k-nearest-neighbour graph links them.
//!
//! The affinity of two groups is the weight of their arcs over what chance would give (average linkage, as in Paris;
//! Bonald et al. 2018), divided by the root of Ward's cost. The graph alone follows a few stray arcs between broad
//! topics of text, and Ward's cost alone cuts through curved classes of images.

use std::collections::BinaryHeap;

use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

use super::centres::Centres;
use super::{arcs, members};
use crate::data::NONE;
use crate::graph::{DensityGraph, NeighbourLists};
use crate::simd::{CACHE_LINE, prefetch, vectorized};
use crate::{Monitor, Result};

/// The neighbours that count as close. Farther ones leave a small topic however clear it is.
const CLOSE_NEIGHBOURS: usize = 10;
/// Any two groups count as linked by this share of chance, so that their means decide where arcs are few.
const BACKGROUND: f64 = 0.05;
/// Only groups that share an arc are compared, until this few are left or none shares one.
const FEW_GROUPS: usize = 64;
/// Each group is then compared with up to this many others, which bounds the work on a graph of many pieces.
const MOST_COMPARED: usize = 256;

/// The coordinates that the bound of an [`Offer`] reads.
const LEADING: usize = 64;

/// A weight of arcs, as a share of all: among all neighbours, and among the close ones.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Weight {
    pub all: f64,
    pub close: f64,
}

impl std::ops::AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.all += other.all;
        self.close += other.close;
    }
}

/// One of the given groups, or the merge of two earlier nodes.
#[derive(Debug, Clone, Default)]
pub(super) struct Node {
    pub children: Option<[usize; 2]>,
    pub n_items: f64,
    /// The share of all ends of arcs that lie in it.
    pub volume: f64,
    /// The share of all arcs that lie within it.
    pub inside: f64,
    /// The arcs between its children, both ways.
    pub cut: Weight,
    pub affinity: f64,
    /// The share of the variance that the groups leave unexplained after this merge; 1 without means.
    pub unexplained: f64,
}

/// The given groups, and then their merges in order. The last node holds all.
pub(super) struct Dendrogram {
    pub nodes: Vec<Node>,
    pub n_leaves: usize,
}

impl Dendrogram {
    /// Merges the groups that `labels` numbers. Groups of one family are merged before any of different families.
    pub fn new(
        graph: &DensityGraph,
        lists: &NeighbourLists,
        labels: &[i32],
        families: Option<&[i32]>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let groups = members(labels);
        monitor.begin("merging topics", groups.len())?;
        let mut merger = Merger::new(lists, labels, &groups, Centres::new(graph, &groups));
        if let Some(families) = families {
            merger.families = families.to_vec();
            merger.merge_families(monitor)?;
        }
        merger.families = vec![0; merger.nodes.len()];
        merger.merge_families(monitor)?;
        Ok(Self { nodes: merger.nodes, n_leaves: groups.len() })
    }

    /// The number of nodes that exist when `count` groups are left.
    pub fn nodes_at(&self, count: usize) -> usize {
        2 * self.n_leaves - count.clamp(1, self.n_leaves)
    }

    /// For each leaf, the highest node above it that is `kept`, or `NONE`.
    pub fn cover(&self, kept: impl Fn(usize) -> bool) -> Vec<u32> {
        let mut cover = vec![NONE; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if cover[index] == NONE && kept(index) {
                cover[index] = index as u32;
            }
            node.children.into_iter().flatten().for_each(|child| cover[child] = cover[index]);
        }
        cover.truncate(self.n_leaves);
        cover
    }
}

struct Merger {
    nodes: Vec<Node>,
    /// A later node that holds this one, or itself while it is not merged.
    merged_into: Vec<usize>,
    families: Vec<i32>,
    /// The arcs to other nodes, which may have been merged since.
    links: Vec<Vec<(usize, Weight)>>,
    /// Empty if the rows have no means. Reading them is most of the work, so they are in f32, around one of them and in
    /// units of the root of the total scatter.
    means: Vec<Vec<f32>>,
    /// Each node's offers to the earlier ones that it is linked to.
    offers: Vec<BinaryHeap<Offer>>,
    /// The best offer of each node. All of them would be too many to queue, since most go stale.
    queue: BinaryHeap<(u64, usize, usize, bool)>,
}

/// A merge that a node could make. Most never come up, so at first only the leading coordinates of the two means are
/// read, which gives an upper bound on the affinity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    /// The bits of the affinity, or of its bound. It is positive, and so orders as they do.
    affinity: u64,
    other: u32,
    is_exact: bool,
    /// The bits of the affinity before it is divided by the root of Ward's cost.
    linkage: u64,
}

impl Merger {
    fn new(lists: &NeighbourLists, labels: &[i32], groups: &[Vec<u32>], centres: Option<Centres>) -> Self {
        let outgoing = |items: &Vec<u32>| {
            let mut links: Vec<(usize, Weight)> = Vec::new();
            let mut own = Weight::default();
            for &item in items {
                for (place, (other, all)) in arcs(lists, item as usize).enumerate() {
                    let weight = Weight { all, close: if place < CLOSE_NEIGHBOURS { all } else { 0.0 } };
                    match labels[other] {
                        -1 => {}
                        label if label == labels[item as usize] => own += weight,
                        label => links.push((label as usize, weight)),
                    }
                }
            }
            (own, summed(links))
        };
        let outgoing: Vec<_> = groups.par_iter().map(outgoing).collect();
        // A total above 0 keeps the shares finite on a graph without arcs.
        let mut total = Weight { all: f64::EPSILON, close: f64::EPSILON };
        for (own, links) in &outgoing {
            total += *own;
            links.iter().for_each(|link| total += link.1);
        }
        let mut links = vec![Vec::new(); groups.len()];
        for (from, (_, own)) in outgoing.iter().enumerate() {
            for &(to, weight) in own {
                let share = Weight { all: weight.all / total.all, close: weight.close / total.close };
                links[from].push((to, share));
                links[to].push((from, share));
            }
        }
        let links: Vec<_> = links.into_par_iter().map(summed).collect();
        let (means, within, total_scatter) = match centres {
            Some(Centres { means, within, between, .. }) => {
                let unit = (within + between).sqrt();
                let narrowed = |mean: &Vec<f64>| {
                    mean.iter().zip(&means[0]).map(|(x, y)| ((x - y) / unit) as f32).collect()
                };
                (means.par_iter().map(narrowed).collect(), within, within + between)
            }
            None => (Vec::new(), 1.0, 1.0),
        };
        let leaf = |group: usize| {
            let inside = outgoing[group].0.all / total.all;
            let volume = inside + links[group].iter().map(|link| link.1.all).sum::<f64>() / 2.0;
            Node {
                n_items: groups[group].len() as f64,
                volume: volume.max(f64::EPSILON),
                inside,
                unexplained: within / total_scatter,
                ..Node::default()
            }
        };
        let nodes = (0..groups.len()).map(leaf).collect();
        let (merged_into, (families, queue)) = ((0..groups.len()).collect(), Default::default());
        let offers = vec![BinaryHeap::new(); 2 * groups.len()];
        Self { nodes, merged_into, families, links, means, offers, queue }
    }

    /// Merges until each family is one node.
    fn merge_families(&mut self, monitor: &Monitor) -> Result<()> {
        let mut left = self.unmerged().len();
        for node in self.unmerged() {
            self.update_links(node);
            self.offer_links(node);
        }
        loop {
            if left == FEW_GROUPS || self.queue.is_empty() {
                self.link_unlinked();
            }
            if self.queue.is_empty() {
                return Ok(());
            }
            while let Some((affinity, a, b, is_exact)) = self.queue.pop() {
                match [a, b].map(|node| self.merged_into[node] == node) {
                    [true, true] if is_exact => {
                        self.merge(a, b, f64::from_bits(affinity));
                        left -= 1;
                        break;
                    }
                    [true, _] => self.queue_best_offer(a, true),
                    [false, _] => {}
                }
            }
            monitor.advance(1)?;
        }
    }

    fn unmerged(&self) -> Vec<usize> {
        (0..self.nodes.len()).filter(|&node| self.merged_into[node] == node).collect()
    }

    /// Links the nodes of each family by arcs of no weight, so that they are compared.
    fn link_unlinked(&mut self) {
        let mut nodes = self.unmerged();
        nodes.sort_by_key(|&node| self.families[node]);
        let families = self.families.clone();
        for family in nodes.chunk_by(|&a, &b| families[a] == families[b]) {
            for (place, &node) in family.iter().enumerate() {
                let near = &family[place.saturating_sub(MOST_COMPARED / 2)..];
                self.links[node]
                    .extend(near.iter().take(MOST_COMPARED).map(|&other| (other, Weight::default())));
                self.update_links(node);
                self.offer_links(node);
            }
        }
    }

    /// Leaves one link to each other node that is not merged.
    fn update_links(&mut self, node: usize) {
        let mut links = std::mem::take(&mut self.links[node]);
        for (other, _) in &mut links {
            while self.merged_into[*other] != *other {
                self.merged_into[*other] = self.merged_into[self.merged_into[*other]];
                *other = self.merged_into[*other];
            }
        }
        links.retain(|link| link.0 != node);
        self.links[node] = summed(links);
    }

    /// Each pair is offered by its later node.
    fn offer_links(&mut self, node: usize) {
        let links = &self.links[node][..self.links[node].partition_point(|link| link.0 < node)];
        for mean in links.iter().filter_map(|link| self.means.get(link.0)) {
            (0..LEADING).step_by(CACHE_LINE / 4).for_each(|at| prefetch(mean, at));
        }
        let offer = |&(other, weight): &(usize, Weight)| {
            let chance = 2.0 * self.nodes[node].volume * self.nodes[other].volume;
            self.offer(node, other, weight.all / chance + BACKGROUND, LEADING)
        };
        let related = links.iter().filter(|link| self.families[link.0] == self.families[node]);
        self.offers[node] = related.map(offer).collect();
        self.queue_best_offer(node, false);
    }

    /// The offer that so many leading coordinates of the means give.
    fn offer(&self, node: usize, other: usize, linkage: f64, coordinates: usize) -> Offer {
        let cost = self.variance_lost(node, other, coordinates).map_or(1.0, |lost| lost.max(1e-100));
        Offer {
            affinity: (linkage / cost.sqrt()).to_bits(),
            other: other as u32,
            is_exact: self.means.get(node).is_none_or(|mean| mean.len() <= coordinates),
            linkage: linkage.to_bits(),
        }
    }

    /// Queues the best offer to a node that is not merged. With `refines`, one bound is first made exact.
    fn queue_best_offer(&mut self, node: usize, mut refines: bool) {
        while let Some(&best) = self.offers[node].peek() {
            let other = best.other as usize;
            let is_open = self.merged_into[other] == other;
            if is_open && (best.is_exact || !refines) {
                return self.queue.push((best.affinity, node, other, best.is_exact));
            }
            self.offers[node].pop();
            if is_open {
                let exact = self.offer(node, other, f64::from_bits(best.linkage), usize::MAX);
                self.offers[node].push(exact);
                refines = false;
            }
        }
    }

    /// Ward's cost in so many leading coordinates, as a share of the variance.
    fn variance_lost(&self, a: usize, b: usize, coordinates: usize) -> Option<f64> {
        let [m, n] = [a, b].map(|node| self.nodes[node].n_items);
        let len = self.means.get(a)?.len().min(coordinates);
        Some(f64::from(squared_distance(&self.means[a][..len], &self.means[b][..len])) * (m * n / (m + n)))
    }

    fn merge(&mut self, a: usize, b: usize, affinity: f64) {
        self.update_links(a);
        let cut = self.links[a].iter().find(|link| link.0 == b).map_or_else(Weight::default, |link| link.1);
        let (first, second, merged) = (&self.nodes[a], &self.nodes[b], self.nodes.len());
        let node = Node {
            children: Some([a, b]),
            n_items: first.n_items + second.n_items,
            volume: first.volume + second.volume,
            inside: first.inside + second.inside + cut.all,
            cut,
            affinity,
            unexplained: self.nodes[merged - 1].unexplained
                + self.variance_lost(a, b, usize::MAX).unwrap_or(0.0),
        };
        if !self.means.is_empty() {
            let [mut mean, other] = [a, b].map(|node| std::mem::take(&mut self.means[node]));
            let share = (second.n_items / node.n_items) as f32;
            mean.iter_mut().zip(other).for_each(|(own, other)| *own += share * (other - *own));
            self.means.push(mean);
        }
        self.nodes.push(node);
        self.families.push(self.families[a]);
        self.merged_into.push(merged);
        (self.merged_into[a], self.merged_into[b]) = (merged, merged);
        let links = [a, b].map(|node| std::mem::take(&mut self.links[node])).concat();
        self.links.push(links);
        (self.offers[a], self.offers[b]) = Default::default();
        self.update_links(merged);
        self.offer_links(merged);
    }
}

/// Summed in lanes, which is one fixed order and also what vectors do.
fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 32;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    vectorized!(simd => {
        let mut sums = [f32x16::splat(simd, 0.0); LANES / 16];
        for (a, b) in a.iter().zip(b) {
            for (half, sum) in sums.iter_mut().enumerate() {
                let difference = f32x16::from_slice(simd, &a[16 * half..][..16]) - f32x16::from_slice(simd, &b[16 * half..][..16]);
                *sum += difference * difference;
            }
        }
        for (sum, lanes) in sums.iter().zip(lanes.chunks_exact_mut(16)) {
            sum.store_slice(lanes);
        }
    });
    lanes.iter_mut().zip(a_rest.iter().zip(b_rest)).for_each(|(lane, (a, b))| *lane += (a - b) * (a - b));
    lanes.as_chunks::<8>().0.iter().map(|eight| eight.iter().sum::<f32>()).sum()
}

/// One link for each node, in order.
fn summed(mut links: Vec<(usize, Weight)>) -> Vec<(usize, Weight)> {
    links.sort_by_key(|link| link.0);
    links.dedup_by(|later, first| (later.0 == first.0).then(|| first.1 += later.1).is_some());
    links.shrink_to_fit();
    links
}
