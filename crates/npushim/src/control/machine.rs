//! Chooses the machine and its schedule.

use ascend::abi::ACL_ERROR_INVALID_PARAM;
use ffi::pointer::Text;
use ffi::{Rejection, Reply, entry, process};
use input::options::Schedule;

use crate::Api;

/// Chooses the simulated machine by preset name or file path, in place of `NPUSHIM_MACHINE`.
/// Fails once any call has used the machine.
#[entry]
pub fn npushim_set_machine(machine: Text) -> Reply {
    process::choose_machine(machine.path()?.as_os_str())
}

/// Chooses when queued work runs from now on, written as for `--schedule`. NULL goes back to the option's schedule.
#[entry]
pub fn npushim_set_schedule(schedule: Text) -> Reply {
    let parse = |text: String| {
        text.parse::<Schedule>().map_err(|error| Rejection::new(ACL_ERROR_INVALID_PARAM, error.to_string()))
    };
    process::choose_schedule((!schedule.is_null()).then(|| parse(schedule.lossy()?)).transpose()?)
}
