//! In a sweep, catches the signal by which `npushim sweep` asks each thread of a hung run for its stack.

use std::ffi::{c_int, c_void};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use check::fault::hang;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, sigaction};
use sim::host::sanitizer;

use crate::arch::faulting_instruction;

static JOURNAL: OnceLock<PathBuf> = OnceLock::new();

pub fn install(journal: &Path) {
    _ = JOURNAL.set(journal.to_owned());
    let ours = SigAction::new(SigHandler::SigAction(handle), SaFlags::SA_RESTART, SigSet::empty());
    // SAFETY: this library is never unloaded, and the handler acts only in a process that is about to be killed.
    _ = unsafe { sigaction(hang::SIGNAL, &ours) };
}

/// It allocates and takes locks. If the thread holds one of those, the sweep only goes without this stack.
extern "C" fn handle(_: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both.
    let (code, instruction) = unsafe { ((*info).si_code, faulting_instruction(&*context.cast())) };
    let Some(journal) = JOURNAL.get().filter(|_| code == libc::SI_TKILL) else { return };
    sanitizer::hidden(|| _ = std::panic::catch_unwind(|| hang::note(journal, instruction)));
    // Returning would end a `pause` or a `sleep`, and let the program run on.
    loop {
        nix::unistd::pause();
    }
}
