//! Where the tile engine's products are taken, and a job's hold on the GPU.

#[cfg_attr(not(feature = "gpu"), path = "absent.rs")]
mod cuda;
pub mod gpu;

use std::sync::{Mutex, MutexGuard, Weak};

use gpu::Gpu;

use crate::Result;
use crate::data::{Norm, Points};
use crate::error::require;
use crate::params::choices;

/// The cycles of one core in a second, roughly.
const CYCLES: f64 = 3e9;
/// The seconds that the processors must be expected to need before a GPU is the faster: for the first job of
/// a process, which starts the driver, and for later ones.
const WORTH_STARTING: f64 = 0.8;
const WORTH_USING: f64 = 0.005;

choices! {
    /// Where distances between many-dimensional rows are filtered. It never changes a result.
    Device as "device" {
        /// On the processors.
        #[default]
        Cpu = "cpu",
        /// On the first visible NVIDIA GPU. It is an error if there is none to use.
        Cuda = "cuda",
        /// On a GPU if there is one to use, and the work is large enough to gain by it.
        Auto = "auto",
    }
}

impl Device {
    /// Fails if this is [`Device::Cuda`] and there is no GPU to use.
    pub fn check(self) -> Result<()> {
        if self == Self::Cuda { cuda::start() } else { Ok(()) }
    }
}

/// One job's use of a GPU. The GPU's memory is taken on first need, and given back when the job ends.
#[derive(Debug, Default)]
pub(crate) struct Lease {
    pub device: Device,
    held: Mutex<Option<Held>>,
}

#[derive(Debug)]
pub(crate) struct Held {
    pub gpu: Box<dyn Gpu>,
    /// The points whose records are in [`Region::Items`](GPU::Region::Items), and the bytes that it has grown to.
    pub resident: Weak<Points<'static>>,
    pub resident_bytes: usize,
}

impl Held {
    fn new(gpu: Box<dyn Gpu>) -> Self {
        Self { gpu, resident: Weak::new(), resident_bytes: 0 }
    }
}

impl Lease {
    pub fn new(device: Device) -> Self {
        Self { device, held: Mutex::default() }
    }

    pub fn of(gpu: Box<dyn Gpu>) -> Self {
        Self { device: Device::Cuda, held: Mutex::new(Some(Held::new(gpu))) }
    }

    /// Refuses a fit that has asked for a GPU and cannot use one, however small it is.
    pub fn check(&self, points: &Points) -> Result<()> {
        require!(
            self.device != Device::Cuda
                || matches!(points, Points::Vectors(rows) if rows.norm == Norm::Squares),
            "device",
            "cuda serves Euclidean, cosine and correlation distances between dense rows; use auto or cpu"
        );
        if self.held.try_lock().is_ok_and(|held| held.is_none()) { self.device.check() } else { Ok(()) }
    }

    /// Whether the GPU is to be given work that would cost the processors so many cycles.
    pub fn takes(&self, cycles: f64) -> bool {
        let seconds = || cycles / CYCLES / rayon::current_num_threads() as f64;
        match self.device {
            Device::Cpu => false,
            Device::Cuda => true,
            Device::Auto => {
                seconds() > if cuda::has_started() { WORTH_USING } else { WORTH_STARTING }
                    && cuda::start().is_ok()
            }
        }
    }

    /// The GPU, opened if need be. `None` while another part of the job has it: a thread that waited could be
    /// the very one that holds it, since rayon's threads take up other work while they wait for their own.
    pub fn hold(&self) -> Result<Option<MutexGuard<'_, Option<Held>>>> {
        let Ok(mut held) = self.held.try_lock() else { return Ok(None) };
        if held.is_none() {
            *held = Some(Held::new(cuda::open()?));
        }
        Ok(Some(held))
    }
}
