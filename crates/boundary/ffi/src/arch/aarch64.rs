/// The body of an export.
#[macro_export]
macro_rules! jump_with_return_address {
    ($target:path) => {
        ::std::arch::naked_asm!("fmov d7, x30", "b {}", sym $target)
    };
}

pub fn faulting_instruction(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.pc as usize
}
