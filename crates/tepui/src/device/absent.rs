//! What stands in for `cuda.rs` in a build without the feature `gpu`.

use super::gpu::Gpu;
use crate::{Error, Result};

pub(super) fn start() -> Result<()> {
    open().map(drop)
}

pub(super) fn open() -> Result<Box<dyn Gpu>> {
    Err(Error::Device("tepui was built without its feature \"gpu\"".into()))
}

pub(super) fn has_started() -> bool {
    false
}
