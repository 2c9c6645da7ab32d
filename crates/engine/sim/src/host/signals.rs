//! Sharing a signal with the program.

use std::ffi::{c_int, c_void};

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction};

/// Gives a signal that is not ours to the action that our handler replaced.
///
/// # Safety
/// The caller is a signal handler, and passes its own arguments.
pub unsafe fn pass_on(previous: Option<&SigAction>, number: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let Ok(signal) = Signal::try_from(number) else { return };
    let default = SigAction::new(SigHandler::SigDfl, SaFlags::empty(), SigSet::empty());
    let previous = previous.unwrap_or(&default);
    let has_handler = matches!(previous.handler(), SigHandler::Handler(_) | SigHandler::SigAction(_));
    if previous.flags().contains(SaFlags::SA_RESETHAND) || !has_handler {
        // SAFETY: the default action runs no code.
        _ = unsafe { sigaction(signal, &default) };
    }
    // SAFETY: the kernel passes one.
    let happens_again = unsafe { (*info).si_code } > 0 && signal != Signal::SIGTRAP;
    match previous.handler() {
        SigHandler::Handler(handler) => handler(number),
        SigHandler::SigAction(handler) => handler(number, info, context),
        // A fault happens again when we return. A breakpoint, or a signal that was sent, does not.
        _ if !happens_again => _ = raise(signal),
        _ => {}
    }
}
