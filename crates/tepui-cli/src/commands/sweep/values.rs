//! The list of values to sweep.

use std::collections::BTreeSet;
use std::str::FromStr;

/// Distinct numbers, ascending.
#[derive(Clone)]
pub struct Values(pub Vec<usize>);

impl FromStr for Values {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        /// Every pair of settings is compared, so far more could never finish.
        const MOST: usize = 10_000;
        let number = |text: &str| {
            text.trim().parse::<usize>().map_err(|_| "use whole numbers and ranges, as in 2..20,30")
        };
        let mut values = BTreeSet::new();
        for part in text.split(',') {
            let (first, last) =
                part.split_once("..").or_else(|| part.split_once('-')).unwrap_or((part, part));
            match (number(first)?, number(last)?) {
                (first, last) if first > last => {
                    return Err("a range goes from the smaller number to the larger");
                }
                (first, last) if last - first >= MOST => return Err("that is too many values"),
                (first, last) => values.extend(first..=last),
            }
        }
        Ok(Self(values.into_iter().collect()))
    }
}
