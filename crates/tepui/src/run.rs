//! Threads, progress and cancellation.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::device::Lease;
use crate::device::card::Card;
use crate::error::require;
use crate::{Device, Error, Result};

const POLL: Duration = Duration::from_millis(50);
const SPIN: Duration = Duration::from_micros(100);
const MAX_THREADS: usize = 4096;

/// Where a job stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// What is being done, in a word or two.
    pub stage: &'static str,
    /// The finished share of this stage, from 0 to 1.
    pub fraction: f64,
    /// Time since the stage began.
    pub elapsed: Duration,
}

impl Progress {
    /// An estimate of the time left in this stage, once enough is done to make one.
    pub fn remaining(&self) -> Option<Duration> {
        (self.fraction > 0.002).then(|| self.elapsed.mul_f64((1.0 - self.fraction) / self.fraction))
    }
}

/// What a running job reports to, and is stopped through. Every slow function takes one.
///
/// `&Monitor::default()` runs on the current rayon pool with nobody watching; [`Run`] adds a
/// thread count, a device and a hook.
#[derive(Debug, Default)]
pub struct Monitor {
    cancelled: Arc<AtomicBool>,
    lease: Arc<Lease>,
    done: AtomicU64,
    total: AtomicU64,
    stages: Mutex<Vec<(&'static str, Instant)>>,
}

impl Monitor {
    /// A monitor whose job uses `card` as its GPU, for tests.
    #[doc(hidden)]
    pub fn with_card(card: Box<dyn Card>) -> Self {
        Self { lease: Arc::new(Lease::of(card)), ..Self::default() }
    }

    /// Makes the job return [`Error::Cancelled`] as soon as it can.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// The current stage and how far it has come.
    pub fn progress(&self) -> Progress {
        let (stage, began) = lock(&self.stages).last().copied().unwrap_or(("starting", Instant::now()));
        let fraction = self.done.load(Relaxed) as f64 / self.total.load(Relaxed).max(1) as f64;
        Progress { stage, fraction: fraction.min(1.0), elapsed: began.elapsed() }
    }

    /// The time spent in each stage so far, in order of first appearance.
    pub fn timings(&self) -> Vec<(&'static str, Duration)> {
        let stages = lock(&self.stages);
        let ends = stages.iter().skip(1).map(|stage| stage.1).chain([Instant::now()]);
        let mut timings: Vec<(&'static str, Duration)> = Vec::new();
        for (&(stage, began), ended) in stages.iter().zip(ends) {
            match timings.iter_mut().find(|timing| timing.0 == stage) {
                Some(timing) => timing.1 += ended - began,
                None => timings.push((stage, ended - began)),
            }
        }
        timings
    }

    /// For parts of a stage that run side by side: it shares all but the progress.
    pub(crate) fn quiet(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), lease: self.lease.clone(), ..Self::default() }
    }

    pub(crate) fn lease(&self) -> &Lease {
        &self.lease
    }

    pub(crate) fn begin(&self, stage: &'static str, steps: usize) -> Result<()> {
        lock(&self.stages).push((stage, Instant::now()));
        self.total.store(steps as u64, Relaxed);
        self.done.store(0, Relaxed);
        self.check()
    }

    pub(crate) fn advance(&self, steps: usize) -> Result<()> {
        self.done.fetch_add(steps as u64, Relaxed);
        self.check()
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Runs a job on a chosen number of threads while the calling thread watches it.
///
/// ```
/// use std::ops::ControlFlow;
/// use tepui::{Data, DensityGraph, GraphParams, Run};
///
/// let values: Vec<f64> = (0..200).map(f64::from).collect();
/// let graph = Run { threads: Some(2), ..Run::default() }.watch(
///     |monitor| DensityGraph::fit(&Data::dense(&values[..], 2)?, &GraphParams::default(), monitor),
///     |progress| {
///         eprintln!("{}: {:.0}%", progress.stage, 100.0 * progress.fraction);
///         ControlFlow::Continue(())
///     },
/// )?;
/// assert_eq!(graph.n_rows(), 100);
/// # Ok::<(), tepui::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct Run {
    /// The number of worker threads; all cores by default. It never changes a result.
    pub threads: Option<usize>,
    /// The processors by default.
    pub device: Device,
}

impl Run {
    /// Runs `job`, calling `hook` on this thread 20 times a second. `Break` cancels the job.
    pub fn watch<T: Send>(
        self,
        job: impl FnOnce(&Monitor) -> Result<T> + Send,
        mut hook: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<T> {
        let monitor = &Monitor { lease: Arc::new(Lease::new(self.device)), ..Monitor::default() };
        let (sender, receiver) = mpsc::channel();
        self.pool()?.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(job(monitor))));
            // Going to sleep and being woken would double the time of a tiny job.
            let started = Instant::now();
            while started.elapsed() < SPIN {
                match receiver.try_recv() {
                    Ok(result) => return result,
                    Err(_) => std::thread::yield_now(),
                }
            }
            loop {
                match receiver.recv_timeout(POLL) {
                    Ok(result) => return monitor.check().and(result),
                    // The job panicked, and the scope is about to pass that on.
                    Err(mpsc::RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
                    Err(mpsc::RecvTimeoutError::Timeout) => {
                        if monitor.check().is_ok() && hook(monitor.progress()).is_break() {
                            monitor.cancel();
                        }
                    }
                }
            }
        })
    }

    /// The last pool is kept for the next job. A forked child inherits no threads, so it starts its own.
    fn pool(self) -> Result<Arc<ThreadPool>> {
        static LAST: Mutex<Option<(u32, usize, Arc<ThreadPool>)>> = Mutex::new(None);
        if let Some(threads) = self.threads {
            require!(
                (1..=MAX_THREADS).contains(&threads),
                "threads",
                "must be 1 to {MAX_THREADS}, got {threads}"
            );
        }
        let (process, threads) = (std::process::id(), self.threads.unwrap_or(0));
        // Never waited for: in a forked child, the thread that held the lock is gone.
        let is_wanted = |kept: &&(u32, usize, Arc<ThreadPool>)| (kept.0, kept.1) == (process, threads);
        if let Some(pool) =
            LAST.try_lock().ok().and_then(|last| Some(last.as_ref().filter(is_wanted)?.2.clone()))
        {
            return Ok(pool);
        }
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = Arc::new(pool.map_err(|error| Error::Threads(error.to_string()))?);
        let replaced =
            LAST.try_lock().ok().and_then(|mut last| last.replace((process, threads, pool.clone())));
        if let Some(inherited) = replaced.filter(|replaced| replaced.0 != process) {
            std::mem::forget(inherited);
        }
        Ok(pool)
    }
}

/// Locks a mutex. A poisoned one means that a panic is already on its way to the caller.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
