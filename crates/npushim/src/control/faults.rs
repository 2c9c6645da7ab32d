//! Arms and counts injected faults.

use ascend::abi::ACL_ERROR_INVALID_PARAM;
use ffi::pointer::{Out, Text};
use ffi::process::{self, Settings};
use ffi::{Rejection, Reply, entry};

use crate::Api;

fn settings() -> Reply<&'static Settings> {
    process::settings().map_err(Clone::clone)
}

/// Arms faults, written as for `--fault`: "fail:aclrtMalloc,nth=2,code=207001". Calls are counted from now on.
#[entry]
pub fn npushim_fault_arm(rules: Text) -> Reply {
    let rules = rules.lossy()?;
    let settings = settings()?;
    let armed = check::fault::parse(&rules).and_then(|rules| process::arm_faults(settings, rules));
    armed.map_err(|error| Rejection::new(ACL_ERROR_INVALID_PARAM, error))
}

/// Counts the times that the faults which are armed now have fired.
#[entry]
pub fn npushim_fault_count(count: Out<u64>) -> Reply {
    count.required()?.set(settings()?.injector.fired());
    Ok(())
}

/// Disarms all faults, and names on stderr those that never fired. A lost device works again once it is reset.
#[entry]
pub fn npushim_fault_clear() -> Reply {
    settings()?.injector.disarm();
    Ok(())
}
