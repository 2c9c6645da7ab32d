/// The body of an export.
#[macro_export]
macro_rules! jump_with_return_address {
    ($target:path) => {
        ::std::arch::naked_asm!("movq xmm7, qword ptr [rsp]", "jmp {}", sym $target)
    };
}

pub fn faulting_instruction(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize
}
