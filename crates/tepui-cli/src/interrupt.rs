//! Ctrl-C. It ends the process at once, even in a blocked read, and leaves no file half written.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// What shells report for a command that Ctrl-C ended.
pub const STATUS: u8 = 130;
const GRACE: Duration = Duration::from_millis(800);

/// Set by Ctrl-C, for writers to give up on.
pub static REQUESTED: AtomicBool = AtomicBool::new(false);
static HAS_GRACE: AtomicBool = AtomicBool::new(false);
static TIDYING: Mutex<()> = Mutex::new(());
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn install() {
    // A second call finds the handler in place. Without any, Ctrl-C still ends the process.
    _ = ctrlc::set_handler(|| {
        REQUESTED.store(true, Ordering::Relaxed);
        if HAS_GRACE.load(Ordering::Relaxed) {
            std::thread::sleep(GRACE);
        }
        deferred(|| {
            lock(&DRAFTS).iter().for_each(|draft| _ = std::fs::remove_file(draft));
            std::process::exit(STATUS.into())
        })
    });
}

pub fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Runs work that has something to tidy. Ctrl-C waits for it, so it must watch [`REQUESTED`]. Calls do not nest.
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    let _held = lock(&TIDYING);
    work()
}

/// Names a temporary file that is written over a longer time.
pub fn remove_on_exit(draft: Option<&Path>) {
    lock(&DRAFTS).extend(draft.map(Path::to_owned));
}

/// From now on Ctrl-C leaves a moment to notice it, and to start on [`deferred`] work.
pub fn allow_grace() {
    HAS_GRACE.store(true, Ordering::Relaxed);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
