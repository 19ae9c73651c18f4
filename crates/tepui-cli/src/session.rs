//! Running work on the chosen threads, with a progress bar on a terminal.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use tepui::{Monitor, Progress, Run};

use crate::host::Host;
use crate::{Failure, Result, interrupt};

/// A quicker job shows no bar, which would only flicker.
const PATIENCE: Duration = Duration::from_millis(250);
const STEPS: u64 = 1000;

#[derive(Clone, Copy)]
pub struct Session {
    run: Run,
    pub started: Instant,
    has_bar: bool,
    is_cancelled: fn() -> bool,
}

impl Session {
    /// Starts the threads, and so refuses a bad number of them, or a missing GPU, before any work.
    pub fn new(run: Run, host: Option<&Host>) -> Result<Self> {
        run.device.check()?;
        let is_cancelled = host.map_or(interrupt::is_requested as fn() -> bool, |host| host.is_cancelled);
        let session = Self { run, started: Instant::now(), has_bar: host.is_none(), is_cancelled };
        session.unwatched(|| Ok(session))
    }

    /// The same without a progress bar, for work on one batch. The pass over the file draws the bar.
    pub fn quiet(self) -> Self {
        Self { has_bar: false, ..self }
    }

    /// Runs a job of the core.
    pub fn watched<T: Send>(self, job: impl FnOnce(&Monitor) -> tepui::Result<T> + Send) -> tepui::Result<T> {
        let (mut bar, mut has_advised) = (Bar::new(), false);
        self.run.watch(job, |progress| {
            if let Some(left) = progress.avoidable_wait().filter(|_| !has_advised) {
                // The bar goes first, or the note would be written into it.
                (bar, has_advised) = (Bar::new(), true);
                let left = HumanDuration(left);
                eprintln!(
                    "note: the exact search needs about {left} more; --neighbors approximate is far quicker"
                );
            }
            if self.has_bar {
                bar.show(progress);
            }
            if (self.is_cancelled)() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }

    /// Runs reading or writing, which may need the terminal for itself.
    pub fn unwatched<T: Send>(self, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        self.run.watch(|_| Ok(job()), |_| ControlFlow::Continue(())).map_err(Failure::from)?
    }
}

/// A progress bar on standard error, which is drawn only if that is a terminal.
pub struct Bar {
    began: Instant,
    drawn: Option<ProgressBar>,
}

impl Bar {
    pub fn new() -> Self {
        Self { began: Instant::now(), drawn: None }
    }

    pub fn show_share(&mut self, stage: &'static str, fraction: Option<f64>) {
        if let Some(fraction) = fraction {
            self.show(Progress {
                stage,
                fraction: fraction.min(1.0),
                elapsed: self.began.elapsed(),
                could_approximate: false,
            });
        }
    }

    fn show(&mut self, progress: Progress) {
        if self.began.elapsed() <= PATIENCE {
            return;
        }
        let bar = self.drawn.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{prefix:20} [{bar:24}] {percent:>3}% {wide_msg}");
            ProgressBar::new(STEPS)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "))
        });
        bar.set_prefix(progress.stage);
        bar.set_position((progress.fraction * STEPS as f64) as u64);
        bar.set_message(
            progress.remaining().map_or_else(String::new, |left| format!("{} left", HumanDuration(left))),
        );
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.drawn.as_ref().inspect(|bar| bar.finish_and_clear());
    }
}
