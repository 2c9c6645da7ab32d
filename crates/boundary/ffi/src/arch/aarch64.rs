/// The body of an export.
#[macro_export]
macro_rules! jump_with_return_address {
    ($target:path) => {
        ::std::arch::naked_asm!("fmov d7, x30", "b {}", sym $target)
    };
}

/// The instruction that jumps to a symbol.
macro_rules! jump {
    () => {
        "b {}"
    };
}
pub(crate) use jump;

pub fn faulting_instruction(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.pc as usize
}

/// Whether the signal has woken the thread from a system call. Its handler must not ask for a restart.
pub fn was_asleep(context: &libc::ucontext_t) -> bool {
    context.uc_mcontext.regs[0] as i64 == -i64::from(libc::EINTR)
}

/// Where the return address of a call in progress on this thread is stored. The callee saves it anywhere in its frame,
/// so it must be there just once. A signed one is not found.
pub fn return_address_slot(call: &check::stack::Activation) -> Option<usize> {
    const LARGEST_FRAME: usize = 64 << 10;
    let frame = call.inner_stack_pointer..call.stack_pointer;
    // A longer one may span two stacks, as a signal's does.
    if frame.len() > LARGEST_FRAME {
        return None;
    }
    // SAFETY: the words are in this thread's stack, in an active frame.
    let word = |slot: &usize| unsafe { std::ptr::with_exposed_provenance::<usize>(*slot).read_volatile() };
    let mut slots = frame.step_by(size_of::<usize>()).filter(|slot| word(slot) == call.return_address);
    slots.next().filter(|_| slots.next().is_none())
}
