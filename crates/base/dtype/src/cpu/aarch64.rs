//! What AArch64 offers: prefetches, and a vector unit that is always there.

use std::arch::asm;

use super::interface::{Baseline, Intent, VectorLoop};

/// Starts to bring the cache line at `address` to this core.
#[inline(always)]
pub fn prefetch(address: usize, intent: Intent) {
    // SAFETY: a prefetch never faults, and changes nothing that a program can see.
    unsafe {
        match intent {
            Intent::Read => asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags)),
            Intent::Write => asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags)),
        }
    }
}

#[inline(always)]
pub fn is_wide() -> bool {
    true
}

/// The vector unit is always there, so there is nothing to choose.
#[inline(always)]
pub fn run<K: VectorLoop>(body: K) -> K::Output {
    body.run::<Baseline>()
}

/// The bits of FPCR for the rounding, and for flushing small numbers to zero.
pub(super) const FLOAT_OPTIONS: u64 = 0x01c8_0000;

#[inline]
pub(super) fn float_mode() -> u64 {
    let mode;
    // SAFETY: it only reads the register.
    unsafe { std::arch::asm!("mrs {}, fpcr", out(reg) mode, options(nomem, nostack, preserves_flags)) };
    mode
}

/// # Safety
/// `mode` is one that was read, perhaps without its options.
pub(super) unsafe fn set_float_mode(mode: u64) {
    // SAFETY: the contract above.
    unsafe { std::arch::asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
}
