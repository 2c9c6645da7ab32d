//! Tells `npushim sweep` where a thread of a run that hung is.

use std::path::Path;

use nix::sys::signal::Signal;
use sim::Call;
use sim::host::module;

use crate::fault::journal::JournalEntry;
use crate::fault::site;
use crate::frame::our_module;
use crate::stack;

/// What the sweep sends each thread. A process without our library ignores it.
pub const SIGNAL: Signal = Signal::SIGWINCH;

/// Writes the stack of this thread, which the signal interrupted at `instruction`.
pub fn note(journal: &Path, instruction: usize) {
    let call = Call::current();
    let mut addresses = stack::unwind(instruction);
    // The other entries are return addresses, which are looked up one byte earlier.
    addresses[0] += 1;
    let ours = our_module();
    let is_ours = |address: &usize| module::locate(*address).map(|(path, _)| path) == ours;
    let in_call = call.site != 0;
    let stack = if in_call {
        // What comes before our first frame may be the program's callback.
        let inner: Vec<_> = addresses.into_iter().take_while(|address| !is_ours(address)).collect();
        [site::describe(&inner), vec![call.name.to_owned()], site::describe(&stack::unwind(call.site))].concat()
    } else {
        addresses.retain(|address| !is_ours(address));
        site::describe(&addresses)
    };
    JournalEntry::Hung { rank: input::options::rank(), thread: call.thread, stack }.append_to(journal);
}
