use crate::{Baseline, Kernel};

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

pub fn faulting_instruction(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.pc as usize
}

/// The vector unit is always there, so there is nothing to choose.
#[inline(always)]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Baseline>()
}
