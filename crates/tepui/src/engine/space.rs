//! Building a space, and asking it for distances.

use std::sync::Arc;

use super::choice::{Engine, EngineChoice};
use super::kd::KdTree;
use super::stretch::Stretch;
use crate::data::{Data, Items, Metric, NONE, Points, Rows, Scale};
use crate::device::Lease;
use crate::parallel::{gather, indices_where};
use crate::{Error, Monitor, Result};

/// Distinct rows, called items, each with the mass of the rows that equal it.
///
/// Items are numbered by content: narrow vectors in kd-tree order, those of an approximate search by their cells,
/// and all else by a hash.
#[derive(Debug, Clone)]
pub struct Space {
    pub(crate) points: Arc<Points<'static>>,
    pub(crate) engine: Arc<Engine>,
    pub(crate) stretch: Option<Arc<Stretch>>,
    pub(crate) scale: Scale,
    pub(crate) masses: Arc<Vec<f64>>,
    pub(crate) metric: Metric,
    pub(crate) n_columns: usize,
}

/// Checked rows, with the equal ones collapsed, that are yet to be numbered as items.
pub(crate) struct DistinctRows<'a> {
    data: &'a Data<'a>,
    metric: Metric,
    points: Points<'a>,
    items: Items,
    missing: Vec<u32>,
    guests: Vec<u32>,
    may_narrow: bool,
}

impl<'a> DistinctRows<'a> {
    pub fn of(data: &'a Data<'a>, metric: Metric, monitor: &Monitor) -> Result<Self> {
        monitor.begin("checking rows", 1)?;
        let metric = metric.checked()?;
        let (points, usable) = Points::read(data, metric, None)?;
        monitor.lease().check(&points)?;
        let weightless = |row: usize| data.weights.is_some_and(|weights| weights[row] == 0.0);
        let members = indices_where(usable.len(), |row| usable[row] && !weightless(row));
        if members.is_empty() {
            return Err(no_usable_row(metric));
        }
        let items = Items::collapse(&points, &members, data.weights);
        let outsiders = |keep: &(dyn Fn(usize) -> bool + Sync)| match members.len() == usable.len() {
            true => Vec::new(),
            false => indices_where(usable.len(), keep),
        };
        let (missing, guests) =
            (outsiders(&|row| !usable[row]), outsiders(&|row| usable[row] && weightless(row)));
        Ok(Self { data, metric, points, items, missing, guests, may_narrow: true })
    }

    /// The items will keep the type of the rows, even where f32 could hold every value.
    pub fn in_own_type(self) -> Self {
        Self { may_narrow: false, ..self }
    }

    /// All rows, as they were read.
    pub fn points(&self) -> &Points<'a> {
        &self.points
    }

    /// The row that stands for each set of equal ones, in an order that follows from their content.
    pub fn representatives(&self) -> Vec<u32> {
        self.items.representatives()
    }

    /// Numbers the items, and prepares to search for about `k` neighbours each. `order` may give each item's place
    /// among the representatives, unless the rows are narrow.
    pub fn index(
        self,
        order: Option<Vec<u32>>,
        k: usize,
        choice: EngineChoice,
        monitor: &Monitor,
    ) -> Result<(Space, Rows)> {
        let Self { data, metric, points, items, missing, guests, may_narrow } = self;
        monitor.begin("indexing", 1)?;
        let rows = items.representatives();
        let ordered = order.as_ref().map(|order| gather(&rows, 1, order));
        let (own, engine, own_order) =
            index(&points, &ordered.unwrap_or(rows), may_narrow, k, choice, monitor.lease());
        let (masses, item_of_row) = items.number(&order.unwrap_or(own_order), data.n_rows(), data.weights);
        let n_columns = data.n_columns();
        let scale = own.scale(metric, n_columns);
        let space =
            Space { points: own, engine, stretch: None, scale, masses: Arc::new(masses), metric, n_columns };
        let (weights, guest_points) = (data.weights.map(<[f64]>::to_vec), points.select(&guests));
        Ok((space, Rows { item_of_row, weights, missing, guests, guest_points }))
    }
}

impl Space {
    /// Checks and collapses the rows, and prepares to search for about `k` neighbours each.
    pub(crate) fn new(
        data: &Data,
        metric: Metric,
        k: usize,
        choice: EngineChoice,
        monitor: &Monitor,
    ) -> Result<(Self, Rows)> {
        DistinctRows::of(data, metric, monitor)?.index(None, k, choice, monitor)
    }

    /// A space of points that are in item order already, with the [`shape`](Self::shape) that they had.
    pub(crate) fn restore(
        points: Points<'static>,
        masses: Vec<f64>,
        shape: &[u32],
        (metric, n_columns): (Metric, usize),
        k: usize,
    ) -> Self {
        let tree = points.narrow().and_then(|(values, dim, _)| KdTree::with_shape(values, dim, shape));
        let (scale, points) = (points.scale(metric, n_columns), Arc::new(points));
        let engine = Arc::new(Engine::choose(&points, tree, k, EngineChoice::Auto, &Lease::default()));
        Self { points, engine, stretch: None, scale, masses: Arc::new(masses), metric, n_columns }
    }

    /// How the kd-tree divides the items, if there is one. It only affects speed.
    pub(crate) fn shape(&self) -> Vec<u32> {
        if let Engine::Kd(tree) = &*self.engine { tree.shape() } else { Vec::new() }
    }

    /// The space of some of the items, unstretched, and the number here of each of its items.
    pub(crate) fn subset(&self, items: &[u32], k: usize) -> (Self, Vec<u32>) {
        let (points, engine, order) =
            index(&self.points, items, false, k, EngineChoice::Auto, &Lease::default());
        let originals = gather(items, 1, &order);
        let masses = Arc::new(gather(&self.masses, 1, &originals));
        (Self { points, engine, masses, stretch: None, ..*self }, originals)
    }

    /// Checks new rows and brings them into the form of the items. Also tells which can be used.
    pub(crate) fn read<'a>(&self, data: &'a Data) -> Result<(Points<'a>, Vec<bool>)> {
        // Each new row's place, and its results.
        let bytes = data.copy_bytes(self.metric) + 160.0 * data.n_rows() as f64;
        crate::memory::reserve(bytes, "give the new rows in batches")?;
        self.points.read_alike(data, self.metric, self.n_columns)
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.masses.len()
    }

    pub(crate) fn n_pairs(&self) -> f64 {
        self.len() as f64 * (self.len() - 1) as f64 / 2.0
    }

    /// Whether there are no items, which is never so for a fitted graph.
    pub fn is_empty(&self) -> bool {
        self.masses.is_empty()
    }

    /// The mass of each item: the number, or the total weight, of its rows.
    pub fn masses(&self) -> &[f64] {
        &self.masses
    }

    /// The metric.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The number of columns of the data.
    pub fn n_columns(&self) -> usize {
        self.n_columns
    }

    /// The name of the engine that was chosen for this data.
    pub fn engine_name(&self) -> &'static str {
        self.engine.name()
    }

    /// The distance between two items.
    pub fn distance(&self, a: u32, b: u32) -> f64 {
        self.scale.expand(self.reduced(a, b))
    }

    /// The reduced distance between two items. `NONE`, which pads short lists, is infinitely far.
    #[inline(always)]
    pub(crate) fn reduced(&self, a: u32, b: u32) -> f64 {
        if b == NONE {
            return f64::INFINITY;
        }
        if a == b {
            return 0.0;
        }
        self.stretched(a, b, self.points.between(a, &self.points, b))
    }

    #[inline]
    pub(crate) fn stretched(&self, a: u32, b: u32, plain: f64) -> f64 {
        self.stretch.as_ref().map_or(plain, |stretch| plain * stretch.of(a, b))
    }

    #[inline]
    pub(crate) fn plain_limit(&self, item: u32, limit: f64) -> f64 {
        self.stretch.as_ref().map_or(limit, |stretch| stretch.plain_limit(item, limit))
    }
}

pub(crate) fn no_usable_row(metric: Metric) -> Error {
    let also = match metric {
        Metric::Cosine => ", or is all zero",
        Metric::Correlation => ", or is constant",
        _ => "",
    };
    Error::Data(format!("no row can be used: each has a missing or infinite value{also}"))
}

/// Copies the given rows in item order and builds their engine. Also returns each item's place in `rows`.
fn index(
    points: &Points,
    rows: &[u32],
    may_narrow: bool,
    k: usize,
    choice: EngineChoice,
    lease: &Lease,
) -> (Arc<Points<'static>>, Arc<Engine>, Vec<u32>) {
    let (tree, order) = match points.narrow() {
        Some((values, dim, _)) => {
            let (tree, order) = KdTree::build(gather(values, dim, rows), dim);
            (Some(tree), order)
        }
        None => (None, (0..rows.len() as u32).collect()),
    };
    let mut own = match (points, &gather(rows, 1, &order)) {
        (Points::Vectors(vectors), rows) if may_narrow => Points::Vectors(vectors.select_compactly(rows)),
        (_, rows) => points.select(rows),
    };
    if let (Points::Vectors(vectors), EngineChoice::Auto) = (&mut own, choice) {
        vectors.tabulate();
    }
    let own = Arc::new(own);
    let engine = Engine::choose(&own, tree, k, choice, lease);
    (own, Arc::new(engine), order)
}
