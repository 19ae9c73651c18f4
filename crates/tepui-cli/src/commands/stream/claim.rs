//! Only one stream may use a checkpoint, since two would each overwrite what the other has learned.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::{Failure, Result, interrupt};

/// A lock on a file beside the checkpoint, since the checkpoint itself keeps being replaced. The system
/// releases it however the process ends, so a file that a killed stream left is no obstacle.
pub struct Claim {
    path: PathBuf,
    _locked: Handle,
}

impl Claim {
    pub fn of(checkpoint: &Path) -> Result<Self> {
        let real = checkpoint.canonicalize().unwrap_or_else(|_| checkpoint.to_owned());
        let path = real.with_file_name(format!(".{}.lock", real.file_name().unwrap_or_default().display()));
        let problem = match interrupt::deferred(|| lock(&path)) {
            Ok(locked) => return Ok(Self { path, _locked: locked }),
            Err(TryLockError::WouldBlock) => {
                "another stream is using this checkpoint; stop it, or --save under another name".to_owned()
            }
            Err(TryLockError::Error(cause)) => format!("cannot lock it: {cause}"),
        };
        Err(Failure::in_file(checkpoint, problem))
    }
}

fn lock(path: &Path) -> std::result::Result<Handle, TryLockError> {
    loop {
        let file = File::create(path).map_err(TryLockError::Error)?;
        match file.try_lock() {
            // Some cluster file systems have no locks, and streams must still run on them.
            Err(TryLockError::Error(cause)) if cause.kind() == io::ErrorKind::Unsupported => {}
            locked => locked?,
        }
        let locked = Handle::from_file(file).map_err(TryLockError::Error)?;
        // The last holder may have removed the file since it was opened.
        if Handle::from_path(path).is_ok_and(|now| now == locked) {
            interrupt::remove_on_exit(Some(path));
            return Ok(locked);
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        interrupt::remove_now(&self.path);
    }
}
