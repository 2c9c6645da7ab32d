//! The functions and types of `hm_sys.h`.

use std::ffi::{c_char, c_int};

use ffi::pointer::{AnyBits, Out, OutArray};
use ffi::{Reply, entry};
use houmo::{BoardSpec, Dvfs, HoumoDevice, Megabytes, NoSuchDevice, version};
use machine::Houmo;
use open_enum::open_enum;

use super::conventions::{Api, c_float, failure, uint32_t};

pub const HM_MAX_DEVICES: i32 = 32;
pub const HM_SYS_DEVICE_NAME_LEN: i32 = 16;
pub const HM_SYS_DEVICE_SN_LEN: i32 = 32;

/// The vendor asks for this much room, though the text is shorter.
const BUILD_TIME_ROOM: usize = 32;

#[repr(C)]
pub struct hm_device_info {
    pub num_devices: u32,
    pub device_ids: [u32; 32],
}

/// In MiB.
#[repr(C)]
pub struct hm_mem_info {
    pub mem_total: u32,
    pub mem_used: u32,
    pub mem_avail: u32,
}

#[open_enum]
#[repr(C)]
#[derive(AnyBits, Clone, Copy, Debug)]
pub enum hm_dvfs_mode {
    HM_DVFS_PERFORMANCE = 0,
    HM_DVFS_ONDEMAND = 1,
    HM_DVFS_MODE_MAX = 2,
}

fn hardware() -> Reply<(&'static Houmo, &'static BoardSpec)> {
    let hardware = houmo::hardware()?.ok_or_else(|| failure(NoSuchDevice::All))?;
    let other =
        || failure(format!("this library drives the M50, and the machine's devices are {}", hardware.product.title));
    Ok((hardware, BoardSpec::of(hardware.product).ok_or_else(other)?))
}

fn managed(id: c_int) -> Reply<(HoumoDevice, &'static BoardSpec)> {
    let (hardware, board) = hardware()?;
    Ok((HoumoDevice::find(hardware, id).map_err(failure)?, board))
}

fn device(id: c_int) -> Reply<HoumoDevice> {
    Ok(managed(id)?.0)
}

fn board(id: c_int) -> Reply<&'static BoardSpec> {
    Ok(managed(id)?.1)
}

/// Writes all of `text`, or nothing.
fn store(text: &str, buffer: OutArray<c_char>) -> Reply {
    let buffer = buffer.required()?;
    if buffer.capacity() <= text.len() {
        return Err(failure(format!("len is too small: the text needs {} bytes", text.len() + 1)));
    }
    buffer.set_text(text.as_bytes());
    Ok(())
}

/// Lists the devices. Returns their count, or 0 on failure.
#[entry(hal_xh2a)]
pub fn hm_sys_get_device_info(info: Out<hm_device_info>) -> Reply<uint32_t> {
    let num_devices = hardware()?.0.chips.len() as u32;
    let device_ids = std::array::from_fn(|index| if index < num_devices as usize { index as u32 } else { 0 });
    info.required()?.set(hm_device_info { num_devices, device_ids });
    Ok(uint32_t(num_devices))
}

/// Succeeds if the device exists.
#[entry(hal_xh2a)]
pub fn hm_sys_check_device_index(dev_index: c_int) -> Reply {
    HoumoDevice::find(hardware()?.0, dev_index).map(drop).map_err(|absent| failure(absent).quiet())
}

#[entry(hal_xh2a)]
pub fn hm_sys_get_mem_info(dev_index: c_int, info: Out<hm_mem_info>) -> Reply {
    let Megabytes { total, used, free } = device(dev_index)?.memory()?;
    info.required()?.set(hm_mem_info { mem_total: total, mem_used: used, mem_avail: free });
    Ok(())
}

/// Returns the id, or -1.
#[entry(hal_xh2a)]
pub fn hm_sys_get_vendor_id(dev_index: c_int) -> Reply<c_int> {
    Ok(board(dev_index)?.vendor_id)
}

/// Returns TOPS, or -1.
#[entry(hal_xh2a)]
pub fn hm_sys_get_computing_power(dev_index: c_int) -> Reply<c_int> {
    Ok(board(dev_index)?.tops)
}

/// Returns the count, or -1.
#[entry(hal_xh2a)]
pub fn hm_sys_get_core_count(dev_index: c_int) -> Reply<c_int> {
    Ok(device(dev_index)?.hardware.product.cores as c_int)
}

/// The serial number. HM_SYS_DEVICE_SN_LEN bytes are enough.
#[entry(hal_xh2a)]
pub fn hm_sys_get_device_sn(dev_index: c_int, #[count(len)] sn: OutArray<c_char>, len: c_int) -> Reply {
    store(&device(dev_index)?.serial_number(), sn)
}

/// The model's name. HM_SYS_DEVICE_NAME_LEN bytes are enough.
#[entry(hal_xh2a)]
pub fn hm_sys_get_device_name(dev_index: c_int, #[count(len)] name: OutArray<c_char>, len: c_int) -> Reply {
    let (device, board) = managed(dev_index)?;
    store(&board.model_name(device), name)
}

/// Returns the cores' mean load from 0 to 1, or a negative number.
#[entry(hal_xh2a)]
pub fn hm_sys_get_ipu_utili_rate(dev_index: c_int) -> Reply<c_float> {
    Ok(c_float(device(dev_index)?.is_busy().into()))
}

/// Returns one core's load from 0 to 1, or a negative number.
#[entry(hal_xh2a)]
pub fn hm_sys_get_ipu_core_utili_rate(dev_index: c_int, core_id: u32) -> Reply<c_float> {
    let cores = device(dev_index)?.hardware.product.cores;
    if core_id >= cores {
        return Err(failure(format!("there is no core {core_id}; the count is {cores}")));
    }
    hm_sys_get_ipu_utili_rate(dev_index)
}

#[entry(hal_xh2a)]
pub fn hm_sys_get_ipu_voltage(dev_index: c_int, millivolts: Out<f32>) -> Reply {
    millivolts.required()?.set(board(dev_index)?.millivolts);
    Ok(())
}

#[entry(hal_xh2a)]
pub fn hm_sys_get_ipu_frequency(dev_index: c_int, hertz: Out<u64>) -> Reply {
    let (device, board) = managed(dev_index)?;
    hertz.required()?.set(board.hertz(device));
    Ok(())
}

#[entry(hal_xh2a)]
pub fn hm_sys_get_temperature(dev_index: c_int, celsius: Out<f32>) -> Reply {
    celsius.required()?.set(board(dev_index)?.celsius);
    Ok(())
}

/// When the SDK was built, as YYYY-MM-DD HH:MM:SS. `len` is at least 32.
#[entry(hal_xh2a, pure)]
pub fn hm_sys_get_buildtime(#[count(len)] time: OutArray<c_char>, len: usize) -> Reply {
    if len < BUILD_TIME_ROOM {
        return Err(failure(format!("len is {len}, and must be at least {BUILD_TIME_ROOM}")));
    }
    store(version::BUILD_TIME, time)
}

/// The SDK's version.
#[entry(hal_xh2a, pure)]
pub fn hm_sys_get_version(#[count(len)] version: OutArray<c_char>, len: usize) -> Reply {
    store(version::RELEASE, version)
}

#[entry(hal_xh2a)]
pub fn hm_sys_get_driver_version(#[count(len)] version: OutArray<c_char>, len: usize) -> Reply {
    hardware().and_then(|_| store(version::RELEASE, version))
}

/// The firmware's version.
#[entry(hal_xh2a)]
pub fn hm_sys_get_device_version(dev_index: c_int, #[count(len)] version: OutArray<c_char>, len: usize) -> Reply {
    device(dev_index).and_then(|_| store(version::RELEASE, version))
}

#[entry(hal_xh2a)]
pub fn hm_sys_get_ddr_size(dev_index: c_int, bytes: Out<u64>) -> Reply {
    bytes.required()?.set(device(dev_index)?.hardware.memory);
    Ok(())
}

#[entry(hal_xh2a)]
pub fn hm_sys_get_board_power(dev_index: c_int, watts: Out<f32>) -> Reply {
    watts.required()?.set(board(dev_index)?.watts);
    Ok(())
}

/// The PCIe address, such as 0000:01:00.0.
#[entry(hal_xh2a)]
pub fn hm_sys_get_bdf(dev_index: c_int, #[count(len)] bdf: OutArray<c_char>, len: usize) -> Reply {
    store(&device(dev_index)?.pci_address(), bdf)
}

/// The PCIe link, such as 5.0 GT/s-4lane.
#[entry(hal_xh2a)]
pub fn hm_sys_get_bandwidth(dev_index: c_int, #[count(len)] bandwidth: OutArray<c_char>, len: usize) -> Reply {
    let BoardSpec { link_speed, lanes, .. } = board(dev_index)?;
    store(&format!("{link_speed}-{lanes}lane"), bandwidth)
}

#[entry(hal_xh2a)]
pub fn hm_sys_get_dvfs_mode(dev_index: c_int, mode: Out<hm_dvfs_mode>) -> Reply {
    mode.required()?.set(hm_dvfs_mode(device(dev_index)?.dvfs() as _));
    Ok(())
}

#[entry(hal_xh2a)]
pub fn hm_sys_set_dvfs_mode(dev_index: c_int, mode: hm_dvfs_mode) -> Reply {
    device(dev_index)?.set_dvfs(Dvfs::from_number(mode.0 as _).map_err(failure)?);
    Ok(())
}

/// The group and chip ids that hm_smi shows. The group is not the one of tcim::GetDeviceGroupId.
#[entry(hal_xh2a)]
pub fn hm_sys_get_ctc_phy_id(dev_index: c_int, group_id: Out<c_int>, chip_id: Out<c_int>) -> Reply {
    let chip = device(dev_index)?.chip();
    let group_id = group_id.required()?;
    let chip_id = chip_id.required()?;
    group_id.set(chip.smi_group_id as c_int);
    chip_id.set(chip.chip_id as c_int);
    Ok(())
}
