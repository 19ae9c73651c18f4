//! Ctrl-C. It ends the process at once, even in a blocked read, unless a file is half written.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// What shells report for a command that Ctrl-C ended.
pub const STATUS: u8 = 130;

/// Set by Ctrl-C, for writers to give up on.
pub static REQUESTED: AtomicBool = AtomicBool::new(false);
static TIDYING: Mutex<()> = Mutex::new(());

pub fn install() {
    // A second call finds the handler in place. Without any, Ctrl-C still ends the process.
    _ = ctrlc::set_handler(|| {
        REQUESTED.store(true, Ordering::Relaxed);
        deferred(|| std::process::exit(STATUS.into()))
    });
}

/// Runs work that has something to tidy. Ctrl-C waits for it, so it must watch [`REQUESTED`].
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    let _held = TIDYING.lock().unwrap_or_else(PoisonError::into_inner);
    work()
}
