//! Proposing splits: a cluster that holds groups which must be parted is divided among them by diffusion.

use std::collections::BTreeSet;

use super::cells::Cells;
use super::groups::Groups;
use crate::data::{NONE, mix};
use crate::graph::{SHORT, Smoother, WIDE};
use crate::parallel::tabulate;
use crate::{Monitor, Result, memory};

/// The most groups that divide one cluster, since each costs a diffusion. The others are parted by moving their rows.
const MAX_CLASSES: usize = 256;
const MAX_LINKED: usize = 16;

/// A division of the clusters. A cluster's first piece has the cluster's own number.
pub(super) struct Pieces {
    /// For each cell, its piece or `NONE`.
    pub of_cell: Vec<u32>,
    /// For each piece, its cluster.
    pub origins: Vec<u32>,
}

/// The cell of a named item, from which its group spreads within its cluster.
struct Seed {
    cell: usize,
    /// The place of its group among those of its cluster.
    rank: usize,
    strength: f32,
}

/// An item whose `typicality` is 0 is noise, and divides nothing.
pub(super) fn split(
    cells: &Cells,
    n_clusters: usize,
    groups: &Groups,
    typicality: &[f32],
    monitor: &Monitor,
) -> Result<Pieces> {
    let cell_of = |item: u32| cells.of_item[item as usize] as usize;
    let cluster_of =
        |item: u32| (typicality[item as usize] > 0.0).then(|| cells.clusters[cell_of(item)] as usize);
    let rivals = rivals(cluster_of, n_clusters, groups);
    let width = rivals.iter().map(Vec::len).max().unwrap_or(0);
    if width == 0 {
        return Ok(Pieces { of_cell: cells.clusters.clone(), origins: (0..n_clusters as u32).collect() });
    }
    let mut sizes = vec![0.0; groups.len()];
    groups.members.iter().for_each(|&(_, group)| sizes[group as usize] += 1.0);
    let seed = |&(item, group): &(u32, u32)| {
        let (cell, rank) = (cell_of(item), rivals[cluster_of(item)?].binary_search(&group).ok()?);
        // As in the classifier, each group has the same strength in all, so a stray row of a large one claims little.
        let strength = 1.0 / (sizes[group as usize] * cells.graph.degree(cell).max(1e-6));
        Some(Seed { cell, rank, strength: strength as f32 })
    };
    let seeds: Vec<Seed> = groups.members.iter().filter_map(seed).collect();
    let smoother = Smoother::along(&cells.graph, |cell, other| cells.clusters[cell] == cells.clusters[other]);
    let ranks = match width {
        ..=4 => diffuse::<4>(&smoother, &seeds, width, monitor)?,
        _ => diffuse::<16>(&smoother, &seeds, width, monitor)?,
    };
    Ok(Pieces::around(&seeds, &ranks, cells, n_clusters))
}

impl Pieces {
    /// A piece is connected, so that scattered wrong labels of one class do not bear each other out.
    fn around(seeds: &[Seed], ranks: &[u32], cells: &Cells, n_clusters: usize) -> Self {
        let Cells { clusters, graph, .. } = cells;
        let (mut of_cell, mut origins) = (vec![NONE; cells.len()], Vec::from_iter(0..n_clusters as u32));
        let mut has_piece = vec![false; n_clusters];
        for &Seed { cell, .. } in seeds {
            if of_cell[cell] == NONE {
                of_cell[cell] = clusters[cell];
                if std::mem::replace(&mut has_piece[clusters[cell] as usize], true) {
                    of_cell[cell] = origins.len() as u32;
                    origins.push(clusters[cell]);
                }
                graph.flood_from(vec![cell as u32], &mut of_cell, |_, other| {
                    (clusters[other], ranks[other]) == (clusters[cell], ranks[cell])
                });
            }
        }
        graph.flood(&mut of_cell, |cell, other| clusters[cell] == clusters[other]);
        let mut pieces = Self { of_cell, origins };
        let largest = pieces.largest(cells);
        for (piece, &cluster) in pieces.of_cell.iter_mut().zip(clusters).filter(|cell| *cell.0 == NONE) {
            *piece = largest.get(cluster as usize).copied().unwrap_or(NONE);
        }
        pieces
    }

    /// The heaviest piece of each cluster, indexed by cluster.
    pub fn largest(&self, cells: &Cells) -> Vec<u32> {
        let mut masses = vec![0.0; self.origins.len()];
        for (&piece, mass) in self.of_cell.iter().zip(&cells.masses).filter(|cell| *cell.0 != NONE) {
            masses[piece as usize] += mass;
        }
        let mut largest = Vec::from_iter(0..masses.len() as u32);
        for (piece, &origin) in self.origins.iter().enumerate() {
            if masses[piece] > masses[largest[origin as usize] as usize] {
                largest[origin as usize] = piece as u32;
            }
        }
        largest
    }
}

/// For each cluster, the groups in it that must be parted from another there, ascending.
fn rivals(cluster_of: impl Fn(u32) -> Option<usize>, n_clusters: usize, groups: &Groups) -> Vec<Vec<u32>> {
    let mut rivals = vec![BTreeSet::new(); n_clusters];
    for &(item, group) in groups.members.iter().filter(|member| groups.classes[member.1 as usize] != NONE) {
        if let Some(cluster) = cluster_of(item).filter(|&cluster| rivals[cluster].len() < MAX_CLASSES) {
            rivals[cluster].insert(group);
        }
    }
    rivals.iter_mut().filter(|own| own.len() == 1).for_each(BTreeSet::clear);
    // In the order of a hash, since the items are in that of their positions, and the first would all lie at one end.
    let mut within =
        Vec::from_iter(groups.cannot_link.iter().filter(|pair| cluster_of(pair.0) == cluster_of(pair.1)));
    within.sort_by_key(|&&(a, b)| mix(a.into(), b.into()));
    for &(a, b) in within {
        if let Some(cluster) = cluster_of(a).filter(|&cluster| rivals[cluster].len() + 2 <= MAX_LINKED) {
            rivals[cluster].extend([a, b].map(|item| groups.of_item[item as usize]));
        }
    }
    rivals.into_iter().map(Vec::from_iter).collect()
}

/// For each cell, the rank of the group whose diffusion is strongest there, or `NONE`. The first result is sharpened
/// and smoothed again, which draws a border to where the graph is thinnest. One solve serves all clusters, for `N`
/// ranks at a time.
fn diffuse<const N: usize>(
    smoother: &Smoother<f32>,
    seeds: &[Seed],
    width: usize,
    monitor: &Monitor,
) -> Result<Vec<u32>> {
    let n = smoother.degrees.len();
    memory::reserve(
        4.0 * n as f64 * (width + 4 * N) as f64,
        "use fewer classes, or a criterion other than auto",
    )?;
    let mut blocks = vec![vec![[0.0; N]; n]; width.div_ceil(N)];
    seeds.iter().for_each(|seed| blocks[seed.rank / N][seed.cell][seed.rank % N] = seed.strength);
    let smooth = |blocks: &mut Vec<Vec<[f32; N]>>, (shift, steps)| -> Result<()> {
        for block in blocks.iter_mut() {
            *block = smoother.solve(block, shift, steps, monitor)?;
        }
        for seed in seeds {
            blocks.iter_mut().for_each(|block| block[seed.cell] = [0.0; N]);
            blocks[seed.rank / N][seed.cell][seed.rank % N] = 1.0;
        }
        Ok(())
    };
    let strongest = |blocks: &[Vec<[f32; N]>], cell: usize| {
        let values = (0..).zip(blocks.iter().flat_map(|block| block[cell]));
        values.fold((NONE, 0.0), |best, value| if value.1 > best.1 { value } else { best })
    };
    smooth(&mut blocks, WIDE)?;
    let peaks = tabulate(n, |cell| strongest(&blocks, cell).1.max(f32::MIN_POSITIVE));
    for block in &mut blocks {
        *block = tabulate(n, |cell| {
            block[cell].map(|value| (value / peaks[cell]).max(1e-9).powi(2) * f32::from(value > 0.0))
        });
    }
    smooth(&mut blocks, SHORT)?;
    Ok(tabulate(n, |cell| strongest(&blocks, cell).0))
}
