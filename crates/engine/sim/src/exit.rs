//! Stops our threads when the process exits. Work that has not started by then never does, as on a card.

use crate::call::Call;
use crate::host::{fork, sanitizer, threads};

/// Runs after the exit handlers and destructors of everything that links to us.
#[used]
#[unsafe(link_section = ".fini_array")]
static STOP_AT_EXIT: extern "C" fn() = stop;

extern "C" fn stop() {
    // A signal handler that exits may have interrupted a call of ours, which then holds its locks for ever.
    if !fork::in_child() && !Call::is_in_progress() {
        threads::uncancellable(|| sanitizer::hidden(threads::stop_all));
    }
}
