//! Which columns are not measurements.

use std::fmt;

use super::numbering::{Numbering, is_identifier_name, is_index_name};
use super::profile::Profile;
use crate::added::Added;
use crate::vectors::Vector;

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
    /// It is a data frame's index, or R's row names.
    Index,
    /// It counts the rows from 0 or 1.
    RowNumber,
    /// It holds whole numbers that name rows rather than measure them.
    Identifier,
    /// All its cells are missing.
    Empty,
    /// It has a value in fewer than half as many rows as another feature.
    MostlyEmpty,
    /// It has the name of a column that tepui adds.
    EarlierResult,
    /// The table has an embedding, which is used alone.
    BesideEmbedding,
    /// It holds lists that are no embedding, such as tokens.
    Lists,
    /// It holds places on the Earth, which need the haversine metric.
    Points,
    /// The table has places, which the haversine metric uses alone.
    BesidePlaces,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Text => "text",
            Self::YesNo => "yes/no",
            Self::Category => "category",
            Self::Index => "index",
            Self::Lists => "lists",
            Self::Points => "points",
            Self::BesidePlaces => "beside the places",
            Self::RowNumber => "row number",
            Self::Identifier => "identifier",
            Self::Empty => "empty",
            Self::MostlyEmpty => "mostly empty",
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

/// The longest list of whole numbers in text that is taken for a range or a box, and not for an embedding.
const BOX_LENGTH: usize = 4;

/// Parts the measurements from the rest. `places` are the columns to keep alone, in their order.
pub(super) fn sift(
    names: &[String],
    profiles: Vec<Profile>,
    places: &[usize],
    n_rows: usize,
) -> (Vec<Profile>, Vec<Skipped>) {
    let reason =
        |one: &Profile| by_kind(names, one).or_else(|| by_values(names, one)).filter(|_| one.kind.is_none());
    let mut reasons = Vec::from_iter(profiles.iter().map(reason));
    let present = |one: &Profile| one.present.filter(|_| one.vector().is_none()).unwrap_or(n_rows);
    let fullest = profiles.iter().zip(&reasons).filter(|one| one.1.is_none()).map(|one| present(one.0)).max();
    for (profile, reason) in profiles.iter().zip(&mut reasons) {
        *reason = reason.or((2 * present(profile) < fullest.unwrap_or(0)).then_some(SkipReason::MostlyEmpty));
    }
    let has = |kind| {
        profiles.iter().zip(&reasons).any(|(one, reason)| reason.is_none() && one.vector() == Some(kind))
    };
    let embedding = [Vector::Floats, Vector::Integers].into_iter().find(|&kind| has(kind));
    for (profile, reason) in profiles.iter().zip(&mut reasons) {
        let is_beside = embedding.is_some() && profile.vector() != embedding;
        *reason = match places {
            [] => reason.or(is_beside.then_some(SkipReason::BesideEmbedding)),
            _ => reason.or(Some(SkipReason::BesidePlaces)).filter(|_| !places.contains(&profile.column)),
        };
    }
    let (mut kept, mut skipped) = (Vec::new(), Vec::new());
    for (profile, reason) in profiles.into_iter().zip(reasons) {
        match reason {
            Some(reason) => skipped.push(Skipped { name: names[profile.column].clone(), reason }),
            None => kept.push(profile),
        }
    }
    kept.sort_by_key(|profile| places.iter().position(|&column| column == profile.column));
    (kept, skipped)
}

pub(super) fn by_kind(names: &[String], profile: &Profile) -> Option<SkipReason> {
    by_name(names, profile).or_else(|| by_content(profile))
}

pub(super) fn by_name(names: &[String], profile: &Profile) -> Option<SkipReason> {
    let is_index = profile.role == Some(SkipReason::Index) || is_index_name(&names[profile.column]);
    if Added::found(names, profile.column).is_some() {
        Some(SkipReason::EarlierResult)
    } else {
        (is_index && !profile.is_empty()).then_some(SkipReason::Index)
    }
}

pub(super) fn by_content(profile: &Profile) -> Option<SkipReason> {
    let is_declared_text = profile.data_type.as_ref().is_some_and(|kind| !kind.is_numeric());
    if profile.is_empty() {
        Some(SkipReason::Empty)
    } else if let Some(vector) = profile.vector() {
        by_lengths(vector, profile)
    } else if profile.is_yes_no() {
        Some(SkipReason::YesNo)
    } else if profile.words > profile.numbers.len() {
        Some(SkipReason::Text)
    } else {
        profile.role.or(is_declared_text.then_some(SkipReason::Text))
    }
}

/// Lists of floats are an embedding if most have one length, so that the few others are reported as errors. Lists of
/// integers must all have one length.
fn by_lengths(vector: Vector, profile: &Profile) -> Option<SkipReason> {
    let (length, share) = profile.usual_length();
    let is_text = profile.data_type.as_ref().is_none_or(|kind| kind.is_string());
    match vector {
        Vector::Point => Some(SkipReason::Points),
        Vector::Floats => (share < 0.5).then_some(SkipReason::Lists),
        Vector::Integers => (share < 1.0 || (is_text && length <= BOX_LENGTH)).then_some(SkipReason::Lists),
    }
}

fn by_values(names: &[String], profile: &Profile) -> Option<SkipReason> {
    let by_name = profile.has_whole_numbers() && is_identifier_name(&names[profile.column]);
    profile.numbering.as_ref().and_then(Numbering::reason).or(by_name.then_some(SkipReason::Identifier))
}
