//! Explains the fault when the host dereferences a device pointer. The fault then goes on to whoever had it before.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use sim::host::{fork, sanitizer, threads};

use crate::arch::faulting_instruction;
use crate::{Addr, process};

static PREVIOUS: OnceLock<SigAction> = OnceLock::new();

pub fn install() {
    let ours = SigAction::new(SigHandler::SigAction(handle), SaFlags::SA_ONSTACK, SigSet::empty());
    // SAFETY: the handler passes every signal on, and this library is never unloaded.
    if let Ok(previous) = unsafe { sigaction(Signal::SIGSEGV, &ours) } {
        _ = PREVIOUS.set(previous);
    }
}

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both, and we never follow the address.
    let (is_fault, addr, instruction) =
        unsafe { ((*info).si_code > 0, Addr::from_ptr((*info).si_addr()), faulting_instruction(&*context.cast())) };
    if is_fault && !fork::in_child() {
        sanitizer::hidden(|| _ = std::panic::catch_unwind(|| explain(addr, instruction)));
    }
    let default = SigAction::new(SigHandler::SigDfl, SaFlags::empty(), SigSet::empty());
    let previous = PREVIOUS.get().unwrap_or(&default);
    let has_handler = matches!(previous.handler(), SigHandler::Handler(_) | SigHandler::SigAction(_));
    if previous.flags().contains(SaFlags::SA_RESETHAND) || !has_handler {
        // SAFETY: the default action runs no code.
        _ = unsafe { sigaction(Signal::SIGSEGV, &default) };
    }
    match previous.handler() {
        SigHandler::Handler(handler) => handler(signal),
        SigHandler::SigAction(handler) => handler(signal, info, context),
        // A fault happens again when we return. A signal that was sent does not.
        _ if !is_fault => _ = nix::sys::signal::raise(Signal::SIGSEGV),
        _ => {}
    }
}

/// It allocates, which is sound here: no allocator faults on a device address.
fn explain(addr: Addr, instruction: usize) {
    let Some(sim) = process::started_sim().filter(|sim| sim.memory.owns(addr)) else { return };
    let (thread, mut stack) = (threads::current_id(), check::stack::unwind(instruction));
    // The other entries are return addresses, which are looked up one byte earlier.
    stack[0] += 1;
    // Reading debug information needs more room than a signal's stack may have.
    let report =
        move || sanitizer::hidden(|| process::report(&check::access::by_host(addr, thread, stack, sim.memory)));
    _ = std::thread::Builder::new().spawn(report).map(|reporter| reporter.join());
}
