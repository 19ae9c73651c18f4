//! Running a job on a pool of threads while the caller watches.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::device::Device;
use crate::error::require;
use crate::monitor::Progress;
use crate::{Error, Monitor, Result};

const POLL: Duration = Duration::from_millis(50);
const SPIN: Duration = Duration::from_micros(100);
const MAX_THREADS: usize = 4096;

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
        let monitor = &Monitor::on(self.device);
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
