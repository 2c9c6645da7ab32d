//! Picks the vector instructions of the CPU that we run on.

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::element::LANES;
use crate::kernel::{Job, Kernel};

/// The conversions that a compiler does not vectorize by itself.
pub trait Cpu {
    fn widen(halves: [f16; LANES]) -> [f32; LANES];
    fn narrow(singles: [f32; LANES]) -> [f16; LANES];
}

/// Runs `K` with the widest instructions that pay. AArch64 always has its vector unit, so it needs no choice.
pub fn run<K: Kernel>(job: Job) {
    #[cfg(target_arch = "x86_64")]
    let Err(job) = x86::try_run::<K>(job) else { return };
    K::run::<Baseline>(job);
}

struct Baseline;

impl Cpu for Baseline {
    #[inline(always)]
    fn widen(halves: [f16; LANES]) -> [f32; LANES] {
        let mut singles = [0.0; LANES];
        halves.convert_to_f32_slice(&mut singles);
        singles
    }

    #[inline(always)]
    fn narrow(singles: [f32; LANES]) -> [f16; LANES] {
        let mut halves = [f16::ZERO; LANES];
        halves.convert_from_f32_slice(&singles);
        halves
    }
}

/// `half` looks for F16C at each call, which makes it ten times slower than this.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86 {
    use std::arch::x86_64::{__m128i, __m256, _MM_FROUND_TO_NEAREST_INT, _mm256_cvtph_ps, _mm256_cvtps_ph};
    use std::mem::transmute;

    use super::*;

    const VECTORS: usize = LANES / 8;

    /// Gives the job back if the CPU is too old.
    pub fn try_run<K: Kernel>(job: Job) -> Result<(), Job> {
        #[target_feature(enable = "avx2,f16c")]
        fn run<K: Kernel>(job: Job) {
            K::run::<Avx2>(job);
        }

        if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c")) {
            return Err(job);
        }
        // SAFETY: the CPU has both features.
        unsafe { run::<K>(job) };
        Ok(())
    }

    /// Only `try_run` names this.
    struct Avx2;

    impl Cpu for Avx2 {
        #[inline(always)]
        fn widen(halves: [f16; LANES]) -> [f32; LANES] {
            // SAFETY: the CPU has F16C, and any bits are a value of each of these types.
            unsafe {
                let mut singles = transmute::<[f32; LANES], [__m256; VECTORS]>([0.0; LANES]);
                for (single, half) in singles.iter_mut().zip(transmute::<[f16; LANES], [__m128i; VECTORS]>(halves)) {
                    *single = _mm256_cvtph_ps(half);
                }
                transmute(singles)
            }
        }

        #[inline(always)]
        fn narrow(singles: [f32; LANES]) -> [f16; LANES] {
            // SAFETY: as above.
            unsafe {
                let mut halves = transmute::<[f16; LANES], [__m128i; VECTORS]>([f16::ZERO; LANES]);
                for (half, single) in halves.iter_mut().zip(transmute::<[f32; LANES], [__m256; VECTORS]>(singles)) {
                    *half = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(single);
                }
                transmute(halves)
            }
        }
    }
}
