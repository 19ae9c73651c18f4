//! Progress and cancellation.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::device::gpu::Gpu;
use crate::device::{Device, Lease};
use crate::parallel::lock;
use crate::{Error, Result};

/// Where a job stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// What is being done, in a word or two.
    pub stage: &'static str,
    /// The finished share of this stage, from 0 to 1.
    pub fraction: f64,
    /// Time since the stage began.
    pub elapsed: Duration,
    /// Whether this is an exact search of many rows, for which an approximate one could be asked.
    pub could_approximate: bool,
}

impl Progress {
    /// An estimate of the time left in this stage, once enough is done to make one.
    pub fn remaining(&self) -> Option<Duration> {
        (self.fraction > 0.002).then(|| self.elapsed.mul_f64((1.0 - self.fraction) / self.fraction))
    }

    /// The time left, if that is over a minute and an approximate search would save most of it.
    pub fn avoidable_wait(&self) -> Option<Duration> {
        // The first seconds of a search are no fair sample of its pace.
        let is_settled = self.could_approximate && self.elapsed.as_secs() >= 5;
        self.remaining().filter(|left| is_settled && left.as_secs() >= 60)
    }
}

/// What a running job reports to, and is stopped through. Every slow function takes one.
///
/// `&Monitor::default()` runs on the current rayon pool with nobody watching; [`Run`](crate::Run) adds a
/// thread count, a device and a hook.
#[derive(Debug, Default)]
pub struct Monitor {
    cancelled: Arc<AtomicBool>,
    lease: Arc<Lease>,
    could_approximate: AtomicBool,
    done: AtomicU64,
    total: AtomicU64,
    stages: Mutex<Vec<(&'static str, Instant)>>,
}

impl Monitor {
    pub(crate) fn on(device: Device) -> Self {
        Self { lease: Arc::new(Lease::new(device)), ..Self::default() }
    }

    /// A monitor whose job uses `gpu` as its GPU, for tests.
    #[doc(hidden)]
    pub fn with_gpu(gpu: Box<dyn Gpu>) -> Self {
        Self { lease: Arc::new(Lease::of(gpu)), ..Self::default() }
    }

    /// Makes the job return [`Error::Cancelled`] as soon as it can.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// The current stage and how far it has come.
    pub fn progress(&self) -> Progress {
        let (stage, began) = lock(&self.stages).last().copied().unwrap_or(("starting", Instant::now()));
        let fraction = self.done.load(Relaxed) as f64 / self.total.load(Relaxed).max(1) as f64;
        let could_approximate = self.could_approximate.load(Relaxed);
        Progress { stage, fraction: fraction.min(1.0), elapsed: began.elapsed(), could_approximate }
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
    pub fn quiet(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), lease: self.lease.clone(), ..Self::default() }
    }

    pub(crate) fn lease(&self) -> &Lease {
        &self.lease
    }

    pub(crate) fn could_approximate(&self, could: bool) {
        self.could_approximate.store(could, Relaxed);
    }

    /// Starts a stage of so many steps. Like [`check`](Self::check), it fails once the job is cancelled.
    pub fn begin(&self, stage: &'static str, steps: usize) -> Result<()> {
        lock(&self.stages).push((stage, Instant::now()));
        self.total.store(steps as u64, Relaxed);
        self.done.store(0, Relaxed);
        self.check()
    }

    /// Counts finished steps of the stage, from any thread. It too fails once the job is cancelled.
    pub fn advance(&self, steps: usize) -> Result<()> {
        self.done.fetch_add(steps as u64, Relaxed);
        self.check()
    }

    /// Fails once the job is cancelled, for work outside this crate to call now and then.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}
