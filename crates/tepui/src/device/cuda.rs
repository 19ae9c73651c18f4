//! The GPU that NVIDIA's driver gives. The driver is loaded at run time, and compiles `sift.ptx` itself.

use std::sync::{Arc, Mutex, OnceLock};

use cudarc::driver::sys::{self, CUfunction_attribute, CUresult};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DriverError, LaunchConfig, PinnedHostSlice,
    PushKernelArg,
};

use super::gpu::{Found, Gpu, Region, Report, TILES, Tile};
use crate::parallel::lock;
use crate::{Error, Result};

/// The most pairs that one launch returns.
const FOUND: usize = 1 << 22;
const FOUND_BYTES: usize = FOUND * size_of::<Found>();
const REPORT_BYTES: usize = 4 * TILES * size_of::<Report>();
/// The driver takes memory in large pieces, so this much may be free and yet not to be had.
const ALLOCATOR_BYTES: usize = 64 << 20;
/// The kernel's threads and its pipeline.
const THREADS: u32 = 128;
const SHARED_BYTES: u32 = 64 << 10;

/// What a process sets up once: it takes some tenths of a second.
#[derive(Debug)]
struct Driver {
    process: u32,
    context: Arc<CudaContext>,
    kernel: CudaFunction,
    /// Setting these up takes longer than a small fit, so the last job leaves its own to the next.
    spare: Mutex<Option<Channel>>,
}

/// What launches go through, apart from the regions.
#[derive(Debug)]
struct Channel {
    stream: Arc<CudaStream>,
    tiles: CudaSlice<u8>,
    found: CudaSlice<u32>,
    reports: CudaSlice<u32>,
    counts: CudaSlice<u32>,
    /// The reports and then the pairs of the last launch.
    results: PinnedHostSlice<u32>,
}

type Called<T> = std::result::Result<T, DriverError>;

static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();

fn failure(error: DriverError) -> Error {
    Error::Device(match error.0 {
        CUresult::CUDA_ERROR_NO_DEVICE => "no NVIDIA GPU was found".into(),
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => "the GPU has too little free memory".into(),
        CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => "the NVIDIA driver is older than version 530".into(),
        code => format!("the NVIDIA driver reports {code:?}"),
    })
}

impl Driver {
    fn start() -> Result<Self> {
        // SAFETY: this loads the system's own driver library, if there is one.
        if !unsafe { sys::is_culib_present() } {
            return Err(Error::Device("no NVIDIA driver is installed".into()));
        }
        let context = CudaContext::new(0).map_err(failure)?;
        let (major, minor) = context.compute_capability().map_err(failure)?;
        if major < 8 {
            return Err(Error::Device(format!(
                "the GPU has compute capability {major}.{minor}, and 8.0 is needed"
            )));
        }
        Self::load(context).map_err(failure)
    }

    fn load(context: Arc<CudaContext>) -> Called<Self> {
        // SAFETY: each array is used on the one stream that made it, and each copy is waited for.
        unsafe { context.disable_event_tracking() };
        let kernel = context.load_module(include_str!("sift.ptx").into())?.load_function("sift")?;
        kernel.set_attribute(
            CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            SHARED_BYTES as i32,
        )?;
        Ok(Self { process: std::process::id(), context, kernel, spare: Mutex::default() })
    }

    fn get() -> Result<&'static Self> {
        let driver = DRIVER.get_or_init(Self::start).as_ref().map_err(Error::clone)?;
        if driver.process != std::process::id() {
            return Err(Error::Device(
                "this process was forked from one that had used it; spawn processes instead".into(),
            ));
        }
        Ok(driver)
    }
}

/// Fails unless there is a usable GPU.
pub(super) fn start() -> Result<()> {
    Driver::get().map(drop)
}

pub(super) fn open() -> Result<Box<dyn Gpu>> {
    Ok(Box::new(Cuda::open()?))
}

pub(super) fn has_started() -> bool {
    DRIVER.get().is_some()
}

#[derive(Debug)]
struct Cuda {
    driver: &'static Driver,
    room: usize,
    regions: [Option<CudaSlice<u8>>; 5],
    /// Only dropping takes it.
    channel: Option<Channel>,
}

impl Cuda {
    pub fn open() -> Result<Self> {
        let driver = Driver::get()?;
        let spare = lock(&driver.spare).take();
        let channel = spare.map_or_else(|| Channel::new(&driver.context), Ok).map_err(failure)?;
        // A quarter is left to other users of the GPU.
        let room = driver.context.mem_get_info().map_err(failure)?.0.saturating_sub(ALLOCATOR_BYTES) / 4 * 3;
        Ok(Self { driver, room, regions: Default::default(), channel: Some(channel) })
    }
}

fn stream(channel: &Option<Channel>) -> &Arc<CudaStream> {
    &channel.as_ref().expect("held until the gpu is dropped").stream
}

impl Drop for Cuda {
    fn drop(&mut self) {
        self.clear();
        // Freed memory returns to the system only once the stream is waited for.
        if stream(&self.channel).synchronize().is_ok() {
            *lock(&self.driver.spare) = self.channel.take();
        }
    }
}

impl Gpu for Cuda {
    fn room(&self) -> usize {
        self.room
    }

    fn reserve(&mut self, region: Region, bytes: usize) -> Result<()> {
        let array = &mut self.regions[region as usize];
        if array.as_ref().is_none_or(|array| array.len() < bytes) {
            *array = None;
            *array = Some(stream(&self.channel).alloc_zeros(bytes).map_err(failure)?);
        }
        Ok(())
    }

    fn clear(&mut self) {
        self.regions = Default::default();
    }

    fn write(&mut self, region: Region, offset: usize, bytes: &[u8]) -> Result<()> {
        let array =
            self.regions[region as usize].as_mut().expect("a region is reserved before it is written");
        stream(&self.channel)
            .memcpy_htod(bytes, &mut array.slice_mut(offset..offset + bytes.len()))
            .map_err(failure)
    }

    unsafe fn sift(
        &mut self,
        records: [Region; 2],
        depth: usize,
        tiles: &[Tile],
    ) -> Result<(&[Report], &[Found])> {
        let regions = [records[0], Region::RowSlots, records[1], Region::ColumnSlots].map(|region| {
            self.regions[region as usize].as_ref().expect("the caller has written the regions")
        });
        let channel = self.channel.as_mut().expect("held until the gpu is dropped");
        // SAFETY: the caller's promise is passed on.
        unsafe { channel.launch(&self.driver.kernel, regions, depth, tiles) }.map_err(failure)
    }
}

impl Channel {
    fn new(context: &Arc<CudaContext>) -> Called<Self> {
        let stream = context.new_stream()?;
        Ok(Self {
            tiles: stream.alloc_zeros(TILES * size_of::<Tile>())?,
            found: stream.alloc_zeros(FOUND_BYTES / 4)?,
            reports: stream.alloc_zeros(REPORT_BYTES / 4)?,
            counts: stream.alloc_zeros(2)?,
            // SAFETY: only what a launch has copied there is read. Without flags, the processor caches it.
            results: unsafe { context.alloc_pinned_with_flags((REPORT_BYTES + FOUND_BYTES) / 4, 0) }?,
            stream,
        })
    }

    /// [`Gpu::sift`], with the same demands.
    unsafe fn launch(
        &mut self,
        kernel: &CudaFunction,
        regions: [&CudaSlice<u8>; 4],
        depth: usize,
        tiles: &[Tile],
    ) -> Called<(&[Report], &[Found])> {
        let (stream, depth, capacity) = (&self.stream, depth as i32, FOUND as u32);
        stream.memcpy_htod(bytemuck::cast_slice::<_, u8>(tiles), &mut self.tiles)?;
        stream.memset_zeros(&mut self.counts)?;
        let mut launch = stream.launch_builder(kernel);
        for region in regions {
            launch.arg(region);
        }

        launch.arg(&self.tiles).arg(&depth).arg(&capacity);
        launch.arg(&mut self.found).arg(&mut self.reports).arg(&mut self.counts);
        let shape = LaunchConfig {
            grid_dim: (4 * tiles.len() as u32, 1, 1),
            block_dim: (THREADS, 1, 1),
            shared_mem_bytes: SHARED_BYTES,
        };
        // SAFETY: the arguments are the kernel's, and the caller vouches for what it reads. It writes at most
        // `capacity` pairs and a report for each quarter, and more than `TILES` would have failed the copy.
        unsafe { launch.launch(shape) }?;
        let counts = stream.clone_dtoh(&self.counts)?;
        stream.synchronize()?;

        let (reports, found) = self.results.as_mut_slice()?.split_at_mut(REPORT_BYTES / 4);
        let reports = &mut reports[..counts[1] as usize * size_of::<Report>() / 4];
        let found = &mut found[..FOUND.min(counts[0] as usize) * size_of::<Found>() / 4];
        for (from, to) in [(&self.reports, &mut *reports), (&self.found, &mut *found)] {
            if !to.is_empty() {
                stream.memcpy_dtoh(&from.slice(..to.len()), to)?;
            }
        }
        stream.synchronize()?;
        Ok((bytemuck::cast_slice(reports), bytemuck::cast_slice(found)))
    }
}
