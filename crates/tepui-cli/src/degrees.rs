//! Places and distances on the Earth. The command line speaks in degrees, and the core in radians.

use std::str::FromStr;

use tepui::Metric;

use crate::{Failure, Result};

/// The mean radius.
const EARTH_METRES: f64 = 6_371_008.8;

/// The latitude and the longitude among these columns, if their names tell.
pub fn coordinates(names: &[String]) -> Option<[String; 2]> {
    let only = |words: &[&str]| {
        let mut found = names.iter().filter(|name| mentions(name, words));
        found.next().filter(|_| found.next().is_none()).cloned()
    };
    let found = [only(&["lat", "latitude"])?, only(&["lon", "lng", "long", "longitude"])?];
    (found[0] != found[1]).then_some(found)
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
pub fn first_impossible(places: &[f64]) -> Option<(usize, usize, String)> {
    let limits = [("latitude", 90.0), ("longitude", 360.0)];
    places.iter().enumerate().find_map(|(at, angle)| {
        let (kind, limit) = limits[at % 2];
        (angle.is_finite() && angle.abs() > limit).then(|| {
            (at / 2, at % 2, format!("{angle} is not a {kind}, which is from -{limit} to {limit} degrees"))
        })
    })
}

/// A distance as typed.
#[derive(Clone, Copy, Debug)]
pub enum Distance {
    /// In the metric's units, which are degrees under haversine.
    Plain(f64),
    Metres(f64),
}

impl Distance {
    /// The distance in the core's units.
    pub fn under(self, metric: Metric) -> Result<f64> {
        match (self, metric) {
            // One that the core will refuse stays as typed, for the message.
            (Self::Plain(degrees), Metric::Haversine) if degrees > 0.0 => Ok(degrees.to_radians()),
            (Self::Plain(distance), _) => Ok(distance),
            (Self::Metres(metres), Metric::Haversine) => Ok(metres / EARTH_METRES),
            (Self::Metres(_), _) => Err(Failure::usage("a distance in km or m needs --metric haversine")),
        }
    }
}

impl FromStr for Distance {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let number =
            |text: &str| text.trim().parse::<f64>().map_err(|_| "use a number, or one such as 5km or 300m");
        match (text.strip_suffix("km"), text.strip_suffix('m')) {
            (Some(kilometres), _) => Ok(Self::Metres(1000.0 * number(kilometres)?)),
            (_, Some(metres)) => number(metres).map(Self::Metres),
            _ => number(text).map(Self::Plain),
        }
    }
}
