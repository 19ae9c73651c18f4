//! NumPy's .npy: one float64 matrix.

use std::fs::File;
use std::io::BufWriter;

use npyz::WriterBuilder;

use super::Job;
use super::column::{NewColumn, Values};
use crate::error::excerpt;
use crate::notation::Notation;
use crate::{Error, Matrix, Result, Table};

pub(super) fn write(job: &Job, file: &mut File) -> Result<()> {
    let (matrix, width) = numbers_of(job.table)?;
    let shape = [job.table.row_count() as u64, (width + job.added.len()) as u64];
    let options = npyz::WriteOptions::<f64>::new().default_dtype().shape(&shape);
    let mut writer = options.writer(BufWriter::new(file)).begin_nd().map_err(|cause| job.failed(cause))?;
    let mut numbers = Vec::new();
    for row in 0..job.table.row_count() {
        job.proceed()?;
        let span = row * width..(row + 1) * width;
        match &matrix {
            Matrix::F32(values) => numbers.extend(values[span].iter().copied().map(f64::from)),
            Matrix::F64(values) => numbers.extend(&values[span]),
        }
        for column in job.added {
            numbers.push(number_at(column, row)?);
        }
        writer.extend(numbers.drain(..)).map_err(|cause| job.failed(cause))?;
    }
    writer.finish().map_err(|cause| job.failed(cause))
}

/// The whole table as a matrix, and its width.
pub(super) fn numbers_of(table: &Table) -> Result<(Matrix, usize)> {
    if table.names.is_empty() {
        return Ok((Matrix::F64(Vec::new()), 0));
    }
    match table.features_named(&table.names) {
        Ok(features) => Ok((features.matrix, features.names.len())),
        Err(Error::NotANumber { column, value, .. }) => Err(Error::TextInNpy { column, value }),
        Err(other) => Err(other),
    }
}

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
