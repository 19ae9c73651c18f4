//! Ctrl-C, SIGTERM and SIGHUP. Each ends the process at once, even in a blocked read, and leaves no file
//! half written.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

/// What shells report for a command that Ctrl-C ended.
const STATUS: i32 = 130;
/// How long a stream may take to hand its rows to standard output, whose reader may have stalled.
const GRACE: Duration = Duration::from_millis(800);

/// Set by any of the signals, for writers to give up on.
pub static REQUESTED: AtomicBool = AtomicBool::new(false);
/// The first signal, or `None` for Ctrl-C.
static SIGNAL: OnceLock<Option<i32>> = OnceLock::new();
static IS_POSTPONED: AtomicBool = AtomicBool::new(false);
static IS_PRINTING: AtomicBool = AtomicBool::new(false);
static TIDYING: Mutex<()> = Mutex::new(());
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn install() {
    // A second call finds the handler in place. Without any, a signal still ends the process.
    _ = ctrlc::set_handler(|| stop(None));
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGTERM};
        let heeded = [SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
        if let Ok(mut signals) = signal_hook::iterator::Signals::new(heeded) {
            _ = std::thread::Builder::new().spawn(move || stop(signals.forever().next()));
        }
    }
}

/// `nohup` starts a program with SIGHUP ignored, and it must stay so.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: All zeros are a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

fn stop(signal: Option<i32>) -> ! {
    SIGNAL.get_or_init(|| signal);
    REQUESTED.store(true, Ordering::Relaxed);
    while IS_POSTPONED.load(Ordering::Relaxed) {
        std::thread::sleep(GRACE);
        if IS_PRINTING.load(Ordering::Relaxed) {
            break;
        }
    }
    exit()
}

/// Ends the process as the signal would have, so that a shell or a service manager sees what stopped it.
pub fn exit() -> ! {
    deferred(|| {
        lock(&DRAFTS).iter().for_each(|draft| _ = std::fs::remove_file(draft));
        #[cfg(unix)]
        if let Some(&Some(signal)) = SIGNAL.get() {
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        std::process::exit(STATUS)
    })
}

pub fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Runs work that must clean up before the process exits. A signal waits for it, so long work must watch
/// [`REQUESTED`]. Calls do not nest.
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    let _held = lock(&TIDYING);
    work()
}

/// Registers a temporary file, to be removed if a signal ends the process.
pub fn remove_on_exit(draft: Option<&Path>) {
    lock(&DRAFTS).extend(draft.map(Path::to_owned));
}

/// Removes all such files, without waiting for a lock that the caller may hold.
pub fn abandon_drafts() {
    DRAFTS
        .try_lock()
        .iter()
        .flat_map(|drafts| drafts.iter())
        .for_each(|draft| _ = std::fs::remove_file(draft));
}

/// Removes such a file and unregisters it, since another process may then create one of that name.
pub fn remove_now(draft: &Path) {
    let mut drafts = lock(&DRAFTS);
    drafts.retain(|other| other != draft);
    _ = std::fs::remove_file(draft);
}

/// From now on a signal leaves it to the caller to notice it and to end, however long saving takes.
pub fn postpone() {
    IS_POSTPONED.store(true, Ordering::Relaxed);
}

/// Runs a write to standard output. It may never return, so a postponed signal waits only a moment for it.
pub fn printing<T>(write: impl FnOnce() -> T) -> T {
    IS_PRINTING.store(true, Ordering::Relaxed);
    let result = write();
    IS_PRINTING.store(false, Ordering::Relaxed);
    result
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
