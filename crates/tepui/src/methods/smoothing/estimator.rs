//! Graph smoothing as a transformer, for pictures and for methods that do not smooth by themselves.

use super::layout::{COMPARED, MAX_COMPONENTS, lay_out, place_among};
use super::spreading::spread_out;
use crate::data::{Data, Metric, NONE, Points, Transformed, check_transform};
use crate::error::require;
use crate::graph::footprint::SPREADING_BYTES;
use crate::graph::{DensityGraph, GraphParams, Nearest, Queries};
use crate::parallel::indices_where;
use crate::params::parameters;
use crate::{Monitor, Result};

/// Lays the exact neighbour graph out in a few dimensions, where its communities are dense and apart.
///
/// It keeps who is near whom, but not how near: densities and outlier scores in the new space say little
/// about the old one. It needs a few hundred rows to help.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GraphSmoothing {
    /// From 1 to 32; 8 by default. With 2 it makes a picture.
    pub n_components: usize,
    /// Euclidean, the default, or cosine.
    pub metric: Metric,
}

parameters!(GraphSmoothing { n_components, metric });

impl Default for GraphSmoothing {
    fn default() -> Self {
        Self { n_components: 8, metric: Metric::default() }
    }
}

/// A fitted [`GraphSmoothing`].
#[derive(Debug, Clone)]
pub struct Smoothing {
    pub(crate) graph: DensityGraph,
    pub(crate) positions: Vec<f32>,
}

impl GraphSmoothing {
    /// Refuses bad parameters, before any rows are read.
    pub fn check(&self) -> Result<()> {
        check_transform(self.metric, None)?;
        check_components(self.n_components)
    }

    /// Lays the rows out. Equal rows count as one, and so weights matter only where they are 0.
    pub fn fit(&self, data: &Data, monitor: &Monitor) -> Result<Smoothing> {
        self.check()?;
        let Self { n_components, metric } = *self;
        DensityGraph::prepare(data, &GraphParams::new(metric, 2), COMPARED, monitor)?
            .smooth(n_components, monitor)
    }
}

pub(crate) fn check_components(n_components: usize) -> Result<()> {
    require!(n_components >= 1, "n_components", "must be at least 1, got 0");
    require!(
        n_components <= MAX_COMPONENTS,
        "n_components",
        "must be at most {MAX_COMPONENTS}, got {n_components}"
    );
    Ok(())
}

impl DensityGraph {
    /// Two coordinates for each row that keep clusters apart, under any metric: [`GraphSmoothing`] with two
    /// components from the neighbours that the graph already has, spread out so that area follows size.
    pub fn picture(&self, monitor: &Monitor) -> Result<Transformed> {
        let mut layout = self.smooth(2, monitor)?;
        spread_out(&mut layout.positions, monitor)?;
        layout.fitted(monitor)
    }

    pub(crate) fn smooth(&self, n_components: usize, monitor: &Monitor) -> Result<Smoothing> {
        let lists = self.lists(COMPARED, monitor)?;
        self.reserve_per_row(SPREADING_BYTES)?;
        let positions = lay_out(&lists, self.n_items(), n_components, monitor)?;
        Ok(Smoothing { graph: self.clone(), positions })
    }
}

impl Smoothing {
    /// The graph that was laid out.
    pub fn graph(&self) -> &DensityGraph {
        &self.graph
    }

    /// The number of columns that it gives.
    pub fn n_components(&self) -> usize {
        self.positions.len() / self.graph.n_items()
    }

    /// The positions of the fitted rows. It equals their [`transform`](Self::transform), without the search.
    pub fn fitted(&self, monitor: &Monitor) -> Result<Transformed> {
        let (rows, n_columns) = (self.graph.rows(), self.n_components());
        let mut values = vec![f64::NAN; rows.len() * n_columns];
        for (target, &item) in
            values.chunks_exact_mut(n_columns).zip(&rows.item_of_row).filter(|row| *row.1 != NONE)
        {
            self.copy(item, target);
        }
        let guests = self.place(&rows.guest_points, &vec![true; rows.guests.len()], monitor)?;
        for (&row, position) in rows.guests.iter().zip(guests.chunks_exact(n_columns)) {
            values[row as usize * n_columns..][..n_columns].copy_from_slice(position);
        }
        Ok(Transformed { values, n_columns })
    }

    /// Places new rows among their nearest fitted ones. A row equal to a fitted one takes its position.
    pub fn transform(&self, data: &Data, monitor: &Monitor) -> Result<Transformed> {
        let (points, usable) = self.graph.space()?.read(data)?;
        Ok(Transformed { values: self.place(&points, &usable, monitor)?, n_columns: self.n_components() })
    }

    fn copy(&self, item: u32, target: &mut [f64]) {
        target
            .iter_mut()
            .zip(&self.positions[item as usize * self.n_components()..])
            .for_each(|(to, &from)| *to = from.into());
    }

    fn place(&self, points: &Points, usable: &[bool], monitor: &Monitor) -> Result<Vec<f64>> {
        let (space, lists, dim) =
            (self.graph.space()?, self.graph.lists(COMPARED, monitor)?, self.n_components());
        let ids = indices_where(usable.len(), |row| usable[row]);
        monitor.begin("placing new rows", ids.len())?;
        let position = |_, nearest: Nearest| {
            let (nearest, mut position) = (nearest.finish(), vec![f64::NAN; dim]);
            match nearest.first() {
                Some(&(reduced, item)) if space.scale.expand(reduced) == 0.0 => {
                    self.copy(item, &mut position)
                }
                _ => place_among(
                    &Vec::from_iter(nearest.iter().map(|near| near.1)),
                    &lists,
                    &self.positions,
                    &mut position,
                ),
            }
            position
        };
        let placed =
            space.search(Queries::New(points), &ids, monitor, |_| Nearest::new(COMPARED), position)?;
        let mut values = vec![f64::NAN; usable.len() * dim];
        let targets = values.chunks_exact_mut(dim).zip(usable).filter(|row| *row.1);
        targets.zip(placed).for_each(|((target, _), position)| target.copy_from_slice(&position));
        Ok(values)
    }
}
