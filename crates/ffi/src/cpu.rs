//! All that the boundary knows of CPUs.
//!
//! Stable Rust cannot name its return address. So each export is two instructions that copy it to the last register
//! for floating-point arguments, and jump to a function that declares enough of those to reach that register.

/// The body of an export. Only the `entry` macro uses this.
#[cfg(target_arch = "x86_64")]
#[macro_export]
macro_rules! jump_with_return_address {
    ($target:path) => {
        ::std::arch::naked_asm!("movq xmm7, qword ptr [rsp]", "jmp {}", sym $target)
    };
}

/// The body of an export. Only the `entry` macro uses this.
#[cfg(target_arch = "aarch64")]
#[macro_export]
macro_rules! jump_with_return_address {
    ($target:path) => {
        ::std::arch::naked_asm!("fmov d7, x30", "b {}", sym $target)
    };
}

pub fn faulting_instruction(context: &libc::ucontext_t) -> usize {
    #[cfg(target_arch = "x86_64")]
    return context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize;
    #[cfg(target_arch = "aarch64")]
    return context.uc_mcontext.pc as usize;
}
