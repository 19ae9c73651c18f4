//! Which columns are not measurements.

use std::fmt;

use super::profile::Profile;
use crate::Table;
use crate::notation::is_any_of;
use crate::table::Storage;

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
pub(super) fn sift(table: &Table, profiles: Vec<Profile>) -> (Vec<Profile>, Vec<Skipped>) {
    let has_embedding = profiles.iter().any(|profile| profile.is_embedding);
    let (mut kept, mut skipped) = (Vec::new(), Vec::new());
    for profile in profiles {
        let beside_embedding = has_embedding.then_some(SkipReason::BesideEmbedding);
        match reason(table, &profile).or(beside_embedding).filter(|_| !profile.is_embedding) {
            Some(reason) => skipped.push(Skipped { name: table.names[profile.column].clone(), reason }),
            None => kept.push(profile),
        }
    }
    (kept, skipped)
}

fn reason(table: &Table, profile: &Profile) -> Option<SkipReason> {
    let declared_text =
        table.typed_column(profile.column).is_some_and(|typed| !typed.values.data_type().is_numeric());
    if is_earlier_result(&table.names, profile.column) {
        Some(SkipReason::EarlierResult)
    } else if profile.is_empty() {
        Some(SkipReason::Empty)
    } else if profile.is_yes_no() {
        Some(SkipReason::YesNo)
    } else if declared_text || profile.words > profile.numbers.len() {
        Some(SkipReason::Text)
    } else if matches!(&table.storage, Storage::Text(rows) if rows.categories.contains(&profile.column)) {
        Some(SkipReason::Category)
    } else {
        numbering(table, profile)
    }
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

/// Whether a column of whole numbers only tells rows apart.
fn numbering(table: &Table, profile: &Profile) -> Option<SkipReason> {
    /// With fewer rows, measurements are too often distinct by chance.
    const MANY_ROWS: usize = 50;

    if profile.numbers.iter().any(|number| number.fract() != 0.0) {
        return None;
    }
    let (name, rows) = (&table.names[profile.column], table.row_count());
    let by_name = is_identifier_name(name).then_some(SkipReason::Identifier);
    let ends_in_id = name.to_lowercase().ends_with("id");
    let could_count_rows =
        |numbers: &[f64]| numbers.iter().all(|number| (0.0..=rows as f64).contains(number));
    // The sample rules out most columns without reading them whole.
    if rows < 3
        || !(ends_in_id || could_count_rows(&profile.numbers))
        || !are_distinct(profile.numbers.clone())
    {
        return by_name;
    }
    let Ok(numbers) = table.column_numbers(profile.column) else { return by_name };
    if could_count_rows(&numbers) && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0) {
        return Some(SkipReason::RowNumber);
    }
    let tells_rows_apart =
        rows >= MANY_ROWS && (ends_in_id || could_count_rows(&numbers)) && are_distinct(numbers);
    tells_rows_apart.then_some(SkipReason::Identifier).or(by_name)
}

fn are_distinct(mut numbers: Vec<f64>) -> bool {
    numbers.sort_unstable_by(f64::total_cmp);
    numbers.windows(2).all(|pair| pair[0] < pair[1])
}

fn is_identifier_name(name: &str) -> bool {
    const WHOLE_NAMES: [&str; 8] =
        ["index", "idx", "key", "no.", "nr", "#", "Unnamed: 0", "__index_level_0__"];
    let has_id_word = name
        .split(|c: char| !c.is_alphanumeric())
        .any(|word| is_any_of(word, &["id", "uid", "uuid", "identifier"]));
    let camel_case_stem = name.strip_suffix("Id").or_else(|| name.strip_suffix("ID"));
    is_any_of(name, &WHOLE_NAMES)
        || has_id_word
        || camel_case_stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
}
