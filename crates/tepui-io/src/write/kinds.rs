//! The narrowest type for each column of text that loses nothing.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::{BinaryBuilder, Float64Builder, Int64Builder, StringBuilder};
use rayon::prelude::*;

use super::Job;
use crate::notation::Notation;
use crate::part::Part;
use crate::{DecimalMark, Result, SkipReason, undecoded};

pub(super) fn present(number: f64) -> Option<f64> {
    (!number.is_nan()).then_some(number)
}

/// Each can hold whatever those before it can.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Integer,
    Float,
    Text,
    /// Text that is not UTF-8.
    Bytes,
}

impl Kind {
    /// The narrowest kind for a cell. Outside the features, a number such as `007` may be a code, and stays text.
    fn of(cell: &str, notation: &Notation, is_feature: bool) -> Self {
        let cell = cell.trim();
        let is_digits = cell.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        match notation.number(cell) {
            None if undecoded::is_in(cell) => Self::Bytes,
            None => Self::Text,
            Some(number) if number.is_nan() => Self::Integer,
            Some(_) if !is_feature && !is_plain(cell, notation.decimal) => Self::Text,
            Some(_) if cell.parse::<i64>().is_ok() => Self::Integer,
            // Too long for an integer, and a float would lose its last digits.
            Some(_) if is_digits => Self::Text,
            Some(_) => Self::Float,
        }
    }
}

/// Whether a number is spelled as programs print it, unlike the codes `00501`, `1.10`, `+31` and `12E3`.
fn is_plain(number: &str, decimal: DecimalMark) -> bool {
    /// A float has no more significant digits.
    const FLOAT_DIGITS: usize = 17;
    let unsigned = number.strip_prefix('-').unwrap_or(number);
    let mantissa = unsigned.split_once("e-").or(unsigned.split_once("e+")).map_or(unsigned, |parts| parts.0);
    let mark = if decimal == DecimalMark::Comma { ',' } else { '.' };
    let (whole, decimals) = mantissa.split_once(mark).unwrap_or((mantissa, "0"));
    let are_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_shortest =
        (whole == "0" || !whole.starts_with('0')) && (decimals == "0" || !decimals.ends_with('0'));
    let fits = decimals == "0" || mantissa.trim_start_matches(['0', mark]).len() <= FLOAT_DIGITS + 1;
    unsigned == "inf" || (are_digits(whole) && are_digits(decimals) && is_shortest && fits)
}

/// The kinds that hold these runs of rows, and those of `earlier` batches if there were any.
pub(super) fn of(job: &Job, runs: &[(&Part, Range<usize>)], earlier: &[Kind]) -> Result<Vec<Kind>> {
    let Job { table, columns, .. } = job;
    let features = HashSet::<_>::from_iter(&job.content.features);
    let are_features = Vec::from_iter(columns.iter().map(|&column| features.contains(&table.names[column])));
    let mut narrowest =
        if earlier.is_empty() { vec![Kind::Integer; columns.len()] } else { earlier.to_vec() };
    for (kind, column) in narrowest.iter_mut().zip(columns) {
        let is_declared_text = table.declared.roles[*column] == Some(SkipReason::Text);
        if is_declared_text || table.unsure.iter().any(|unsure| unsure.0 == *column) {
            *kind = Kind::Text.max(*kind);
        }
    }
    let of_run = |(part, rows): &(&Part, Range<usize>)| {
        let mut kinds = narrowest.clone();
        part.visit(rows.clone(), columns, |_, at, cell| {
            kinds[at] = kinds[at].max(Kind::of(cell, &table.notation, are_features[at]));
            Ok(())
        })?;
        Ok(kinds)
    };
    let widest = |a: Vec<Kind>, b| Ok(a.into_iter().zip::<Vec<_>>(b).map(|(a, b)| a.max(b)).collect());
    runs.par_iter().map(of_run).try_reduce(|| narrowest.clone(), widest)
}

enum Builder {
    Integer(Int64Builder),
    Float(Float64Builder),
    Text(StringBuilder),
    Bytes(BinaryBuilder),
}

/// An array for each of the columns, of its kind.
pub(super) fn parse(
    part: &Part,
    rows: Range<usize>,
    columns: &[usize],
    kinds: &[Kind],
    notation: &Notation,
) -> Result<Vec<ArrayRef>> {
    let new = |kind: &Kind| match kind {
        Kind::Integer => Builder::Integer(Int64Builder::with_capacity(rows.len())),
        Kind::Float => Builder::Float(Float64Builder::with_capacity(rows.len())),
        Kind::Text => Builder::Text(StringBuilder::with_capacity(rows.len(), 0)),
        Kind::Bytes => Builder::Bytes(BinaryBuilder::with_capacity(rows.len(), 0)),
    };
    let mut builders: Vec<_> = kinds.iter().map(new).collect();
    part.visit(rows, columns, |_, at, cell| {
        let (number, text) = (|| notation.number(cell).and_then(present), (!cell.is_empty()).then_some(cell));
        match &mut builders[at] {
            Builder::Integer(builder) => {
                builder.append_option(number().and_then(|_| cell.trim().parse().ok()))
            }
            Builder::Float(builder) => builder.append_option(number()),
            Builder::Text(builder) => builder.append_option(text),
            Builder::Bytes(builder) => builder.append_option(text.map(undecoded::restored)),
        }
        Ok(())
    })?;
    let finish = |builder| -> ArrayRef {
        match builder {
            Builder::Integer(mut builder) => Arc::new(builder.finish()),
            Builder::Float(mut builder) => Arc::new(builder.finish()),
            Builder::Text(mut builder) => Arc::new(builder.finish()),
            Builder::Bytes(mut builder) => Arc::new(builder.finish()),
        }
    };
    Ok(builders.into_iter().map(finish).collect())
}
