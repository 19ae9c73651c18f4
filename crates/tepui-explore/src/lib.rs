//! The explorer: one page of linked views of a [`tepui::DensityGraph`].
//!
//! The page only draws. It asks questions, and an [`Explorer`] answers them: live through a [`Server`], or
//! once and for all in a [report](Explorer::report). The page's source is in `explorer/`.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod colours;
mod columns;
mod edits;
mod error;
mod explorer;
mod export;
mod guard;
mod labelling;
mod packet;
mod picture;
mod question;
mod report;
mod rows;
mod server;
mod sheet;
mod spots;
mod view;
mod views;

pub use error::{Error, Result};
pub use explorer::{Explorer, MAX_MIN_SAMPLES, Start};
pub use export::{Recipe, Reproducer};
pub use guard::Framing;
pub use labelling::Known;
pub use picture::Picture;
pub use question::typescript;
pub use report::Outcome;
pub use rows::{Rows, Scorer, Shown};
pub use server::{MAX_REQUEST_BYTES, Server};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Built by `npm run build` in `explorer/`.
const PAGE: &str = include_str!("../page/index.html");

/// Every value behind a lock here is replaced whole, so one that a panic left is still sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
