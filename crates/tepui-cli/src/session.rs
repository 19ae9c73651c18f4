//! Running work on the chosen threads, with a progress bar on a terminal.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use tepui::{Monitor, Progress, Run};

use crate::{Failure, Result};

/// A quicker job shows no bar, which would only flicker.
const PATIENCE: Duration = Duration::from_millis(250);
const STEPS: u64 = 1000;

#[derive(Clone, Copy)]
pub struct Session {
    run: Run,
    pub started: Instant,
}

impl Session {
    pub fn new(threads: Option<usize>) -> Self {
        Self { run: Run { threads }, started: Instant::now() }
    }

    /// Runs a job of the core. It is never cancelled, since Ctrl-C ends the process.
    pub fn watched<T: Send>(self, job: impl FnOnce(&Monitor) -> tepui::Result<T> + Send) -> tepui::Result<T> {
        let (began, mut bar) = (Instant::now(), None);
        let result = self.run.watch(job, |progress| {
            if began.elapsed() > PATIENCE {
                show(bar.get_or_insert_with(new_bar), progress);
            }
            ControlFlow::Continue(())
        });
        bar.inspect(ProgressBar::finish_and_clear);
        result
    }

    /// Runs reading or writing, which may need the terminal for itself.
    pub fn unwatched<T: Send>(self, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        self.run.watch(|_| Ok(job()), |_| ControlFlow::Continue(())).map_err(Failure::from)?
    }
}

/// It draws on standard error, and only if that is a terminal.
fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:20} [{bar:24}] {percent:>3}% {wide_msg}");
    ProgressBar::new(STEPS)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "))
}

fn show(bar: &ProgressBar, progress: Progress) {
    bar.set_prefix(progress.stage);
    bar.set_position((progress.fraction * STEPS as f64) as u64);
    bar.set_message(
        progress.remaining().map_or_else(String::new, |left| format!("{} left", HumanDuration(left))),
    );
}
