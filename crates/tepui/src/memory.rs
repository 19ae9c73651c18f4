//! Refusing a job that cannot fit in memory, before it starts.
//!
//! Rust aborts when an allocation fails, so each stage first asks for its estimated peak. `tests/memory.rs` holds the
//! estimates to the true peaks.

use std::alloc::Layout;

use crate::{Error, Result};

/// Less than this is not worth a question to the allocator.
const NEGLIGIBLE: u64 = 1 << 20;
/// Asking the system takes longer than a job of this size is worth.
const SMALL: u64 = 32 << 20;
/// The address space that the allocator may hold beyond what is in use. glibc gives a thread 64 MiB at a time.
const MARGIN: u64 = 64 << 20;
/// Set to `off`, it leaves only the allocator to refuse a job.
const SWITCH: &str = "TEPUI_MEMORY_CHECK";

/// What a trial allocation is made of. Nothing else has this alignment.
#[repr(align(8192))]
struct Trial(#[expect(dead_code, reason = "it is never written")] u8);

/// Fails, with `advice`, unless `bytes` more can be had.
pub fn reserve(bytes: f64, advice: &'static str) -> Result<()> {
    let needed = bytes as u64;
    if needed <= NEGLIGIBLE {
        return Ok(());
    }
    let asks_system = needed > SMALL && std::env::var_os(SWITCH).is_none_or(|value| value != "off");
    let mut available = asks_system.then(free_memory).flatten().map_or(needed, |free| free.min(needed));
    while available > 0 && !is_granted(available) {
        available -= available.div_ceil(8);
    }
    if available < needed { Err(Error::Memory { needed, available, advice }) } else { Ok(()) }
}

/// Only the allocator knows of a limit on address space. Untouched pages cost nothing.
fn is_granted(bytes: u64) -> bool {
    let count = bytes.saturating_add(MARGIN) / size_of::<Trial>() as u64;
    let mut trial = Vec::<Trial>::new();
    let is_granted = usize::try_from(count).is_ok_and(|count| trial.try_reserve_exact(count).is_ok());
    // The compiler may drop an allocation that is never used, and take it for a success.
    std::hint::black_box(&mut trial);
    is_granted
}

/// For a global allocator: the estimate behind a request, if that is a trial by [`reserve`], which may fail.
pub fn estimate_behind(layout: Layout) -> Option<usize> {
    (layout.align() == align_of::<Trial>()).then(|| layout.size().saturating_sub(MARGIN as usize))
}

/// The bytes that the system can still give, if it tells. A container, Slurm or systemd may set a lower limit
/// on the process's control group, or on one above it.
#[cfg(feature = "memory-check")]
fn free_memory() -> Option<u64> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing);
    // The group's own figure of free memory leaves out the file cache, which the system gives back.
    let group = system.process(own).and_then(|process| process.cgroup_limits());
    let in_group = group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
    Some(system.available_memory().min(in_group) + system.free_swap())
}

#[cfg(not(feature = "memory-check"))]
fn free_memory() -> Option<u64> {
    None
}
