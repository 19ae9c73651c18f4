//! Which columns are not measurements.

use std::fmt;

use super::numbering::{Numbering, is_identifier_name};
use super::profile::Profile;

/// A column that is not a feature, shown as `name (reason)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// The column's name.
    pub name: String,
    /// Why it was left out.
    pub reason: SkipReason,
}

/// Why a column is not a feature unless it is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipReason {
    /// Most of its cells are words, or its declared type is not numeric.
    Text,
    /// It holds yes and no, which are read as 1 and 0 when asked for.
    YesNo,
    /// The file declares it to hold categories.
    Category,
    /// It counts the rows from 0 or 1.
    RowNumber,
    /// It holds whole numbers that name rows rather than measure them.
    Identifier,
    /// All its cells are missing.
    Empty,
    /// It has the name of a column that tepui adds.
    EarlierResult,
    /// The table has an embedding, which is used alone.
    BesideEmbedding,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Text => "text",
            Self::YesNo => "yes/no",
            Self::Category => "category",
            Self::RowNumber => "row number",
            Self::Identifier => "identifier",
            Self::Empty => "empty",
            Self::EarlierResult => "earlier result",
            Self::BesideEmbedding => "beside an embedding",
        })
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.reason)
    }
}

/// Parts the measurements from the rest.
pub(super) fn sift(names: &[String], profiles: Vec<Profile>) -> (Vec<Profile>, Vec<Skipped>) {
    let has_embedding = profiles.iter().any(|profile| profile.is_embedding);
    let (mut kept, mut skipped) = (Vec::new(), Vec::new());
    for profile in profiles {
        let beside_embedding = has_embedding.then_some(SkipReason::BesideEmbedding);
        match by_kind(names, &profile)
            .or_else(|| by_values(names, &profile))
            .or(beside_embedding)
            .filter(|_| !profile.is_embedding)
        {
            Some(reason) => skipped.push(Skipped { name: names[profile.column].clone(), reason }),
            None => kept.push(profile),
        }
    }
    (kept, skipped)
}

pub(super) fn by_kind(names: &[String], profile: &Profile) -> Option<SkipReason> {
    if is_earlier_result(names, profile.column) {
        Some(SkipReason::EarlierResult)
    } else if profile.is_empty() {
        Some(SkipReason::Empty)
    } else if profile.is_yes_no() {
        Some(SkipReason::YesNo)
    } else if profile.is_declared_text || profile.words > profile.numbers.len() {
        Some(SkipReason::Text)
    } else {
        profile.is_category.then_some(SkipReason::Category)
    }
}

fn by_values(names: &[String], profile: &Profile) -> Option<SkipReason> {
    let by_name = profile.has_whole_numbers() && is_identifier_name(&names[profile.column]);
    profile.numbering.as_ref().and_then(Numbering::reason).or(by_name.then_some(SkipReason::Identifier))
}

/// `probability`, `confidence` and `reachability` can be measurements, so they count only where tepui puts them.
fn is_earlier_result(names: &[String], column: usize) -> bool {
    let stem = |column: usize| match names[column].rsplit_once('_') {
        Some((stem, copy)) if copy.parse::<u32>().is_ok() => stem,
        _ => &names[column],
    };
    matches!(
        (column.checked_sub(1).map(stem), stem(column)),
        (
            _,
            "cluster"
                | "cluster_at"
                | "outlier_score"
                | "outlier_rank"
                | "predicted"
                | "suggested_rank"
                | "optics_order"
        ) | (Some("optics_order"), "reachability")
            | (Some("cluster"), "probability")
            | (Some("predicted"), "confidence")
    )
}
