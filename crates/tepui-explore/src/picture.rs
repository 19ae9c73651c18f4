//! Where each row is drawn.

use serde::Serialize;
use tepui::{DensityGraph, Metric, Monitor};
use tepui_io::{Features, Matrix, Table};
use ts_rs::TS;

use crate::Result;

/// Axes whose ranges differ by more than this are stretched to fill the view.
const MAX_ASPECT: f64 = 8.0;

/// Equal rows are drawn as a pile if they are at least this share of all, and `LEAST_PILE` rows.
const PILE_SHARE: f64 = 0.005;
const LEAST_PILE: usize = 5;

/// What the positions mean.
#[derive(Serialize, TS)]
pub(crate) struct Frame {
    /// Those of the axes. A layout has none.
    names: Option<[String; 2]>,
    /// The values that -1 and 1 stand for.
    extents: [[f64; 2]; 2],
    /// The width over the height, unless the axes are stretched to fill the view.
    aspect: Option<f64>,
    /// The number of rows without a position.
    hidden: usize,
    /// The first row of each large pile of equal rows, and their number. As dots they would look like one row.
    piles: Vec<(usize, usize)>,
}

/// Two coordinates for each row.
pub struct Picture {
    /// From -1 to 1 on each axis, so that single precision keeps the detail of timestamps and of metres.
    pub(crate) positions: Vec<[f32; 2]>,
    /// The values that -1 and 1 stand for.
    extents: [[f64; 2]; 2],
    pub(crate) names: Option<[String; 2]>,
}

impl Picture {
    /// The most features that [`of_features`](Self::of_features) can draw as they are.
    pub const MAX_FEATURES: usize = 2;

    /// Given coordinates: a name and a value for each row, first across and then upwards.
    pub fn of_columns(across: (&str, &[f64]), upwards: (&str, &[f64])) -> Self {
        Self::new([across.1, upwards.1], Some([across.0.to_owned(), upwards.0.to_owned()]))
    }

    /// One or two features, drawn as the table has them. Places are a latitude and then a longitude.
    pub fn of_features(table: &Table, columns: &[String], metric: Metric) -> tepui_io::Result<Option<Self>> {
        if !(1..=Self::MAX_FEATURES).contains(&columns.len()) || metric == Metric::Precomputed {
            return Ok(None);
        }
        let Features { matrix, names, .. } = table.features_named(columns)?;
        let column = |at: usize| match &matrix {
            Matrix::F32(values) => values.iter().skip(at).step_by(names.len()).map(|&x| x.into()).collect(),
            Matrix::F64(values) => Vec::from_iter(values.iter().skip(at).step_by(names.len()).copied()),
        };
        Ok(match &names[..] {
            [north, east] if metric == Metric::Haversine => {
                Some(Self::of_columns((east, &column(1)), (north, &column(0))))
            }
            [x, y] => Some(Self::of_columns((x, &column(0)), (y, &column(1)))),
            [x] => {
                let rows = Vec::from_iter((0..table.row_count()).map(|row| row as f64));
                Some(Self::of_columns((x, &column(0)), ("row", &rows)))
            }
            _ => None,
        })
    }

    /// A layout of the neighbour graph that keeps clusters apart.
    pub(crate) fn of_graph(graph: &DensityGraph, monitor: &Monitor) -> Result<Self> {
        let values = graph.picture(monitor)?.values;
        let [x, y] = [0, 1].map(|at| Vec::from_iter(values.iter().skip(at).step_by(2).copied()));
        Ok(Self::new([&x, &y], None))
    }

    fn new(axes: [&[f64]; 2], names: Option<[String; 2]>) -> Self {
        let extents = axes.map(extent);
        let scaled = |axis: usize, row: usize| {
            let ([low, high], value) = (extents[axis], axes[axis][row]);
            // Halves, since the difference of two finite numbers may not be finite.
            let position = (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0) * 2.0 - 1.0;
            if value.is_finite() { position as f32 } else { f32::NAN }
        };
        let positions = (0..axes[0].len().min(axes[1].len())).map(|row| [scaled(0, row), scaled(1, row)]);
        Self { positions: positions.collect(), extents, names }
    }

    pub(crate) fn frame(&self, graph: &DensityGraph) -> Frame {
        let [width, height] = self.extents.map(|[low, high]| high - low);
        let aspect = Some(width / height).filter(|aspect| (1.0 / MAX_ASPECT..=MAX_ASPECT).contains(aspect));
        let hidden = self.positions.iter().filter(|[x, y]| x.is_nan() || y.is_nan()).count();
        Frame { names: self.names.clone(), extents: self.extents, aspect, hidden, piles: self.piles(graph) }
    }

    fn piles(&self, graph: &DensityGraph) -> Vec<(usize, usize)> {
        let mut piles = vec![(0, 0); graph.n_items()];
        for (row, &item) in graph.item_of_row().iter().enumerate() {
            match piles.get_mut(item as usize) {
                Some(pile @ (_, 0)) => *pile = (row, 1),
                // Given coordinates may put equal rows apart.
                Some((first, count)) if self.positions[*first] == self.positions[row] => *count += 1,
                _ => {}
            }
        }
        piles.retain(|pile| pile.1 >= LEAST_PILE.max((PILE_SHARE * graph.n_rows() as f64) as usize));
        piles
    }
}

/// The least and the largest finite value, moved apart if they are equal.
fn extent(values: &[f64]) -> [f64; 2] {
    let finite = values.iter().copied().filter(|value| value.is_finite());
    match finite.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x))) {
        (low, high) if low < high => [low, high],
        (only, high) if only == high => [only - only.abs().max(1.0) / 2.0, only + only.abs().max(1.0) / 2.0],
        _ => [0.0, 1.0],
    }
}
