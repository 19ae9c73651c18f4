//! Saving a projection.

use super::estimator::Projection;
use super::rotation::Rotation;
use crate::Result;
use crate::record::Record;

impl Projection {
    pub(crate) fn save<'a>(&'a self, record: &mut Record<'a>) {
        record.put_text("metric", self.metric().name());
        record.put_sizes("columns", [self.rotation.dim]);
        record.put("reflectors", &self.rotation.reflectors);
        record.put_sizes("kept", [self.rotation.kept.start, self.rotation.kept.end]);
    }

    pub(crate) fn load(record: &mut Record) -> Result<Self> {
        let (dim, unit_rows) = (record.take_size("columns", 1)?, record.take_text("metric")? == "cosine");
        let reflectors = record
            .take("reflectors", |all: &[f64]| all.len().is_multiple_of(dim) && all.len() / dim <= dim)?;
        let kept = record
            .take_sizes("kept", |ends| matches!(*ends, [start, end] if start < end && end <= dim as u64))?;
        Ok(Self { rotation: Rotation { dim, reflectors, kept: kept[0]..kept[1] }, unit_rows })
    }
}
