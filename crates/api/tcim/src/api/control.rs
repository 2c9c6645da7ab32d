//! A device's clock, load and reset.

use std::ffi::{c_char, c_int, c_void};

use ffi::pointer::{AnyBits, In, Out, OutArray, Text};
use ffi::{Key, Rejection, Reply, entry};
use houmo::{BoardSpec, Dvfs, HoumoDevice, Megabytes};
use sim::host::fork;

use crate::Api;
use crate::backend::BackendName;
use crate::reset::{self, ResetCallback};
use crate::status::{invalid, unsupported};
use crate::text;

/// In MiB, over all processes of the run.
#[repr(C)]
pub struct tcim_mem_info {
    pub total: u32,
    pub used: u32,
    pub available: u32,
}

#[repr(C)]
#[derive(AnyBits, Clone, Copy)]
pub struct tcim_reset_callback {
    pub user: *mut c_void,
    pub call: Option<unsafe extern "C" fn(user: *mut c_void, device_id: c_int)>,
    /// The last call, once the callback is unregistered. May be NULL.
    pub destroy: Option<unsafe extern "C" fn(user: *mut c_void)>,
}

fn managed(device_id: c_int, backend: Text) -> Reply<(HoumoDevice, &'static BoardSpec)> {
    let device = BackendName::new(backend)?.device(device_id)?;
    let product = device.hardware.product;
    let board =
        BoardSpec::of(product).ok_or_else(|| unsupported(format!("{} has no control of its clock", product.backend)));
    Ok((device, board?))
}

/// The usual name of a backend that the simulated machine has.
#[entry]
pub fn tcim_dev_get_backend_name(
    backend: Text,
    #[count(capacity)] text: OutArray<c_char>,
    capacity: usize,
    length: Out<usize>,
) -> Reply {
    text::deliver(BackendName::new(backend)?.hardware()?.product.backend, text, length)
}

#[entry]
pub fn tcim_dev_get_mem_info(device_id: c_int, backend: Text, info: Out<tcim_mem_info>) -> Reply {
    let Megabytes { total, used, free } = BackendName::new(backend)?.device(device_id)?.memory()?;
    info.required()?.set(tcim_mem_info { total, used, available: free });
    Ok(())
}

/// 100 while this process has an unfinished run on the device, and otherwise 0.
#[entry]
pub fn tcim_dev_get_ipu_util_rate(device_id: c_int, backend: Text, percent: Out<f32>) -> Reply {
    percent.required()?.set(if BackendName::new(backend)?.device(device_id)?.is_busy() { 100.0 } else { 0.0 });
    Ok(())
}

#[entry]
pub fn tcim_dev_get_ipu_frequency(device_id: c_int, backend: Text, hertz: Out<u64>) -> Reply {
    let (device, board) = managed(device_id, backend)?;
    hertz.required()?.set(board.hertz(device));
    Ok(())
}

/// 0 is performance, and 1 is on demand.
#[entry]
pub fn tcim_dev_get_dvfs_mode(device_id: c_int, backend: Text, mode: Out<c_int>) -> Reply {
    mode.required()?.set(managed(device_id, backend)?.0.dvfs() as c_int);
    Ok(())
}

#[entry]
pub fn tcim_dev_set_dvfs_mode(device_id: c_int, backend: Text, mode: c_int) -> Reply {
    managed(device_id, backend)?.0.set_dvfs(Dvfs::from_number(mode).map_err(invalid)?);
    Ok(())
}

/// Calls the device's callbacks for before a reset, then, if none of its memory is in use, those for after.
#[entry]
pub fn tcim_dev_ipu_reset(device_id: c_int, backend: Text) -> Reply {
    reset::reset(BackendName::new(backend)?.device(device_id)?)
}

/// `id` is never 0. On failure, none of the callback's functions is called.
#[entry]
pub fn tcim_dev_register_reset_callback(
    device_id: c_int,
    backend: Text,
    after_reset: bool,
    callback: In<tcim_reset_callback>,
    id: Out<u64>,
) -> Reply {
    let device = BackendName::new(backend)?.device(device_id)?;
    let id = id.required()?;
    let tcim_reset_callback { user, call, destroy } = callback.read()?;
    let call = call.ok_or_else(|| Rejection::null("the callback"))?;
    id.set(reset::register(ResetCallback { device, after: after_reset, call, destroy, user: Key::of(user) }));
    Ok(())
}

/// An id that is unknown or spent is ignored.
#[entry]
pub fn tcim_dev_unregister_reset_callback(id: u64) {
    if !fork::in_child() {
        reset::unregister(id);
    }
}
