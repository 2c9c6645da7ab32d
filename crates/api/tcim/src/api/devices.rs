//! Backends and topology: which devices there are, and which can work together.

use std::ffi::{c_char, c_int};

use ffi::pointer::{InArray, Out, OutArray, Slot, Text};
use ffi::{Reply, entry};

use crate::Api;
use crate::abi::tcim_status;
use crate::backend::{self, BackendName};
use crate::status::{invalid, out_of_range};
use crate::{ctc, text};

/// How many backends the machine's devices support.
#[entry]
pub fn tcim_get_supported_backend_count(count: Out<usize>) -> Reply {
    count.required()?.set(backend::supported()?.len());
    Ok(())
}

/// The name of one of them.
#[entry]
pub fn tcim_get_supported_backend(
    index: usize,
    #[count(capacity)] text: OutArray<c_char>,
    capacity: usize,
    length: Out<usize>,
) -> Reply {
    let names = backend::supported()?;
    let beyond = || out_of_range(format!("index is {index}, and the count is {}", names.len()));
    text::deliver(names.get(index).ok_or_else(beyond)?, text, length)
}

/// How many devices a backend has. Their ids count from 0.
#[entry]
pub fn tcim_get_device_num(backend: Text, count: Out<i64>) -> Reply {
    count.required()?.set(BackendName::new(backend)?.device_count()?);
    Ok(())
}

/// A device's place in its card or CTC group. It is not a device id.
#[entry]
pub fn tcim_get_device_chip_id(device_id: c_int, backend: Text, chip_id: Out<c_int>) -> Reply {
    store_id(chip_id.required()?, BackendName::new(backend)?.chip_id(device_id)?)
}

/// What the devices of one CTC group share. It is neither a device id nor the group that hm_smi shows.
#[entry]
pub fn tcim_get_device_group_id(device_id: c_int, backend: Text, group_id: Out<c_int>) -> Reply {
    store_id(group_id.required()?, BackendName::new(backend)?.group_id(device_id)?)
}

/// A negative id is the vendor's own refusal, which it has logged. The facade returns it unchanged.
fn store_id(slot: Slot<c_int>, id: c_int) -> Reply {
    slot.set(id);
    if id < 0 { Err(invalid(format!("the vendor's runtime answered {id}")).quiet()) } else { Ok(()) }
}

/// Succeeds if the devices may run one CTC inference: they are in one group, with consecutive chip ids.
/// If not, `tcim_last_error` names each device with its group and chip id. Nothing is logged.
#[entry]
pub fn tcim_check_ctc(#[count(count)] device_ids: InArray<c_int>, count: usize, backend: Text) -> Reply {
    let backend = BackendName::new(backend)?;
    let devices = device_ids.to_vec()?;
    let is_answer = |code| code == ffi::Code::Vendor(tcim_status::TCIM_INVALID_ARGUMENT.number());
    ctc::check(backend, &devices).map_err(|why| if is_answer(why.code()) { why.quiet() } else { why })
}

/// Succeeds if the devices exist, and none is listed twice.
#[entry]
pub fn tcim_check_devices(#[count(count)] device_ids: InArray<c_int>, count: usize, backend: Text) -> Reply {
    BackendName::new(backend)?.devices(&device_ids.to_vec()?).map(drop)
}
