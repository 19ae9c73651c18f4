//! The narrowest type for each column of text that loses nothing.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::{Float64Builder, Int64Builder, StringBuilder};
use rayon::prelude::*;

use crate::notation::Notation;
use crate::{Result, Table};

pub(super) fn present(number: f64) -> Option<f64> {
    (!number.is_nan()).then_some(number)
}

/// Each can hold whatever those before it can.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Integer,
    Float,
    Text,
}

impl Kind {
    fn of(cell: &str, notation: &Notation) -> Self {
        let cell = cell.trim();
        let is_digits = cell.bytes().all(|byte| byte.is_ascii_digit());
        match notation.number(cell) {
            None => Self::Text,
            Some(number) if number.is_nan() => Self::Integer,
            // Codes such as 00501 would lose their zeros.
            Some(_) if is_digits && cell.len() > 1 && cell.starts_with('0') => Self::Text,
            Some(_) if cell.parse::<i64>().is_ok() => Self::Integer,
            // Too long for an integer, and a float would lose its last digits.
            Some(_) if is_digits => Self::Text,
            Some(_) => Self::Float,
        }
    }
}

/// The kinds that hold these runs of rows, and those of `earlier` batches if there were any.
pub(super) fn of(table: &Table, runs: &[Range<usize>], earlier: &[Kind]) -> Result<Vec<Kind>> {
    let columns = table.all_columns();
    let narrowest = || if earlier.is_empty() { vec![Kind::Integer; columns.len()] } else { earlier.to_vec() };
    let of_run = |rows: &Range<usize>| {
        let mut kinds = narrowest();
        table.visit(rows.clone(), &columns, |_, column, cell| {
            kinds[column] = kinds[column].max(Kind::of(cell, &table.notation));
            Ok(())
        })?;
        Ok(kinds)
    };
    runs.par_iter()
        .map(of_run)
        .try_reduce(narrowest, |a, b| Ok(a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect()))
}

enum Builder {
    Integer(Int64Builder),
    Float(Float64Builder),
    Text(StringBuilder),
}

pub(super) fn parse(table: &Table, kinds: &[Kind], rows: Range<usize>) -> Result<Vec<ArrayRef>> {
    let new = |kind: &Kind| match kind {
        Kind::Integer => Builder::Integer(Int64Builder::with_capacity(rows.len())),
        Kind::Float => Builder::Float(Float64Builder::with_capacity(rows.len())),
        Kind::Text => Builder::Text(StringBuilder::with_capacity(rows.len(), 0)),
    };
    let mut builders: Vec<_> = kinds.iter().map(new).collect();
    table.visit(rows, &table.all_columns(), |_, column, cell| {
        let number = || table.notation.number(cell).and_then(present);
        match &mut builders[column] {
            Builder::Integer(builder) => {
                builder.append_option(number().and_then(|_| cell.trim().parse().ok()))
            }
            Builder::Float(builder) => builder.append_option(number()),
            Builder::Text(builder) => builder.append_option((!cell.is_empty()).then_some(cell)),
        }
        Ok(())
    })?;
    let finish = |builder| -> ArrayRef {
        match builder {
            Builder::Integer(mut builder) => Arc::new(builder.finish()),
            Builder::Float(mut builder) => Arc::new(builder.finish()),
            Builder::Text(mut builder) => Arc::new(builder.finish()),
        }
    };
    Ok(builders.into_iter().map(finish).collect())
}
