//! Where on the Earth a cluster lies: its centre, its radius and its outline.

use std::collections::{BTreeMap, BTreeSet};

use geo::algorithm::buffer::{BufferStyle, LineCap, LineJoin};
use geo::algorithm::concave_hull::ConcaveHullOptions;
use geo::orient::Direction;
use geo::{
    Area, BooleanOps, Buffer, ConcaveHull, Coord, LineString, MapCoords, MultiPoint, MultiPolygon, Orient,
    Point, Rect, Translate,
};

/// An outline is as fine as a grid of so many cells along the cluster's longer side.
const CELLS: f64 = 64.0;
/// About a metre, in degrees, so that a pile of equal places has an outline too.
const LEAST_CELL: f64 = 1e-5;
/// In cells. It is more than a cell's diagonal, also where a corner is cut off, so the outline holds every place.
const MARGIN: f64 = 1.5;
/// In cells. Gaps of twice this width are closed, in a cluster that leaves much of its hull empty.
const GAP: f64 = 6.0;
/// Fewer places leave much of any hull empty.
const ENOUGH_CELLS: usize = 60;
/// The angle, in radians, between the corners of a rounded bend.
const BEND: f64 = 0.5;

/// A latitude and a longitude, in degrees.
pub type Place = [f64; 2];

/// The middle of some places.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    /// The place beneath their centre of mass.
    pub centre: Place,
    /// The angle, in radians, from there to the furthest.
    pub radius: f64,
}

fn on_sphere(place: Place) -> [f64; 3] {
    let [(up, out), (sin, cos)] = place.map(|degrees| libm::sincos(degrees.to_radians()));
    [out * cos, out * sin, up]
}

impl Extent {
    pub(crate) fn of(places: impl Iterator<Item = (Place, f64)>) -> Option<Self> {
        let points = Vec::from_iter(places.map(|(place, weight)| (on_sphere(place), weight)));
        let [x, y, z] =
            [0, 1, 2].map(|axis| points.iter().map(|(point, weight)| point[axis] * weight).sum::<f64>());
        // A millionth of a degree is 11 cm, and hides the last digits, which follow the order of the rows.
        let centre = [libm::atan2(z, libm::hypot(x, y)), libm::atan2(y, x)]
            .map(|angle| (angle.to_degrees() * 1e6).round() / 1e6);
        let middle = on_sphere(centre);
        let squared = |(point, _): &([f64; 3], f64)| {
            point.iter().zip(middle).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()
        };
        let chord = points.iter().map(squared).reduce(f64::max)?.sqrt();
        Some(Self { centre, radius: 2.0 * libm::asin((chord / 2.0).min(1.0)) })
    }
}

/// A concave outline that holds all the places, in longitude and latitude. As RFC 7946 asks, it is cut at the date line.
pub(crate) fn outline(places: &[Place]) -> Option<MultiPolygon> {
    let west = western_end(places)?;
    let (south, north) = places
        .iter()
        .fold((90.0_f64, -90.0_f64), |(low, high), place| (low.min(place[0]), high.max(place[0])));
    // A degree of longitude is shorter away from the equator.
    let squeeze = libm::cos(((south + north) / 2.0).to_radians()).max(0.01);
    let flat = |place: &Place| Coord {
        x: (wrapped(place[1]) - west).rem_euclid(360.0) * squeeze,
        y: place[0] - south,
    };
    let cell =
        (places.iter().map(|place| flat(place).x).fold(north - south, f64::max) / CELLS).max(LEAST_CELL);

    let mut cells = BTreeMap::<[i32; 2], Coord>::new();
    for point in places.iter().map(|place| flat(place) / cell) {
        let kept = cells.entry([point.x as i32, point.y as i32]).or_insert(point);
        *kept = if (point.x, point.y) < (kept.x, kept.y) { point } else { *kept };
    }
    let shape = padded_hull(cells.into_values().collect());
    let shape =
        shape.map_coords(|Coord { x, y }| Coord { x: west + x * cell / squeeze, y: south + y * cell });
    Some(on_the_map(shape).orient(Direction::Default))
}

fn wrapped(longitude: f64) -> f64 {
    if (-180.0..180.0).contains(&longitude) {
        longitude
    } else {
        (longitude + 180.0).rem_euclid(360.0) - 180.0
    }
}

/// The longitude that follows the widest stretch of whole degrees without a place.
fn western_end(places: &[Place]) -> Option<f64> {
    let mut least = [f64::INFINITY; 361];
    for longitude in places.iter().map(|place| wrapped(place[1])) {
        let degree = &mut least[(longitude + 180.0) as usize];
        *degree = degree.min(longitude);
    }
    let used = Vec::from_iter(least.into_iter().filter(|longitude| longitude.is_finite()));
    let gaps = used.iter().zip(std::iter::once(used.last()? - 360.0).chain(used.iter().copied()));
    gaps.map(|(&end, start)| (end - start, end)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|gap| gap.1)
}

/// The points are in cells.
fn padded_hull(points: Vec<Coord>) -> MultiPolygon {
    let round =
        |width: f64| BufferStyle::new(width).line_join(LineJoin::Round(BEND)).line_cap(LineCap::Round(BEND));
    if let [only] = points[..] {
        return Point(only).buffer_with_style(round(MARGIN));
    }
    // Edges as short as the usual gap between the points are not dug into, or a few points would give a star.
    let length_threshold = (2.0 * CELLS / (points.len() as f64).sqrt()).max(4.0);
    let line = LineString::new(points);
    let hull = line.concave_hull_with_options(ConcaveHullOptions { length_threshold, ..Default::default() });
    let squares =
        BTreeSet::from_iter(line.0.iter().map(|point| [point.x, point.y].map(|at| (at / GAP) as i32)));
    let has_voids =
        line.0.len() >= ENOUGH_CELLS && 2.0 * squares.len() as f64 * GAP * GAP < hull.unsigned_area();
    if has_voids {
        // No hull follows a thin arc or a ring. Growing the points until they join, and shrinking them again, does.
        let grown = MultiPoint::from_iter(line.points()).buffer_with_style(round(GAP));
        grown.buffer_with_style(round(MARGIN - GAP * libm::cos(BEND)))
    } else if hull.unsigned_area() > 1e-3 {
        hull.buffer_with_style(round(MARGIN))
    } else {
        line.buffer_with_style(round(MARGIN))
    }
}

/// Cuts off what lies beyond a pole, and brings what lies beyond the date line round to its other side.
fn on_the_map(shape: MultiPolygon) -> MultiPolygon {
    let is_inside = |corner: &Coord| corner.x.abs() <= 180.0 && corner.y.abs() <= 90.0;
    if shape.iter().flat_map(|part| part.exterior()).all(is_inside) {
        return shape;
    }
    let Some(bounds) = geo::BoundingRect::bounding_rect(&shape) else { return shape };
    let piece = |turns: f64| {
        // Cutting rounds to a grid over both shapes, so the window is no larger than it must be.
        let (low, high) =
            (bounds.min() - Coord { x: 1e-3, y: 1e-3 }, bounds.max() + Coord { x: 1e-3, y: 1e-3 });
        let (left, right) = (low.x.max(360.0 * turns - 180.0), high.x.min(360.0 * turns + 180.0));
        let window = Rect::new((left, low.y.max(-90.0)), (right, high.y.min(90.0))).to_polygon();
        (left < right).then(|| shape.intersection(&window).translate(-360.0 * turns, 0.0))
    };
    let pieces = [-1.0, 0.0, 1.0, 2.0].into_iter().filter_map(piece);
    let whole = match bounds.width() < 360.0 {
        true => pieces.flatten().collect(),
        false => pieces.fold(MultiPolygon::empty(), |whole, piece| whole.union(&piece)),
    };
    let snapped =
        |value: f64, limit: f64| if value.abs() > limit - 1e-6 { limit.copysign(value) } else { value };
    whole.map_coords(|Coord { x, y }| Coord { x: snapped(x, 180.0), y: snapped(y, 90.0) })
}
