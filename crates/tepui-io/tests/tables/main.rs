//! The crate through its public interface. One test program, since each takes seconds to link.

mod batches;
mod binary;
mod features;
mod jobs;
mod lines;
mod models;
mod mutations;
mod prepared;
mod published;
mod several;
mod text;
mod writing;

use std::fmt::Debug;
use std::io::Write;

use tepui_io::{Features, Matrix, ReadOptions, Result, Selection, Table};

fn read(content: impl Into<Vec<u8>>) -> Result<Table> {
    Table::from_bytes(content.into(), &ReadOptions::default())
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(content).and_then(|()| encoder.finish()).unwrap()
}

fn features_of(content: impl Into<Vec<u8>>) -> Result<Features> {
    read(content)?.features(&Selection::default())
}

/// The matrix as text, which compares NaN as equal and shows the precision.
fn shown(matrix: &Matrix) -> String {
    format!("{matrix:?}")
}

fn skipped(features: &Features) -> Vec<String> {
    features.skipped.iter().map(ToString::to_string).collect()
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_refused(result: Result<impl Debug>, parts: &[&str]) {
    let message = result.expect_err("should be refused").to_string();
    assert!(!message.contains('\n') && parts.iter().all(|part| message.contains(part)), "{message}");
}
