//! A sieve that looks again, more closely, at the rows of a tile that leave many pairs undecided.
//!
//! A code's error grows with the row's distance from the centre. So codes around the centre of all rows can
//! tell tight clusters apart, but not the rows within one. A second look codes the rows around the tile's
//! columns, and a third does so in f32, for when one coordinate dwarfs the others.

use std::cell::OnceCell;
use std::sync::Arc;

use super::axis::NearCopies;
use super::codes::{Frame, Precision};
use super::dot::{DotPanel, DotSieve, LeastEstimates, vectors};
use super::floors::TileFloors;
use super::separation::Separation;
use super::{Hit, Panel, Sieve};
use crate::data::{Points, Vectors};
use crate::engine::search::Queries;
use crate::{Monitor, Result};

#[derive(Debug)]
pub(crate) struct Tiered {
    pub(crate) points: Arc<Points<'static>>,
    pub(crate) first: DotSieve,
}

impl Tiered {
    pub fn new(points: Arc<Points<'static>>, precision: Precision) -> Self {
        Self { first: DotSieve::new(vectors(&points), precision), points }
    }
}

impl Sieve for Tiered {
    fn name(&self) -> &'static str {
        if self.first.codes.precision == Precision::Int8 { "int8 tiles" } else { "f32 tiles" }
    }

    fn panel<'a>(&'a self, source: Queries<'a>, ids: &'a [u32]) -> Box<dyn Panel + 'a> {
        let columns = vectors(source.points(&self.points));
        let first = match source {
            Queries::Items => DotPanel::new(&self.first.frame, &self.first.codes, ids),
            Queries::New(_) => DotPanel::coding(&self.first.frame, columns, ids, self.first.codes.precision),
        };
        Box::new(TieredPanel {
            sieve: self,
            columns,
            ids,
            first,
            copies: OnceCell::new(),
            closer: Default::default(),
        })
    }

    fn separation(&self, blocks: &[&[u32]], monitor: &Monitor) -> Result<Separation> {
        Separation::measure(&self.first, blocks, monitor)
    }

    fn tiered(&self) -> Option<&Tiered> {
        Some(self)
    }
}

struct TieredPanel<'a> {
    sieve: &'a Tiered,
    columns: &'a Vectors<'a>,
    ids: &'a [u32],
    first: DotPanel,
    copies: OnceCell<NearCopies>,
    /// The columns around their own centre, in each precision.
    closer: [OnceCell<(Frame, DotPanel)>; 2],
}

impl Panel for TieredPanel<'_> {
    fn sift(&self, rows: &[u32], row_limits: &[f64], column_limits: &[f64], hits: &mut Vec<Hit>) {
        self.sift_in_tiers(rows, (row_limits, column_limits), None, hits);
    }

    fn sift_with_floors(
        &self,
        rows: &[u32],
        row_limits: &[f64],
        column_limits: &[f64],
        hits: &mut Vec<Hit>,
    ) -> TileFloors {
        let mut least = LeastEstimates::default();
        self.sift_in_tiers(rows, (row_limits, column_limits), Some(&mut least), hits);
        self.first.floors(&self.sieve.first.codes, rows, &least)
    }
}

impl TieredPanel<'_> {
    fn sift_in_tiers(
        &self,
        rows: &[u32],
        (row_limits, column_limits): (&[f64], &[f64]),
        least: Option<&mut LeastEstimates>,
        hits: &mut Vec<Hit>,
    ) {
        hits.clear();
        let first = &self.sieve.first.codes;
        let mut waiting = self.first.sift(first, rows, (row_limits, column_limits), true, least, hits);
        let items = vectors(&self.sieve.points);
        let may_be_far = |&row: &usize| NearCopies::may_be_far(items, rows[row], self.columns, self.ids);
        if waiting.first().into_iter().chain(waiting.last()).any(may_be_far) {
            let copies = self.copies.get_or_init(|| NearCopies::new(self.columns, self.ids));
            copies.sift(items, rows, &mut waiting, (row_limits, column_limits), hits);
        }
        for precision in [Precision::Int8, Precision::F32].into_iter().skip(first.precision as usize) {
            if waiting.is_empty() {
                break;
            }
            let (frame, panel) = self.closer[precision as usize].get_or_init(|| {
                let frame = Frame::around(self.columns, self.ids.len(), |at| self.ids[at] as usize, 9);
                let panel = DotPanel::coding(&frame, self.columns, self.ids, precision);
                (frame, panel)
            });
            let codes = frame.code(items, waiting.len(), |at| rows[waiting[at]] as usize, precision);
            let (ids, limits): (Vec<u32>, Vec<f64>) =
                (0..).zip(waiting.iter().map(|&row| row_limits[row])).unzip();
            let earlier = hits.len();
            let deferred =
                panel.sift(&codes, &ids, (&limits, column_limits), precision == Precision::Int8, None, hits);
            hits[earlier..].iter_mut().for_each(|hit| hit.row = waiting[hit.row as usize] as u32);
            waiting = deferred.into_iter().map(|at| waiting[at]).collect();
        }
    }
}
