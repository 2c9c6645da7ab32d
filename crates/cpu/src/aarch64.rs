use std::arch::asm;

use crate::{Baseline, Intent, Kernel};

/// The body of an export.
#[macro_export]
macro_rules! jump_with_return_address {
    ($target:path) => {
        ::std::arch::naked_asm!("fmov d7, x30", "b {}", sym $target)
    };
}

/// The instruction, for the assembler, that continues at another library's `symbol`.
pub fn jump_to(symbol: &str) -> String {
    format!("b {symbol}")
}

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

pub fn faulting_instruction(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.pc as usize
}

/// The vector unit is always there, so there is nothing to choose.
#[inline(always)]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Baseline>()
}
