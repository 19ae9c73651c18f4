//! The units in which people give distances on the Earth.

use super::metric::Metric;

/// The mean radius, in metres.
const EARTH: f64 = 6_371_008.8;

/// A unit of length, or the degree of arc.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[expect(missing_docs, reason = "each variant is named for its unit")]
pub enum Unit {
    #[default]
    Degree,
    Metre,
    Kilometre,
    Foot,
    Mile,
}

/// The first spelling of each is its symbol.
const SPELLINGS: [(Unit, &[&str]); 5] = [
    (Unit::Degree, &["deg", "°", "degree", "degrees"]),
    (Unit::Metre, &["m", "metre", "metres", "meter", "meters"]),
    (Unit::Kilometre, &["km", "kilometre", "kilometres", "kilometer", "kilometers"]),
    (Unit::Foot, &["ft", "foot", "feet"]),
    (Unit::Mile, &["mi", "mile", "miles"]),
];

impl Unit {
    /// The number and the unit in a text such as `200m` or `1.5 km`.
    pub fn split(text: &str) -> Option<(f64, Self)> {
        let number = text.trim().trim_end_matches(|letter: char| letter.is_alphabetic() || letter == '°');
        let word = text.trim()[number.len()..].to_lowercase();
        let (unit, _) = SPELLINGS.iter().find(|(_, spellings)| spellings.contains(&&*word))?;
        Some((number.trim().parse().ok()?, *unit))
    }

    /// What follows a number, such as `km`.
    pub fn symbol(self) -> &'static str {
        SPELLINGS[self as usize].1[0]
    }

    fn metres(self) -> Option<f64> {
        match self {
            Self::Degree => None,
            Self::Metre => Some(1.0),
            Self::Kilometre => Some(1000.0),
            Self::Foot => Some(0.3048),
            Self::Mile => Some(1609.344),
        }
    }

    /// So many of this unit as a distance between places: their angle under haversine, and their chord on the
    /// unit sphere in space and time. Beyond the antipodes the chord goes on growing, since time does.
    pub fn to_distance(self, count: f64, metric: Metric) -> f64 {
        let angle = self.metres().map_or(count.to_radians(), |metres| count * metres / EARTH);
        match metric {
            Metric::SpaceTime if angle <= std::f64::consts::PI => 2.0 * libm::sin(angle / 2.0),
            Metric::SpaceTime => 2.0 + (angle - std::f64::consts::PI),
            _ => angle,
        }
    }

    /// The inverse of [`to_distance`](Self::to_distance).
    pub fn count_in(self, distance: f64, metric: Metric) -> f64 {
        let angle = match metric {
            Metric::SpaceTime if distance <= 2.0 => 2.0 * libm::asin(distance / 2.0),
            Metric::SpaceTime => std::f64::consts::PI + (distance - 2.0),
            _ => distance,
        };
        self.metres().map_or(angle.to_degrees(), |metres| angle * EARTH / metres)
    }
}
