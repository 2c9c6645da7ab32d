//! `libascend_hal.so`: the driver's devices, and its registration of host memory. It knows no `ASCEND_RT_VISIBLE_DEVICES`.

use std::ffi::c_int;

use ascend::hardware;

use crate::libraries::hal::Api;
use crate::prelude::*;
use crate::rt::host_memory::register_for;

/// That of the driver which `npu-smi` names.
const API_VERSION: c_int = 0x07_24_19;

fn device(id: u32) -> Reply<Device> {
    let count = hardware()?.devices;
    ensure!(
        id < count,
        Rejection::with_code(ACL_ERROR_RT_INVALID_DEVICEID),
        "there is no device {id}: the machine has {count}"
    );
    Ok(Device { user: id, id })
}

/// The version of the driver's interface.
#[entry(ascend_hal)]
pub fn halGetAPIVersion(halAPIVersion: Out<c_int>) -> Reply {
    halAPIVersion.required()?.set(API_VERSION);
    Ok(())
}

/// The machine's devices, visible or not.
#[entry(ascend_hal)]
pub fn drvGetDevNum(num_dev: Out<u32>) -> Reply {
    num_dev.required()?.set(hardware()?.devices);
    Ok(())
}

/// Their ids.
#[entry(ascend_hal)]
pub fn drvGetDevIDs(#[count(len)] devices: OutArray<u32>, len: u32) -> Reply {
    let count = hardware()?.devices;
    ensure!(len >= count, invalid, "len is {len}, and the machine has {count} devices");
    devices.required()?.set(&Vec::from_iter(0..count));
    Ok(())
}

/// Only `INFO_TYPE_CORE_NUM` is simulated, of AI cores, vector cores and AI CPUs.
#[entry(ascend_hal)]
pub fn halGetDeviceInfo(devId: u32, moduleType: i32, infoType: i32, value: Out<i64>) -> Reply {
    device(devId)?;
    let soc = hardware()?.soc;
    let count = match (moduleType, infoType) {
        (MODULE_TYPE_AICORE, INFO_TYPE_CORE_NUM) => soc.cube_cores,
        (MODULE_TYPE_VECTOR_CORE, INFO_TYPE_CORE_NUM) => soc.vector_cores,
        (MODULE_TYPE_AICPU, INFO_TYPE_CORE_NUM) => soc.ai_cpu_cores,
        _ => return Err(not_supported(format!("npushim does not simulate item {infoType} of module {moduleType}"))),
    };
    value.required()?.set(count.into());
    Ok(())
}

fn check_direction(flag: u32) -> Reply {
    let is_for_device = [HOST_MEM_MAP_DEV, HOST_SVM_MAP_DEV, HOST_MEM_MAP_DEV_PCIE_TH].contains(&flag);
    ensure!(is_for_device, not_supported, "flag is {flag}, and npushim only maps host memory for a device");
    Ok(())
}

/// Pins host memory, and gives the address by which the device reaches it.
#[entry(ascend_hal)]
pub fn halHostRegister(src_ptr: Addr, size: u64, flag: u32, devid: u32, dst_ptr: Out<Addr>) -> Reply {
    non_null(src_ptr.is_null(), "src_ptr")?;
    ensure!(size > 0, invalid, "size is 0");
    check_direction(flag)?;
    dst_ptr.required()?.set(register_for(Some(device(devid)?), src_ptr, size)?.unwrap_or_default());
    Ok(())
}

/// Undoes `halHostRegister`.
#[entry(ascend_hal)]
pub fn halHostUnregister(src_ptr: Addr, devid: u32) -> Reply {
    device(devid)?;
    runtime()?.sim.memory.unregister(src_ptr).map_err(failure::memory)
}

/// As `halHostUnregister`, with the flag of the registration.
#[entry(ascend_hal)]
pub fn halHostUnregisterEx(src_ptr: Addr, devid: u32, flag: u32) -> Reply {
    check_direction(flag)?;
    halHostUnregister(src_ptr, devid)
}
