//! Half-precision numbers, in which many embeddings are stored.

/// The bits of an IEEE 754 binary16 number, as NumPy's `float16` holds them.
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Half(pub u16);

impl From<Half> for f32 {
    /// It is exact, and has no branch, so that a loop over a row is vectorised.
    #[inline(always)]
    fn from(Half(bits): Half) -> Self {
        const EXPONENT: u32 = 0x7c00;
        /// The difference of the two formats' exponent biases, in place.
        const REBIAS: u32 = (127 - 15) << 23;
        const LEAST_SUBNORMAL: f32 = 1.0 / (1 << 24) as f32;
        let (sign, magnitude) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7fff));
        let widened = match magnitude & EXPONENT {
            0 => (magnitude as i32 as f32 * LEAST_SUBNORMAL).to_bits(),
            EXPONENT => (magnitude << 13) + 2 * REBIAS,
            _ => (magnitude << 13) + REBIAS,
        };
        f32::from_bits(sign | widened)
    }
}

impl From<Half> for f64 {
    #[inline(always)]
    fn from(half: Half) -> Self {
        f32::from(half).into()
    }
}
