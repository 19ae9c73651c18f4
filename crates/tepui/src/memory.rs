//! Refusing a job that cannot fit in memory, before it starts.

use crate::{Error, Result};

/// Asking the system takes longer than a job of this size is worth.
const ALWAYS_FITS: u64 = 256 << 20;

/// Fails, with `advice`, unless `bytes` more can be had.
pub fn reserve(bytes: f64, advice: &'static str) -> Result<()> {
    let needed = bytes as u64;
    if needed <= ALWAYS_FITS {
        return Ok(());
    }
    // Only the allocator knows of a limit on address space. Untouched pages cost nothing.
    let mut grantable = needed.min(available().unwrap_or(u64::MAX));
    while Vec::<u8>::new().try_reserve_exact(grantable as usize).is_err() {
        grantable -= grantable.div_ceil(8);
    }
    if grantable < needed { Err(Error::Memory { needed, available: grantable, advice }) } else { Ok(()) }
}

/// The bytes that the system can still give, if it tells.
#[cfg(feature = "memory-check")]
fn available() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let mut available = system.available_memory() + system.free_swap();
    if let Some(container) = system.cgroup_limits() {
        available = available.min(container.total_memory.saturating_sub(container.rss) + container.free_swap);
    }
    sysinfo::IS_SUPPORTED_SYSTEM.then_some(available)
}

#[cfg(not(feature = "memory-check"))]
fn available() -> Option<u64> {
    None
}
