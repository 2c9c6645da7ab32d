/// The body of an export.
#[macro_export]
macro_rules! jump_with_return_address {
    ($target:path) => {
        ::std::arch::naked_asm!("movq xmm7, qword ptr [rsp]", "jmp {}", sym $target)
    };
}

/// The instruction that jumps to a symbol.
macro_rules! jump {
    () => {
        "jmp {}"
    };
}
pub(crate) use jump;

pub fn faulting_instruction(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize
}

/// Whether the signal has woken the thread from a system call. Its handler must not ask for a restart.
pub fn was_asleep(context: &libc::ucontext_t) -> bool {
    context.uc_mcontext.gregs[libc::REG_RAX as usize] == -i64::from(libc::EINTR)
}

/// Where the return address of a call in progress on this thread is stored: `call` pushes it.
pub fn return_address_slot(call: &check::stack::Activation) -> Option<usize> {
    let slot = call.stack_pointer.checked_sub(size_of::<usize>())?;
    // SAFETY: the word is in this thread's stack, between two active frames.
    let word = unsafe { std::ptr::with_exposed_provenance::<usize>(slot).read_volatile() };
    (word == call.return_address).then_some(slot)
}
