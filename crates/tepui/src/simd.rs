//! The instruction set, chosen once at run time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use fearless_simd::Level;

/// How wide the kernels may go. No choice changes a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum InstructionSet {
    /// What every processor of the architecture has: SSE2 or NEON.
    Baseline,
    /// AVX2 with FMA.
    Avx2,
    /// AVX2 with 256-bit VNNI.
    AvxVnni,
    /// AVX-512 with VNNI.
    Avx512,
}

static CEILING: AtomicU8 = AtomicU8::new(InstructionSet::Avx512 as u8);

impl InstructionSet {
    /// Every level, narrowest first.
    pub const ALL: [Self; 4] = [Self::Baseline, Self::Avx2, Self::AvxVnni, Self::Avx512];

    /// Keeps this process to `self` or below, for tests and benchmarks.
    pub fn impose(self) {
        CEILING.store(self as u8, Relaxed);
    }

    pub(crate) fn allowed(self) -> bool {
        self as u8 <= CEILING.load(Relaxed)
    }
}

/// The widest level that the processor has and the ceiling allows.
#[inline]
pub(crate) fn level() -> Level {
    static DETECTED: OnceLock<Level> = OnceLock::new();
    let detected = *DETECTED.get_or_init(Level::new);
    if InstructionSet::Avx512.allowed() {
        return detected;
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = detected.as_avx2().filter(|_| InstructionSet::Avx2.allowed()) {
        return Level::Avx2(avx2);
    }
    Level::baseline()
}

/// Compiles an expression once per instruction set and runs the widest. What it calls must be
/// `#[inline(always)]` to share in that.
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), $simd => $body)
    };
}
pub(crate) use vectorized;

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

pub(crate) const CACHE_LINE: usize = 64;
/// Neighbours are scattered in memory, so they are asked for this many arcs early.
pub(crate) const LOOK_AHEAD: usize = 48;

/// `len` rows of `buffer` that start on a cache line, so that reading one takes a single load. The buffer
/// needs [`CACHE_LINE`] values to spare.
pub(crate) fn aligned<T, const N: usize>(buffer: &mut [T], len: usize) -> &mut [[T; N]] {
    let skipped = buffer.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
    &mut buffer[skipped..].as_chunks_mut().0[..len]
}

/// Asks for a value to be brought into the cache, where the processor offers that.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults, whatever its address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(values.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (values, index);
}
