//! What x86-64 offers: AVX2, F16C and FMA where the CPU has them, and prefetches.

use std::arch::asm;
use std::arch::x86_64::{__m128i, __m256, _MM_FROUND_TO_NEAREST_INT, _mm256_cvtph_ps, _mm256_cvtps_ph};
use std::mem::transmute;

use half::f16;

use super::interface::{Baseline, Cpu, Intent, LANES, VectorLoop};

const VECTORS: usize = LANES / 8;

/// Starts to bring the cache line at `address` to this core.
#[inline(always)]
pub fn prefetch(address: usize, intent: Intent) {
    // SAFETY: a prefetch never faults, and changes nothing that a program can see.
    unsafe {
        match intent {
            Intent::Read => asm!("prefetcht0 [{}]", in(reg) address, options(nostack, readonly, preserves_flags)),
            Intent::Write => asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags)),
        }
    }
}

/// Whether the CPU has the features that [`run`] and [`wide!`](crate::wide) compile for.
#[inline(never)]
pub fn is_wide() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c") && is_x86_feature_detected!("fma")
}

/// Runs `body` with the widest instructions that pay.
#[inline(always)]
pub fn run<K: VectorLoop>(body: K) -> K::Output {
    #[target_feature(enable = "avx2,f16c,fma")]
    fn with_avx2<K: VectorLoop>(body: K) -> K::Output {
        body.run::<Avx2>()
    }

    if is_wide() {
        // SAFETY: the CPU has the features.
        return unsafe { with_avx2(body) };
    }
    body.run::<Baseline>()
}

/// Only [`run`] names this. `half` looks for F16C at each call, which makes it ten times slower.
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

/// The bits of MXCSR for the rounding, and for flushing small numbers to zero.
pub(super) const FLOAT_OPTIONS: u64 = 0xe040;

#[inline]
pub(super) fn float_mode() -> u64 {
    let mut mode = 0u32;
    // SAFETY: it stores four bytes in `mode`.
    unsafe { std::arch::asm!("stmxcsr [{}]", in(reg) &mut mode, options(nostack, preserves_flags)) };
    mode.into()
}

/// # Safety
/// `mode` is one that was read, perhaps without its options.
pub(super) unsafe fn set_float_mode(mode: u64) {
    // SAFETY: the contract above.
    unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &(mode as u32), options(nostack, readonly)) };
}
