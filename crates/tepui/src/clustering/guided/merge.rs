//! Agglomeration of the pieces, the likeliest pair first, while the [evidence](super::evidence) says that they are one
//! class.

use std::collections::{BTreeMap, BinaryHeap};

use super::cells::Cells;
use super::evidence::{Bond, Evidence, Region};
use super::split::Pieces;
use crate::data::NONE;
use crate::select::{Known, Selection};
use crate::union_find::UnionFind;

/// The pieces of the clusters that hold a named item, and the bonds between them.
pub(super) struct Regions {
    sets: UnionFind,
    /// Both are valid at the roots of `sets`.
    regions: Vec<Region>,
    bonds: Vec<BTreeMap<u32, Bond>>,
    /// How many more regions there are than there were clusters.
    surplus: isize,
    evidence: Evidence,
}

impl Regions {
    /// `typicality` has a weight for each item, which is 0 unless a label or a pair names it.
    pub fn new(cells: &Cells, pieces: &Pieces, known: &Known, typicality: &[f32]) -> Self {
        let count = pieces.origins.len();
        let n_clusters = pieces.origins.iter().max().map_or(0, |&last| last as usize + 1);
        let mut is_concerned = vec![false; n_clusters];
        for (&cell, _) in cells.of_item.iter().zip(typicality).filter(|item| *item.1 > 0.0) {
            is_concerned[cells.clusters[cell as usize] as usize] = true;
        }
        let mut sizes = vec![0.0; n_clusters];
        for (&cluster, mass) in cells.clusters.iter().zip(&cells.masses).filter(|cell| *cell.0 != NONE) {
            sizes[cluster as usize] += mass;
        }
        let mut all = Self {
            sets: UnionFind::new(count),
            regions: pieces.origins.iter().map(|&origin| Region::of(origin)).collect(),
            bonds: vec![BTreeMap::new(); count],
            surplus: (count - n_clusters) as isize,
            evidence: Evidence::new(known, &sizes),
        };
        all.add_graph(cells, pieces, &is_concerned);
        all.add_guidance(|item| pieces.of_cell[cells.of_item[item as usize] as usize], known, typicality);
        // The pieces of a cluster may come together again even if they do not touch.
        let largest = pieces.largest(cells);
        for (piece, &origin) in (0..).zip(&pieces.origins) {
            all.bind(piece, largest[origin as usize], Bond::default());
        }
        all
    }

    fn add_graph(&mut self, cells: &Cells, pieces: &Pieces, is_concerned: &[bool]) {
        let (mut leaks, mut volumes) =
            (vec![0.0; is_concerned.len()], vec![f64::MIN_POSITIVE; is_concerned.len()]);
        let takes_part = |cell: usize| is_concerned.get(cells.clusters[cell] as usize) == Some(&true);
        for cell in (0..cells.len()).filter(|&cell| takes_part(cell)) {
            let (cluster, piece, degree) =
                (cells.clusters[cell], pieces.of_cell[cell], cells.graph.degree(cell));
            let region = &mut self.regions[piece as usize];
            region.cells += 1.0;
            region.mass += cells.masses[cell];
            region.volume += degree;
            volumes[cluster as usize] += degree;
            for &(other, cut) in cells.graph.of(cell) {
                let (other, other_piece) = (other as usize, pieces.of_cell[other as usize]);
                if other_piece != piece {
                    leaks[cluster as usize] += if cells.clusters[other] == cluster { 0.0 } else { cut };
                    if other > cell && takes_part(other) {
                        self.bind(piece, other_piece, Bond { cut, ..Bond::default() });
                    }
                }
            }
        }
        for (region, &cluster) in self.regions.iter_mut().zip(&pieces.origins) {
            region.leak = leaks[cluster as usize] / volumes[cluster as usize];
        }
    }

    fn add_guidance(&mut self, piece_of: impl Fn(u32) -> u32, known: &Known, typicality: &[f32]) {
        let weight = |item: u32| Evidence::weight(typicality[item as usize]);
        for (pairs, is_must_link) in [(&known.must_link, true), (&known.cannot_link, false)] {
            for &(a, b) in pairs.iter().filter(|&&(a, b)| weight(a) * weight(b) > 0.0) {
                let mut bond = Bond::default();
                *(if is_must_link { &mut bond.must_links } else { &mut bond.cannot_links }) =
                    weight(a) * weight(b);
                self.bind(piece_of(a), piece_of(b), bond);
            }
        }
        // A labelled item counts once, however many equal rows or how much weight it has.
        for (item, class) in known.counts.majorities().into_iter().filter(|label| weight(label.0) > 0.0) {
            *self.regions[piece_of(item) as usize].labels.entry(class).or_default() += weight(item);
        }
        // Each piece may join the one with most labels of its class, even if the two do not touch.
        let mut labels: Vec<(u32, f64, u32)> = (self.regions.iter().zip(0..))
            .flat_map(|(region, piece)| {
                region.labels.iter().map(move |(&class, &weight)| (class, weight, piece))
            })
            .collect();
        labels.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        for class in labels.chunk_by(|a, b| a.0 == b.0) {
            class.iter().for_each(|label| self.bind(class[0].2, label.2, Bond::default()));
        }
    }

    fn bind(&mut self, a: u32, b: u32, bond: Bond) {
        if a != b {
            self.bonds[a as usize].entry(b).or_default().add(bond);
            self.bonds[b as usize].entry(a).or_default().add(bond);
        }
    }

    /// Merges the pieces, and returns the representative of each one's region. If the selection has `n_clusters`,
    /// splits are undone until the number of clusters is what it was.
    pub fn decide(mut self, selection: &Selection) -> Vec<u32> {
        let keeps_count = selection.n_clusters.is_some();
        let fits = |a: &Region, b: &Region| selection.allows(a.mass + b.mass);
        let is_undisputed =
            |a: &Region, b: &Region, bond: Bond| a.origin() == b.origin() && !bond.is_disputed(a, b);
        self.merge_while(keeps_count, |_, a, b, bond| {
            (is_undisputed(a, b, bond) && bond.cut > 0.0).then(|| bond.contact(a, b))
        });
        self.merge_while(keeps_count, |evidence, a, b, bond| {
            let odds = match (a.origin() == b.origin(), bond.is_disputed(a, b)) {
                (true, true) => evidence.for_undoing_split(a, b, bond),
                (true, false) if bond.cut > 0.0 => f64::MAX,
                _ => evidence.for_joining(a, b, bond),
            };
            (odds > 0.0 && fits(a, b)).then_some(odds)
        });
        self.merge_while(keeps_count, |_, a, b, bond| {
            (is_undisputed(a, b, bond) && fits(a, b)).then_some(0.0)
        });
        if keeps_count {
            self.merge_while(keeps_count, |evidence, a, b, bond| {
                (a.shares_an_origin(b) && fits(a, b)).then(|| evidence.for_undoing_split(a, b, bond))
            });
        }
        (0..self.regions.len() as u32).map(|piece| self.sets.find(piece)).collect()
    }

    /// Merges the pairs that have a rank, the highest first. Ranks in the queue may be stale, so each is taken again when its
    /// turn comes. Pairs that a merge gave a rank are found by the next pass.
    fn merge_while(
        &mut self,
        keeps_count: bool,
        rank: impl Fn(&Evidence, &Region, &Region, Bond) -> Option<f64>,
    ) {
        let entry = |all: &Self, a: u32, b: u32| {
            let bond = *all.bonds[a as usize].get(&b)?;
            let bits = rank(&all.evidence, &all.regions[a as usize], &all.regions[b as usize], bond)?
                .to_bits() as i64;
            // The bits of negative numbers run backwards.
            Some((if bits < 0 { bits ^ i64::MAX } else { bits }, a, b))
        };
        loop {
            let pairs =
                (0..).zip(&self.bonds).flat_map(|(a, bonds)| bonds.range(a..).map(move |bond| (a, *bond.0)));
            let mut queue: BinaryHeap<_> = pairs.filter_map(|(a, b)| entry(self, a, b)).collect();
            if queue.is_empty() {
                return;
            }
            while let Some((queued, a, b)) = queue.pop() {
                if keeps_count && self.surplus <= 0 {
                    return;
                }
                let [a, b] = [a, b].map(|piece| self.sets.find(piece));
                match entry(self, a.min(b), a.max(b)) {
                    Some(fresh) if fresh.0 < queued => queue.push(fresh),
                    Some(_) => self.merge(a, b),
                    None => {}
                }
            }
        }
    }

    fn merge(&mut self, a: u32, b: u32) {
        let Some((kept, gone)) = self.sets.unite(a, b) else { return };
        let region = std::mem::take(&mut self.regions[gone as usize]);
        self.regions[kept as usize].absorb(region);
        for (other, bond) in std::mem::take(&mut self.bonds[gone as usize]) {
            self.bonds[other as usize].remove(&gone);
            self.bind(kept, other, bond);
        }
        self.surplus -= 1;
    }
}
