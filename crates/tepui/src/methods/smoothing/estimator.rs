//! Graph smoothing as a transformer, for pictures and for methods that do not smooth by themselves.

use std::cell::LazyCell;

use super::layout::{COMPARED, MAX_COMPONENTS, ROUNDS, lay_out, place_among};
use super::spreading::spread_out;
use crate::data::{Data, Metric, NONE, Points, Transformed, check_transform, normalise};
use crate::error::require;
use crate::graph::footprint::SPREADING_BYTES;
use crate::graph::{DensityGraph, GraphParams, Nearest, Neighbors, Novelty, Queries, UNUSUAL};
use crate::parallel::indices_where;
use crate::params::parameters;
use crate::{Monitor, Result};

/// Lays the neighbour graph out in a few dimensions, where its communities are dense and apart.
///
/// It keeps who is near whom, but not how near: densities and outlier scores in the new space say little
/// about the old one. It needs a few hundred rows to help.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GraphSmoothing {
    /// From 1 to 32; 8 by default. With 2 it makes a picture.
    pub n_components: usize,
    /// Euclidean, the default, or cosine.
    pub metric: Metric,
    /// [`Neighbors::Auto`] by default.
    pub neighbors: Neighbors,
}

parameters!(GraphSmoothing { n_components, metric, neighbors });

impl Default for GraphSmoothing {
    fn default() -> Self {
        Self { n_components: 8, metric: Metric::default(), neighbors: Neighbors::Auto }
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
        let Self { n_components, metric, neighbors } = *self;
        DensityGraph::search(data, &GraphParams::new(metric, 2).searching(neighbors), COMPARED, monitor)?
            .smooth(n_components, ROUNDS, monitor)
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
        let mut layout = self.smooth(2, ROUNDS, monitor)?;
        spread_out(&mut layout.positions, monitor)?;
        layout.fitted_within(1.0, monitor)
    }

    pub(crate) fn smooth(&self, n_components: usize, rounds: usize, monitor: &Monitor) -> Result<Smoothing> {
        let lists = self.lists(COMPARED, monitor)?;
        self.reserve_per_row(SPREADING_BYTES)?;
        let positions = lay_out(&lists, self.n_items(), n_components, rounds, monitor)?;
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
        self.fitted_within(UNUSUAL, monitor)
    }

    fn fitted_within(&self, max_novelty: f64, monitor: &Monitor) -> Result<Transformed> {
        let (rows, n_columns) = (self.graph.rows(), self.n_components());
        let mut values = vec![f64::NAN; rows.len() * n_columns];
        for (target, &item) in
            values.chunks_exact_mut(n_columns).zip(&rows.item_of_row).filter(|row| *row.1 != NONE)
        {
            self.copy(item, target);
        }
        let (usable, novelty) = (vec![true; rows.guests.len()], self.graph.novelty_of_guests(monitor)?);
        let guests = self.place(&rows.guest_points, &usable, &novelty, max_novelty, monitor)?.values;
        for (&row, position) in rows.guests.iter().zip(guests.chunks_exact(n_columns)) {
            values[row as usize * n_columns..][..n_columns].copy_from_slice(position);
        }
        Ok(Transformed { values, n_columns, novelty: None })
    }

    /// Places new rows among their nearest fitted ones. A row equal to a fitted one takes its position.
    ///
    /// An [unusual](UNUSUAL) row is moved outside the layout, so that whatever follows sees that it is unlike the rest.
    pub fn transform(&self, data: &Data, monitor: &Monitor) -> Result<Transformed> {
        let placed = self.place_new(data, data.novelty_limit(UNUSUAL), monitor)?;
        Ok(Transformed { novelty: None, ..placed })
    }

    /// The positions of new rows with their novelty. Those beyond `max_novelty` are moved outside.
    pub(crate) fn place_new(&self, data: &Data, max_novelty: f64, monitor: &Monitor) -> Result<Transformed> {
        let (points, usable) = self.graph.space()?.read(data)?;
        self.place(&points, &usable, &self.graph.novelty_of(data, monitor)?, max_novelty, monitor)
    }

    fn copy(&self, item: u32, target: &mut [f64]) {
        target
            .iter_mut()
            .zip(&self.positions[item as usize * self.n_components()..])
            .for_each(|(to, &from)| *to = from.into());
    }

    fn place(
        &self,
        points: &Points,
        usable: &[bool],
        novelty: &Novelty,
        max_novelty: f64,
        monitor: &Monitor,
    ) -> Result<Transformed> {
        let (space, lists, dim) =
            (self.graph.space()?, self.graph.lists(COMPARED, monitor)?, self.n_components());
        let ids = indices_where(usable.len(), |row| usable[row]);
        monitor.begin("placing new rows", ids.len())?;
        let position = |id, nearest: Nearest| {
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
            (position, novelty.of(id, &nearest))
        };
        let placed =
            space.search(Queries::New(points), &ids, monitor, |_| Nearest::new(COMPARED), position)?;
        let (mut values, mut novelty) = (vec![f64::NAN; usable.len() * dim], vec![f64::NAN; usable.len()]);
        let outside = LazyCell::new(|| Outside::of(&self.positions, dim));
        for (&row, (mut position, own)) in ids.iter().zip(placed) {
            if own > max_novelty {
                outside.banish(&mut position);
            }
            values[row as usize * dim..][..dim].copy_from_slice(&position);
            novelty[row as usize] = own;
        }
        Ok(Transformed { values, n_columns: dim, novelty: Some(novelty) })
    }
}

/// A sphere around the layout, at twice the distance of its farthest row from its middle.
struct Outside {
    middle: Vec<f64>,
    radius: f64,
}

impl Outside {
    fn of(positions: &[f32], dim: usize) -> Self {
        let mean = |axis: usize| {
            positions[axis..].iter().step_by(dim).map(|&value| f64::from(value)).sum::<f64>()
                / (positions.len() / dim) as f64
        };
        let middle: Vec<f64> = (0..dim).map(mean).collect();
        let square = |row: &[f32]| {
            row.iter().zip(&middle).map(|(&value, mean)| (f64::from(value) - mean).powi(2)).sum()
        };
        // Neighbours lie about 1 apart in a layout, which is the least that "outside" can mean.
        let radius = 2.0 * positions.chunks_exact(dim).map(square).fold(1.0, f64::max).sqrt();
        Self { middle, radius }
    }

    /// Moves a position straight out to the sphere, so that it stays on the side of the rows most like it.
    fn banish(&self, position: &mut [f64]) {
        position.iter_mut().zip(&self.middle).for_each(|(value, middle)| *value -= middle);
        if position.iter().all(|&offset| offset == 0.0) {
            position[0] = 1.0;
        }
        normalise(position);
        position
            .iter_mut()
            .zip(&self.middle)
            .for_each(|(value, middle)| *value = middle + self.radius * *value);
    }
}
