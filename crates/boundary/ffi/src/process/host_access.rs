//! Catches the fault when the host dereferences a device pointer, to have it explained. The fault
//! then goes on to whoever had it before.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use sim::host::{fork, sanitizer, signals};
use sim::memory::Addr;

use crate::arch::faulting_instruction;

static PREVIOUS: OnceLock<SigAction> = OnceLock::new();
static EXPLAIN: OnceLock<fn(Addr, usize)> = OnceLock::new();

/// `explain` gets the address that faulted, and that of the instruction.
pub fn install(explain: fn(Addr, usize)) {
    _ = EXPLAIN.set(explain);
    let ours = SigAction::new(SigHandler::SigAction(handle), SaFlags::SA_ONSTACK, SigSet::empty());
    // SAFETY: the handler passes every signal on, and this library is never unloaded.
    if let Ok(previous) = unsafe { sigaction(Signal::SIGSEGV, &ours) } {
        _ = PREVIOUS.set(previous);
    }
}

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes one.
    let is_fault = unsafe { (*info).si_code } > 0;
    // SAFETY: as above, and we never follow the address.
    let addr = unsafe { Addr::from_ptr((*info).si_addr()) };
    // SAFETY: the kernel passes one.
    let instruction = faulting_instruction(unsafe { &*context.cast() });
    if is_fault
        && !fork::in_child()
        && let Some(explain) = EXPLAIN.get()
    {
        sanitizer::hidden(|| _ = std::panic::catch_unwind(|| explain(addr, instruction)));
    }
    // SAFETY: these are the handler's own arguments.
    unsafe { signals::pass_on(PREVIOUS.get(), signal, info, context) };
}
