//! Dates and times in their usual spellings, as seconds since 1970 in UTC. One without a zone is taken to be in UTC.

use chrono::{DateTime, NaiveDate};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// As in POSIX, a year of two digits from this one on is in the 1900s.
const PIVOT: i32 = 69;
const DAY: f64 = 86_400.0;

/// A date as it is spelled, which may leave open whether the day or the month comes first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Date {
    year: i32,
    /// The month and the day, or if the order `is_open`, the two numbers as they come.
    numbers: [u32; 2],
    is_open: bool,
    /// Since midnight in UTC, so it may be negative or more than a day.
    seconds: f64,
}

impl Date {
    pub fn parse(cell: &str) -> Option<Self> {
        let (day, time) = split(cell.trim());
        let seconds = if time.is_empty() { 0.0 } else { parse_time(time)? };
        let date = Self { seconds, ..parse_day(day)? };
        date.seconds(false).or(date.seconds(true)).map(|_| date)
    }

    /// `None` if there is no such day.
    pub fn seconds(self, day_first: bool) -> Option<f64> {
        let [first, second] = self.numbers;
        let (month, day) = if self.is_open && day_first { (second, first) } else { (first, second) };
        Some(f64::from(NaiveDate::from_ymd_opt(self.year, month, day)?.to_epoch_days()) * DAY + self.seconds)
    }

    /// Whether the day comes first, if this date shows it.
    pub fn shows_order(self) -> Option<bool> {
        let [first, second] = self.numbers;
        (self.is_open && first.max(second) > 12).then_some(first > 12)
    }

    pub fn is_ambiguous(self) -> bool {
        self.is_open && self.numbers[0] != self.numbers[1] && self.shows_order().is_none()
    }
}

/// The seconds since midnight in a time such as `13:44:18`, or in a whole date.
pub(crate) fn time_of_day(cell: &str) -> Option<f64> {
    parse_time(cell.trim()).or_else(|| Some(Date::parse(cell)?.seconds.rem_euclid(DAY)))
}

/// As `2011-03-11`, or with `has_time` as `2011-03-11T05:46:24Z`. It is empty beyond the calendar.
pub fn format_date(seconds: f64, has_time: bool) -> String {
    let date = DateTime::from_timestamp(seconds.floor() as i64, 0).filter(|_| seconds.is_finite());
    let spelled = |date: DateTime<_>| match has_time {
        true => format!("{}T{}Z", date.date_naive(), date.time()),
        false => date.date_naive().to_string(),
    };
    date.map(spelled).unwrap_or_default()
}

/// The day, and the time that follows it. In a web server's log a colon parts the two.
fn split(cell: &str) -> (&str, &str) {
    let Some(colon) = cell.find(':') else { return (cell, "") };
    match cell[..colon].bytes().rev().take_while(u8::is_ascii_digit).count() {
        4 => (&cell[..colon], &cell[colon + 1..]),
        digits => (cell[..colon - digits].trim_end_matches(['T', ' ', ',']), &cell[colon - digits..]),
    }
}

fn parse_day(text: &str) -> Option<Date> {
    let abbreviates = |word: &str, name: &str| {
        word.len() >= 3 && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    // Each number with its count of digits.
    let (mut numbers, mut count, mut month) = ([(0, 0); 3], 0, None);
    for word in text.split(['-', '/', '.', ' ', ',']).filter(|word| !word.is_empty()) {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
        if let Some(number) =
            digits.parse::<u32>().ok().filter(|_| digits.len() <= 8 && !digits.starts_with('+'))
        {
            *numbers.get_mut(count)? = (number, digits.len());
            count += 1;
        } else if let Some(at) =
            MONTHS.iter().position(|name| abbreviates(word, name)).filter(|_| month.is_none())
        {
            month = Some(at as u32 + 1);
        } else if !WEEKDAYS.iter().any(|name| abbreviates(word, name)) {
            return None;
        }
    }
    let year = |(year, digits): (u32, usize)| match (year as i32, digits) {
        (year, 4) => Some(year),
        (year, 2) => Some(year + if year >= PIVOT { 1900 } else { 2000 }),
        _ => None,
    };
    let (year, numbers, is_open) = match (month, &numbers[..count]) {
        (Some(month), &[(year, 4), (day, ..=2)]) => (year as i32, [month, day], false),
        (Some(month), &[(day, ..=2), last]) => (year(last)?, [month, day], false),
        (Some(month), &[(year, 4)]) => (year as i32, [month, 1], false),
        (None, &[(year, 4), (month, ..=2), (day, ..=2)]) => (year as i32, [month, day], false),
        (None, &[(year, 4), (month, 2)]) if text.contains('-') => (year as i32, [month, 1], false),
        (None, &[(all, 8)]) => ((all / 10_000) as i32, [all / 100 % 100, all % 100], false),
        // Wherever dates are written with points, the day comes first.
        (None, &[(day, ..=2), (month, ..=2), last]) if text.contains('.') => {
            (year(last)?, [month, day], false)
        }
        (None, &[(first, ..=2), (second, ..=2), last]) => (year(last)?, [first, second], true),
        _ => return None,
    };
    Some(Date { year, numbers, is_open, seconds: 0.0 })
}

/// As in `13:44`, `1:44:18.5 PM` and `13:44:18+01:00`.
fn parse_time(text: &str) -> Option<f64> {
    let end = text.find(|letter: char| !letter.is_ascii_digit() && !matches!(letter, ':' | '.'));
    let (clock, mut rest) = text.split_at(end.unwrap_or(text.len()));
    let mut parts = clock.splitn(3, ':');
    let (mut hours, minutes) = (parts.next()?.parse::<u32>().ok()?, parts.next()?.parse::<u32>().ok()?);
    let seconds: f64 = parts.next().map_or(Some(0.0), |seconds| seconds.parse().ok())?;
    rest = rest.trim_start();
    if let Some(half) =
        ["am", "pm"].iter().position(|half| rest.get(..2).is_some_and(|own| own.eq_ignore_ascii_case(half)))
    {
        hours = (1..=12).contains(&hours).then_some(hours % 12 + 12 * half as u32)?;
        rest = rest[2..].trim_start();
    }
    let zone = ["UTC", "GMT", "Z"].iter().find_map(|name| rest.strip_prefix(name)).unwrap_or(rest);
    let ahead = if zone.is_empty() { 0.0 } else { parse_offset(zone)? };
    (hours <= 24 && minutes < 60 && seconds < 61.0)
        .then(|| f64::from(3600 * hours + 60 * minutes) + seconds - ahead)
}

/// The seconds in `+01`, `+0100` or `-05:30`.
fn parse_offset(zone: &str) -> Option<f64> {
    let (sign, digits) =
        zone.strip_prefix('+').map(|rest| (1.0, rest)).or(zone.strip_prefix('-').map(|rest| (-1.0, rest)))?;
    let (hours, minutes) = digits
        .split_once(':')
        .or(digits.split_at_checked(2).filter(|_| digits.len() == 4))
        .unwrap_or((digits, "0"));
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    (hours <= 14 && minutes < 60).then(|| sign * (3600.0 * f64::from(hours) + 60.0 * f64::from(minutes)))
}
