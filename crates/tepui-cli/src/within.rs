//! `--within`: a distance and a time that count alike.

use tepui::data::Unit;
use tepui::job::Within;

use crate::{Failure, Result};

const FORM: &str = "--within takes a distance and a time, as in --within 50km,7d";
const DAY: f64 = 86_400.0;
/// There is no `m`, which is a metre. Months and years have no one length.
const SECONDS: [(f64, &[&str]); 5] = [
    (1.0, &["s", "sec", "second", "seconds"]),
    (60.0, &["min", "minute", "minutes"]),
    (3600.0, &["h", "hour", "hours"]),
    (DAY, &["d", "day", "days"]),
    (7.0 * DAY, &["w", "week", "weeks"]),
];

/// The limits, and whether the time has a unit, and so is for a column of dates.
pub fn parse(given: &[String]) -> Result<(Within, bool)> {
    let parts = Vec::from_iter(given.iter().flat_map(|text| text.split(',')).map(str::trim));
    let [space, time] = parts[..] else { return Err(Failure::usage(FORM)) };
    let (distance, unit) = match (Unit::split(space), space.parse()) {
        (Some((count, unit)), _) => (count, Some(unit)),
        (_, Ok(plain)) => (plain, None),
        _ => return Err(Failure::usage(format!("{space:?} is not a distance; {FORM}"))),
    };
    let number = time.trim_end_matches(char::is_alphabetic);
    let word = time[number.len()..].to_lowercase();
    let seconds = SECONDS.iter().find(|unit| unit.1.contains(&&*word)).map(|unit| unit.0);
    let time = match number.trim().parse::<f64>() {
        Ok(count) if word.is_empty() || seconds.is_some() => count * seconds.unwrap_or(1.0),
        _ => return Err(Failure::usage(format!("{time:?} is not a time in s, min, h, d or w; {FORM}"))),
    };
    if [distance, time].iter().any(|limit| !limit.is_finite() || *limit <= 0.0) {
        return Err(Failure::usage("--within needs a distance and a time above 0"));
    }
    Ok((Within { distance, unit, time }, seconds.is_some()))
}
