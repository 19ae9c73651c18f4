//! What every task of a fit must agree on.

use super::packet::{Kind, Packet, each};
use super::regions::count_regions;
use crate::Result;
use crate::data::{Data, MAX_ROWS, Metric, NARROW, Points, Values, witness};
use crate::error::{refuse, require};
use crate::graph::{CoreDistance, FEWEST_ROWS, GROUP_NEIGHBOURS, GraphParams, tile_list_width};
use crate::hierarchy::check_cluster_size;
use crate::methods::hdbscan::{Hdbscan, Smooth};

/// A pair of blocks this long takes minutes, which is as much as should be lost with a worker.
const LONGEST_BLOCK: usize = 1 << 18;
/// A task holds two blocks and a joined copy of them, and the worker fetches those of the next meanwhile.
const BLOCKS_IN_MEMORY: usize = 16;
/// Tasks grow with the square of the blocks, and no scheduler holds more than these make.
const MOST_BLOCKS: usize = 2048;

/// The processes that will run the tasks. They decide the number of blocks, and never change a result.
#[derive(Debug, Clone, Copy, Default)]
pub struct Workers {
    /// How many there are.
    pub count: usize,
    /// The bytes that one task may use, if there is a limit.
    pub memory: Option<usize>,
    /// The rows of a block, in place of a choice from the other two.
    pub block_size: Option<usize>,
}

/// Looks at one partition of the rows.
pub fn partition_shape(data: &Data, metric: Metric) -> Packet {
    let double = matches!(data.stored(), Values::F64(_)) || metric == Metric::Correlation;
    let shape = Kind::Shape.write().size(data.n_rows()).size(data.n_columns());
    shape.size(if double { 8 } else { 4 }).array(&[witness(data, metric)]).0
}

/// The parameters of a fit, the shape of its rows, and the number of blocks.
#[derive(Debug, Clone)]
pub struct Plan {
    pub(super) metric: Metric,
    pub(super) min_samples: usize,
    /// How many neighbours of each item come back with the tree.
    pub(super) neighbours: usize,
    pub(super) n_columns: usize,
    pub(super) n_blocks: usize,
    /// 0 for an exact fit.
    pub(super) n_regions: usize,
    /// The first row of each partition, and the number of all.
    pub(super) starts: Vec<u64>,
    witness: f64,
}

impl Plan {
    /// Refuses parameters that need all rows in one place, or that no fit takes. Otherwise it returns `min_samples`.
    pub fn check(hdbscan: &Hdbscan) -> Result<usize> {
        let Hdbscan { min_cluster_size, min_samples, metric, core_distance, selection, smooth, .. } =
            *hdbscan;
        require!(smooth != Smooth::Always, "smooth", "needs all rows in one place, and so no fit by blocks");
        let samples = min_samples.unwrap_or(min_cluster_size).fixed().unwrap_or(FEWEST_ROWS);
        min_cluster_size.fixed().map_or(Ok(()), check_cluster_size)?;
        require!(samples >= 1, "min_samples", "must be at least 1, got 0");
        require!(
            metric.checked()? != Metric::Precomputed,
            "metric",
            "cannot be precomputed in a fit by blocks"
        );
        require!(
            !metric.is_paired() && !metric.is_whitened(),
            "metric",
            "cannot be {} in a fit by blocks",
            metric.name()
        );
        let shaping = hdbscan.shaping_parameter();
        require!(shaping.is_none(), shaping.unwrap_or_default(), "must keep its default in a fit by blocks");
        require!(core_distance == CoreDistance::Knn, "core_distance", "must be knn in a fit by blocks");
        selection.check().map(|()| samples)
    }

    /// Plans the fit of the partitions whose `shapes` are given, in the order of their rows.
    pub fn new(hdbscan: &Hdbscan, workers: Workers, shapes: &[&[u64]]) -> Result<Self> {
        let (min_samples, metric) = (Self::check(hdbscan)?, hdbscan.metric.checked()?);
        require!(workers.block_size != Some(0), "block_size", "must be at least 1, got 0");
        let shapes = each(shapes, |packet| {
            let mut shape = Kind::Shape.read(packet)?;
            Ok((shape.size()?, shape.size()?, shape.size()?, shape.value::<f64>()?))
        })?;
        let Some(&(_, n_columns, value_bytes, _)) = shapes.first() else { refuse!("the data has no rows") };
        let (mut starts, mut n_rows, mut witness) = (vec![0], 0, 0.0);
        for (rows, columns, _, value) in shapes {
            if columns != n_columns {
                refuse!("row {n_rows} has {columns} columns, but the rows before it have {n_columns}");
            }
            (n_rows, witness) = (n_rows + rows, value.max(witness));
            starts.push(n_rows as u64);
        }
        if n_rows > MAX_ROWS {
            refuse!("the data has {n_rows} rows, and the limit is {MAX_ROWS}");
        }
        let neighbours = hdbscan.neighbours();
        let mut plan =
            Self { metric, min_samples, neighbours, n_columns, n_blocks: 0, n_regions: 0, starts, witness };
        plan.form()?;
        if n_columns > NARROW {
            plan.n_blocks = plan.count_blocks(workers, value_bytes)?;
        }
        let search = GraphParams::new(metric, min_samples).searching(hdbscan.search());
        if search.has_approximate_search(n_columns) && n_rows >= search.approximate_from() {
            plan.n_regions = count_regions(n_rows);
        }
        Ok(plan)
    }

    fn count_blocks(&self, workers: Workers, value_bytes: usize) -> Result<usize> {
        let (n_rows, row_bytes) = (self.n_rows(), value_bytes * self.n_columns + 32 * self.width());
        let fitting = workers.memory.map_or(LONGEST_BLOCK, |bytes| bytes / BLOCKS_IN_MEMORY / row_bytes);
        let size = workers.block_size.unwrap_or(fitting.clamp(1, LONGEST_BLOCK));
        require!(
            n_rows.div_ceil(size) <= MOST_BLOCKS,
            "block_size",
            "must be at least {} for {n_rows} rows, since the limit is {MOST_BLOCKS} blocks, but is {size}; \
             by default it follows from the workers' memory",
            n_rows.div_ceil(MOST_BLOCKS)
        );
        // About three pairs for each worker keep all of them busy.
        let busy = if workers.block_size.is_some() { 1 } else { (8 * workers.count).isqrt().max(4) };
        Ok(n_rows.div_ceil(size).max(busy))
    }

    /// The number of blocks. It is 0 for rows of up to 32 columns, which go to [`whole`](Self::whole): they
    /// take no more room than their tree, and a kd-tree on one machine needs far less than all pairs.
    pub fn n_blocks(&self) -> usize {
        self.n_blocks
    }

    /// The number of regions of an approximate fit, or 0 for an exact one.
    pub fn n_regions(&self) -> usize {
        self.n_regions
    }

    pub(super) fn n_rows(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    /// The length of the neighbour lists.
    pub(super) fn width(&self) -> usize {
        let least = if self.n_regions > 0 { GROUP_NEIGHBOURS } else { 0 };
        tile_list_width(self.min_samples - 1).max(self.neighbours).max(least).min(self.n_rows())
    }

    /// No points, in the form that all rows together would be read in.
    pub(super) fn form(&self) -> Result<Points<'static>> {
        let row = vec![self.witness; self.n_columns];
        Ok(Points::read(&Data::dense(&row[..], self.n_columns)?, self.metric, None)?.0.select(&[]))
    }

    /// The plan as it travels to the workers.
    pub fn to_packet(&self) -> Packet {
        let power = if let Metric::Minkowski(p) = self.metric { &[p][..] } else { &[] };
        let metric = Kind::Plan.write().array(self.metric.name().as_bytes()).array(power);
        let sizes = [self.min_samples, self.neighbours, self.n_columns, self.n_blocks, self.n_regions];
        sizes
            .into_iter()
            .fold(metric, |plan, size| plan.size(size))
            .array(&self.starts)
            .array(&[self.witness])
            .0
    }

    /// Reads what [`to_packet`](Self::to_packet) wrote.
    pub fn from_packet(packet: &[u64]) -> Result<Self> {
        let mut plan = Kind::Plan.read(packet)?;
        Ok(Self {
            metric: Metric::named(&String::from_utf8_lossy(plan.array()?), plan.array()?.first().copied())?,
            min_samples: plan.size()?,
            neighbours: plan.size()?,
            n_columns: plan.size()?,
            n_blocks: plan.size()?,
            n_regions: plan.size()?,
            starts: plan.array()?.to_vec(),
            witness: plan.value()?,
        })
    }
}
