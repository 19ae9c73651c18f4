//! Places and distances on the Earth. The command line speaks in degrees, and the core in radians.

use std::str::FromStr;

use tepui::Metric;
use tepui::data::Unit;
use tepui_io::NewColumn;
use tepui_io::results::Added;

use crate::{Failure, Result};

/// From this size on, a distance without a unit is refused under haversine. As degrees it is over 3,000 km, so metres
/// or kilometres were probably meant.
const DOUBTFUL_DEGREES: f64 = 30.0;

/// The latitude and the longitude among these columns, if their names tell.
pub fn coordinates(names: &[String]) -> Option<[String; 2]> {
    let only = |words: &[&str]| {
        let mut found = names.iter().filter(|name| mentions(name, words));
        found.next().filter(|_| found.next().is_none()).cloned()
    };
    let found = [only(&["lat", "latitude"])?, only(&["lon", "lng", "long", "longitude"])?];
    (found[0] != found[1]).then_some(found)
}

/// The features whose names say that they are coordinates in one space: those of a map, or the axes of a projection.
pub fn axes(names: &[String]) -> Vec<usize> {
    const SPACES: [&[&str]; 4] = [
        &["lat", "latitude", "lon", "lng", "long", "longitude"],
        &["x", "y", "z"],
        &["easting", "northing"],
        &["pc", "pca", "umap", "tsne", "dim"],
    ];
    let features =
        |words: &[&str]| Vec::from_iter((0..names.len()).filter(|&at| mentions(&names[at], words)));
    // `x1`, `x2` and `x3` are any variables, and `accel_x` is not in the space of `gyro_x`.
    let is_space = |(space, found): &(usize, Vec<usize>)| {
        let once = |word: &&str| found.iter().filter(|&&at| mentions(&names[at], &[word])).count() <= 1;
        found.len() >= 2 && (*space != 1 || SPACES[1].iter().all(once))
    };
    SPACES.map(features).into_iter().enumerate().find(is_space).map_or_else(Vec::new, |space| space.1)
}

/// Whether two columns are a longitude and then a latitude. Maps call them x and y.
pub fn are_swapped(names: &[String]) -> bool {
    let [first, second] = names else { return false };
    match coordinates(names) {
        Some([latitude, _]) => latitude == *second,
        None => mentions(first, &["x"]) && mentions(second, &["y"]),
    }
}

/// Whether a name such as `pickup_lat` or `decimalLatitude` has one of the words.
fn mentions(name: &str, words: &[&str]) -> bool {
    let (mut spaced, mut after_lowercase) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((after_lowercase && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        after_lowercase = letter.is_lowercase();
    }
    spaced.split(|letter: char| !letter.is_alphabetic()).any(|word| words.contains(&word))
}

/// The first of the (latitude, longitude) pairs that is no place: its row, its column and the problem.
pub fn first_impossible(places: impl Iterator<Item = [f64; 2]>) -> Option<(usize, usize, String)> {
    let limits = [("latitude", 90.0), ("longitude", 360.0)];
    places.flatten().enumerate().find_map(|(at, angle)| {
        let (kind, limit) = limits[at % 2];
        (angle.is_finite() && angle.abs() > limit).then(|| {
            (at / 2, at % 2, format!("{angle} is not a {kind}, which is from -{limit} to {limit} degrees"))
        })
    })
}

/// Asks what a number without a unit was meant to be.
pub fn which_unit(number: f64) -> String {
    let kilometres = Unit::Kilometre.count_in(number.to_radians(), Metric::Haversine);
    format!("{number} would be degrees, or {kilometres:.0} km; write {number}m, {number}km or {number}deg")
}

/// A distance as typed.
#[derive(Clone, Copy, Debug)]
pub enum Distance {
    /// In the metric's units, which are degrees under haversine.
    Plain(f64),
    OnEarth(f64, Unit),
}

impl Distance {
    /// The distance in the core's units.
    pub fn under(self, metric: Metric) -> Result<f64> {
        match (self, metric) {
            (Self::Plain(degrees), Metric::Haversine)
                if degrees >= DOUBTFUL_DEGREES && degrees.is_finite() =>
            {
                Err(Failure::usage(format!("under haversine, a distance of {}", which_unit(degrees))))
            }
            // A negative distance is not converted, so that the core's error quotes it as it was typed.
            (Self::Plain(degrees), Metric::Haversine) if degrees > 0.0 => Ok(degrees.to_radians()),
            (Self::Plain(distance), _) => Ok(distance),
            (Self::OnEarth(count, unit), Metric::Haversine | Metric::SpaceTime) => {
                Ok(unit.to_distance(count, metric))
            }
            (Self::OnEarth(..), _) => Err(needs_haversine()),
        }
    }
}

pub fn needs_haversine() -> Failure {
    Failure::usage("a distance in km or m needs --metric haversine")
}

impl FromStr for Distance {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let on_earth = Unit::split(text).map(|(count, unit)| Self::OnEarth(count, unit));
        on_earth
            .or(text.trim().parse().ok().map(Self::Plain))
            .ok_or("use a number, or one such as 5km or 300m")
    }
}

/// How the core's distances are shown: on the Earth, in the unit that the user gave.
#[derive(Clone, Copy, Default)]
pub struct Showing {
    /// The unit, and the metric of the distances, if they are between places.
    pub on_earth: Option<(Unit, Metric)>,
}

impl Showing {
    pub fn value(self, distance: f64) -> f64 {
        self.on_earth.map_or(distance, |(unit, metric)| unit.count_in(distance, metric))
    }

    /// The unit to write after a [`value`](Self::value), so that an option reads it back as the same distance.
    pub fn symbol(self, value: f64) -> &'static str {
        match self.on_earth {
            Some((Unit::Degree, Metric::Haversine)) if value < DOUBTFUL_DEGREES => "",
            on_earth => on_earth.map_or("", |(unit, _)| unit.symbol()),
        }
    }

    /// A distance as it would be typed. Single precision hides the error of converting to radians and back.
    pub fn spelled(self, distance: f64) -> String {
        let value = self.value(distance);
        format!("{}{}", value as f32, self.symbol(value))
    }

    /// Gives `delta` in this unit, where the core's results have it in degrees or as it is.
    pub fn convert(self, added: &mut [NewColumn]) {
        let Some((_, metric)) = self.on_earth.filter(|own| *own != (Unit::Degree, Metric::Haversine)) else {
            return;
        };
        let distance = |shown: f64| if metric == Metric::Haversine { shown.to_radians() } else { shown };
        let deltas = added.iter_mut().filter(|column| column.name() == Added::Delta.name());
        deltas.for_each(|column| column.map_floats(|shown| self.value(distance(shown))));
    }
}
