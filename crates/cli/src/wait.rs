//! Waiting for a child process.

use anyhow::Result;
use nix::sys::signal::Signal::SIGCHLD;
use nix::sys::signal::{SigHandler, SigSet, signal};

/// Undoes what our parent did to `SIGCHLD`. Ignored, it would discard a child's status, and blocked, it would make
/// every timed wait run out. Call this once, before the first child starts.
pub fn restore_sigchld() -> Result<()> {
    // SAFETY: no handler is installed.
    unsafe { signal(SIGCHLD, SigHandler::SigDfl) }?;
    Ok(SigSet::from(SIGCHLD).thread_unblock()?)
}
