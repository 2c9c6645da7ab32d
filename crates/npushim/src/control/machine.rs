//! Chooses the machine.

use ffi::pointer::Text;
use ffi::{Reply, entry, process};

use crate::Api;

/// Chooses the simulated machine by preset name or file path, in place of `NPUSHIM_MACHINE`.
/// Fails once any call has used the machine.
#[entry]
pub fn npushim_set_machine(machine: Text) -> Reply {
    process::choose_machine(machine.path()?.as_os_str())
}
