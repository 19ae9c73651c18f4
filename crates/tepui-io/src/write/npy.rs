//! NumPy's .npy: one float64 matrix.

use std::fs::File;
use std::io::{Seek, Write};

use super::column::{NewColumn, Values};
use super::{Job, Sink, Target};
use crate::error::excerpt;
use crate::notation::Notation;
use crate::{Choice, Error, Matrix, Result, Survey, Table};

const RUN_CELLS: usize = 1 << 16;

pub(super) struct Npy {
    file: File,
    /// All the columns of the first batch.
    choice: Option<Choice>,
    rows: usize,
    width: usize,
}

impl Npy {
    pub fn new(file: File) -> Self {
        Self { file, choice: None, rows: 0, width: 0 }
    }

    pub fn check(table: &Table, columns: &[usize]) -> Result<()> {
        numbers_of(table, columns, &mut None).map(drop)
    }

    /// The header has one length for any shape, so that the number of rows can be filled in last.
    fn write_header(&mut self) -> std::io::Result<()> {
        const TEXT_BYTES: u8 = 118;
        let text =
            format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({}, {}), }}", self.rows, self.width);
        let text = format!("{text:0$}\n", usize::from(TEXT_BYTES) - 1);
        self.file.rewind()?;
        self.file.write_all(&[b"\x93NUMPY\x01\x00", &[TEXT_BYTES, 0][..], text.as_bytes()].concat())
    }
}

impl Sink for Npy {
    fn write(&mut self, job: &Job) -> Result<()> {
        let (matrix, given) = numbers_of(job.table, &job.columns, &mut self.choice)?;
        self.width = given + job.added.len();
        if self.rows == 0 {
            self.write_header().map_err(|cause| job.target.failed(cause))?;
        }
        let (mut numbers, rows) = (Vec::new(), job.table.row_count());
        let run = RUN_CELLS.div_ceil(self.width.max(1));
        for first in (0..rows).step_by(run) {
            job.target.proceed()?;
            numbers.resize(run.min(rows - first) * self.width, 0.0);
            for (row, target) in (first..).zip(numbers.chunks_exact_mut(self.width.max(1))) {
                let (own, added) = target.split_at_mut(given);
                match &matrix {
                    Matrix::F32(values) => widen(&values[row * given..], own),
                    Matrix::F64(values) => widen(&values[row * given..], own),
                }
                for (target, column) in added.iter_mut().zip(&job.added) {
                    *target = number_at(column, row)?;
                }
            }
            self.file.write_all(bytemuck::cast_slice(&numbers)).map_err(|cause| job.target.failed(cause))?;
        }
        self.rows += rows;
        Ok(())
    }

    fn finish(mut self: Box<Self>, target: Target) -> Result<()> {
        self.write_header().map_err(|cause| target.failed(cause))
    }
}

fn widen<T: Copy + Into<f64>>(values: &[T], target: &mut [f64]) {
    target.iter_mut().zip(values).for_each(|(target, &value)| *target = value.into());
}

/// These columns as a matrix, and its width.
fn numbers_of(table: &Table, columns: &[usize], choice: &mut Option<Choice>) -> Result<(Matrix, usize)> {
    let choice = match choice {
        _ if columns.is_empty() => return Ok((Matrix::F64(Vec::new()), 0)),
        Some(choice) => choice,
        None => choice.insert(Survey::of(table, columns, false)?.choice()?),
    };
    match table.matrix(choice) {
        Err(Error::NotANumber { column, value, .. }) => Err(Error::TextInNpy { column, value }),
        matrix => Ok((matrix?, choice.names.len())),
    }
}

#[inline]
fn number_at(column: &NewColumn, row: usize) -> Result<f64> {
    match &column.values {
        Values::Integers(values) => Ok(values[row].map_or(f64::NAN, |value| value as f64)),
        Values::Floats(values) => Ok(values[row]),
        Values::Texts(values) => {
            let text = values[row].as_deref().unwrap_or("");
            let not_a_number = || Error::TextInNpy { column: column.name.clone(), value: excerpt(text) };
            Notation::default().number(text).ok_or_else(not_a_number)
        }
    }
}
