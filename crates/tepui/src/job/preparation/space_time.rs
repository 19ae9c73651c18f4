//! Places and times as rows for [`Metric::SpaceTime`], under which "within 50 km and 7 days" is one radius.

use super::Kind;
use crate::Result;
use crate::data::{Data, Metric, Unit};
use crate::error::{refuse, require};

const DAY: f64 = 86_400.0;

/// A distance and a time that count alike.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Within {
    /// In `unit`, or else in the units of the coordinates.
    pub distance: f64,
    /// If there is one, the places are latitudes and longitudes in degrees.
    pub unit: Option<Unit>,
    /// In the units of the time column, which are seconds for dates.
    pub time: f64,
}

impl Within {
    /// The radius that holds the rows within both the distance and the time.
    pub fn radius(&self) -> f64 {
        self.unit.map_or(self.distance, |unit| unit.to_distance(self.distance, Metric::SpaceTime))
    }
}

/// Takes the coordinates, a time, and perhaps a time of day that goes with it. Gives a point in space, and a time in
/// the units of that space.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SpaceTime {
    n_coordinates: usize,
    is_on_sphere: bool,
    has_time_of_day: bool,
    /// The earliest fitted time.
    origin: f64,
    speed: f64,
}

impl SpaceTime {
    pub(super) fn fit(data: &Data, kinds: &[Kind], within: Within) -> Result<Self> {
        let is_positive = |value: f64| value > 0.0 && value.is_finite();
        require!(
            is_positive(within.distance) && is_positive(within.time),
            "within",
            "must be above 0, and finite"
        );
        let has_time_of_day = kinds.last() == Some(&Kind::TimeOfDay);
        let n_coordinates = data.n_columns().saturating_sub(1 + usize::from(has_time_of_day));
        let is_on_sphere = within.unit.is_some();
        let mut own = Self { n_coordinates, is_on_sphere, has_time_of_day, origin: 0.0, speed: 0.0 };
        if !own.is_sound() || kinds.iter().take(n_coordinates).any(|kind| *kind != Kind::Number) {
            let needs =
                if is_on_sphere { "a latitude and a longitude" } else { "coordinates that are numbers" };
            refuse!(
                "space and time need {needs} before the time, but there are {n_coordinates} other features"
            );
        }
        let (features, mut row) = (data.features()?, vec![0.0; data.n_columns()]);
        let (mut first, mut last) = (f64::INFINITY, f64::NEG_INFINITY);
        for at in 0..data.n_rows() {
            features.read_row(at, &mut row);
            let time = own.time(&row);
            if time.is_finite() {
                (first, last) = (first.min(time), last.max(time));
            }
        }
        // Rows exactly the given time apart are within it, and dates often are. So the speed is lowered by more than
        // rounding can add to a difference, also for new rows a few times further from the origin.
        let slack = 16.0 * f64::EPSILON * ((last - first).max(0.0) / within.time + 1.0);
        own.origin = if first.is_finite() { first } else { 0.0 };
        own.speed = within.radius() / within.time / (1.0 + slack);
        Ok(own)
    }

    /// The number of features that give the place. The others give the time.
    pub fn n_coordinates(&self) -> usize {
        self.n_coordinates
    }

    /// The time of a row of features.
    pub fn time(&self, row: &[f64]) -> f64 {
        match row[self.n_coordinates..] {
            [date, time_of_day] => (date / DAY).floor() * DAY + time_of_day,
            _ => row[self.n_coordinates],
        }
    }

    pub(super) fn n_features(&self) -> usize {
        self.n_coordinates.saturating_add(1 + usize::from(self.has_time_of_day))
    }

    pub(super) fn n_components(&self) -> usize {
        self.n_coordinates.saturating_add(1 + usize::from(self.is_on_sphere))
    }

    pub(super) fn is_sound(&self) -> bool {
        if self.is_on_sphere { self.n_coordinates == 2 } else { self.n_coordinates > 0 }
    }

    pub(super) fn encode(&self, row: &[f64], target: &mut [f64]) {
        let (place, time) = target.split_at_mut(self.n_components() - 1);
        if self.is_on_sphere {
            let [(up, out), (sin, cos)] = [row[0], row[1]].map(|degrees| libm::sincos(degrees.to_radians()));
            place.copy_from_slice(&[out * cos, out * sin, up]);
        } else {
            place.copy_from_slice(&row[..self.n_coordinates]);
        }
        time[0] = (self.time(row) - self.origin) * self.speed;
    }
}
