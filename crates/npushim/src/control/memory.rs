//! How much of a device this process holds.

use ascend::abi::ACL_ERROR_INVALID_PARAM;
use ffi::pointer::Out;
use ffi::{Rejection, Reply, entry, process};
use input::options::Backend;
use sim::DeviceId;
use sim::memory::Ledger;

use crate::Api;

/// There is no ledger before the simulator starts. This does not start it, so the process may still fork.
fn ledger_with(device: i32) -> Reply<(Option<&'static Ledger>, DeviceId)> {
    process::ready()?;
    let sim = if process::backend() == Some(Backend::Vendor) { Some(process::sim()?) } else { process::started_sim() };
    let ledger = sim.map(|sim| sim.memory.ledger);
    let count = process::machine()?.device_count();
    let missing = || format!("device is {device}, and the machine has devices 0 to {}", count - 1);
    let position = u32::try_from(device).ok().filter(|&position| position < count);
    Ok((ledger, position.ok_or_else(|| Rejection::new(ACL_ERROR_INVALID_PARAM, missing()))?))
}

/// The bytes that this process holds on a device, and the most that it has held, in whole pages as the device counts
/// them. `device` counts the machine's Ascend devices from 0, and then its Houmo devices. Either result may be NULL.
#[entry]
pub fn npushim_memory_usage(device: i32, live_bytes: Out<u64>, peak_bytes: Out<u64>) -> Reply {
    let (ledger, device) = ledger_with(device)?;
    let (live, peak) = ledger.map_or((0, 0), |ledger| ledger.own_use(device));
    live_bytes.set_optional(live);
    peak_bytes.set_optional(peak);
    Ok(())
}

/// Makes the peak that `npushim_memory_usage` gives start anew, from the bytes that are live now. -1 is every device.
#[entry]
pub fn npushim_memory_reset_peak(device: i32) -> Reply {
    if device == -1 {
        let ledger = process::started_sim().map(|sim| sim.memory.ledger);
        ledger.iter().for_each(|ledger| (0..ledger.device_count()).for_each(|device| ledger.reset_own_peak(device)));
        return Ok(());
    }
    let (ledger, device) = ledger_with(device)?;
    if let Some(ledger) = ledger {
        ledger.reset_own_peak(device);
    }
    Ok(())
}
