//! Regions of the neighbour graph: how strongly two are tied, and whether they are separate groups.
//!
//! The constants were chosen on the tuning half of the benchmark's sets; `docs/automatic-sizes.md` lists them.

use std::ops::AddAssign;

use libm::log;

use super::FEWEST_ROWS;

/// The cohesion that a single basin is assumed to have, since no merge made it.
const BASIN_TIE: f64 = 0.6;
/// A region that takes in another so many times smaller only gains a fringe, which says nothing of its own cohesion.
const FRINGE: f64 = 8.0;
/// About so many arcs cross a point on a line, where each item has 15 neighbours: 15² / 4.
const ARCS_AT_ONE_SPOT: f32 = 60.0;
/// Estimates of the intrinsic dimension beyond this are too rough to lower the bar for separate groups further.
const HIGHEST_DIMENSION: f64 = 8.0;

/// The arcs between two regions.
#[derive(Debug, Clone, Copy)]
pub(super) struct Border {
    weight: f64,
    /// The sum over the arcs of weight times density.
    density: f64,
    arcs: f32,
    /// The sparseness at the saddle between the regions: the least, over the arcs, of that of the sparser end.
    pub pass: f32,
}

/// A connected set of items.
#[derive(Debug, Clone, Copy)]
pub(super) struct Region {
    pub mass: f64,
    /// The number of items, with more for a pile. Evidence is counted in these, so the scale of the weights is no part of it.
    pub size: f64,
    /// The sum of the items' inverse dimensions, by size.
    inverse_dimension: f64,
    /// Over all arcs, once for each end that is here: their weight, and their weight times density.
    weight: f64,
    density: f64,
    /// The tie of the last merge that made it: its own weakest cut.
    cohesion: f64,
}

impl Border {
    /// The density as in three dimensions, whatever the true dimension, in which it could span too wide a range. Powers
    /// from 2 to 4 order the merges alike.
    #[inline]
    pub fn density_at(sparseness: f64) -> f64 {
        1.0 / (sparseness * sparseness * sparseness)
    }

    #[inline]
    pub fn arc(weight: f64, sparseness: f64) -> Self {
        Self { weight, density: weight * Self::density_at(sparseness), arcs: 1.0, pass: sparseness as f32 }
    }
}

impl AddAssign for Border {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.weight += other.weight;
        self.density += other.density;
        self.arcs += other.arcs;
        self.pass = self.pass.min(other.pass);
    }
}

impl Default for Region {
    fn default() -> Self {
        Self { mass: 0.0, size: 0.0, inverse_dimension: 0.0, weight: 0.0, density: 0.0, cohesion: BASIN_TIE }
    }
}

impl Region {
    pub fn add_item(&mut self, mass: f64, pile: f64, inverse_dimension: f64) {
        self.mass += mass;
        self.size += 1.0 + pile;
        self.inverse_dimension += (1.0 + pile) * inverse_dimension;
    }

    #[inline]
    pub fn add_arcs(&mut self, weight: f64, density: f64) {
        self.weight += weight;
        self.density += weight * density;
    }

    pub fn add_border(&mut self, border: &Border) {
        self.weight += border.weight;
        self.density += border.density;
    }

    /// Takes in a region that is no larger. The tie of their border becomes the cohesion, unless the smaller is only a
    /// fringe or too small to be a group.
    pub fn absorb(&mut self, smaller: &Self, tie: f64, is_crumb: bool) {
        if !is_crumb && smaller.size * FRINGE >= self.size {
            self.cohesion = tie;
        }
        self.mass += smaller.mass;
        self.size += smaller.size;
        self.inverse_dimension += smaller.inverse_dimension;
        self.weight += smaller.weight;
        self.density += smaller.density;
    }

    /// The intrinsic dimension.
    pub fn dimension(&self) -> f64 {
        (self.size / self.inverse_dimension).clamp(1.0, HIGHEST_DIMENSION)
    }

    /// The mean density on a border, over that in the region.
    #[inline]
    fn contrast(&self, border: &Border) -> f64 {
        (border.density / border.weight) / (self.density / self.weight)
    }
}

/// Two neighbouring regions.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub ids: [u32; 2],
    pub sides: [&'a Region; 2],
    pub border: &'a Border,
    /// The size of all regions together.
    pub total_size: f64,
}

impl Pair<'_> {
    /// How strongly the regions are connected: the sum, over both sides, of the density on the border relative to the
    /// side's own, times the root of the border's conductance. A valley lowers the first factor, and a gap or a neck
    /// the second.
    #[inline]
    pub fn tie(&self) -> f64 {
        let of = |side: &Region| side.contrast(self.border) * (self.border.weight / side.weight).sqrt();
        of(self.sides[0]) + of(self.sides[1])
    }

    /// The logarithm of how much weaker the tie is than the weakest cut within either side.
    ///
    /// Without groups, the weakest cut and the next weakest are alike, whatever the shape and the dimension.
    fn drop(&self) -> f64 {
        log(self.sides[0].cohesion.min(self.sides[1].cohesion) / self.tie())
    }

    /// From 0, if the two are tied as strongly as either holds together, towards 1.
    pub fn separation(&self) -> f64 {
        (1.0 - libm::exp(-self.drop())).max(0.0)
    }

    /// The evidence for two groups, over the most that chance gives. Above 1 they are separate.
    pub fn clarity(&self) -> f64 {
        let [a, b] = self.sides;
        let (smaller, size) = (a.size.min(b.size), a.size + b.size);
        if smaller < FEWEST_ROWS as f64 {
            return 0.0;
        }
        let dimension = (size / (a.inverse_dimension + b.inverse_dimension)).clamp(1.0, HIGHEST_DIMENSION);
        // Thin groups side by side have weak cuts of their own, so the depth of the valley counts too, as far as
        // the border is long enough to measure it.
        let depth = -log(a.contrast(self.border).max(b.contrast(self.border))) * dimension / 3.0;
        let measured = f64::from(self.border.arcs / (self.border.arcs + ARCS_AT_ONE_SPOT));
        let evidence = self.drop() + measured * depth.max(0.0);
        // Chance gives more where there are more places to cut, on a short border, on a small side, and in few
        // dimensions. The formula bounds what it gave on structureless rows, and is scaled to 1,000 in the plane.
        let places = (0.75 * log(size) + 0.25 * log(self.total_size)).max(log(256.0)) / log(1000.0);
        let in_plane = places * places.max(1.0) * (0.6 - 0.25 * measured + 16.0 * places / smaller.sqrt());
        evidence / (in_plane * 2.0 / dimension)
    }
}
