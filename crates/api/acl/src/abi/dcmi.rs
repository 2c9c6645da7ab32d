//! The types and constants of the driver's `dcmi_interface_api.h`.

use std::ffi::{c_int, c_uint, c_ulong, c_ulonglong};

use ffi::pointer::AnyBits;
use open_enum::open_enum;

pub const DCMI_OK: c_int = 0;
pub const DCMI_ERR_CODE_INVALID_PARAMETER: c_int = -8001;
pub const DCMI_ERR_CODE_INNER_ERR: c_int = -8005;
pub const DCMI_ERR_CODE_INVALID_DEVICE_ID: c_int = -8007;
pub const DCMI_ERR_CODE_NOT_SUPPORT: c_int = -8255;

pub const MAX_CARD_NUM: c_int = 64;
pub const MAX_CHIP_NAME_LEN: c_int = 32;
pub const MAX_PROC_NUM_IN_DEVICE: c_int = 32;

pub const DCMI_UTILIZATION_RATE_DDR: c_int = 1;
pub const DCMI_UTILIZATION_RATE_AICORE: c_int = 2;
pub const DCMI_UTILIZATION_RATE_AICPU: c_int = 3;
pub const DCMI_UTILIZATION_RATE_CTRLCPU: c_int = 4;
pub const DCMI_UTILIZATION_RATE_DDR_BANDWIDTH: c_int = 5;
pub const DCMI_UTILIZATION_RATE_HBM: c_int = 6;
pub const DCMI_UTILIZATION_RATE_HBM_BANDWIDTH: c_int = 10;
pub const DCMI_UTILIZATION_RATE_VECTORCORE: c_int = 12;

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum dcmi_unit_type {
    NPU_TYPE = 0,
    MCU_TYPE = 1,
    CPU_TYPE = 2,
    INVALID_TYPE = 0xFF,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum dcmi_freq_type {
    DCMI_FREQ_DDR = 1,
    DCMI_FREQ_CTRLCPU = 2,
    DCMI_FREQ_HBM = 6,
    DCMI_FREQ_AICORE_CURRENT_ = 7,
    DCMI_FREQ_AICORE_MAX = 9,
    DCMI_FREQ_VECTORCORE_CURRENT = 12,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct dcmi_chip_info {
    pub chip_type: [u8; 32],
    pub chip_name: [u8; 32],
    pub chip_ver: [u8; 32],
    pub aicore_cnt: c_uint,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct dcmi_hbm_info {
    pub memory_size: c_ulonglong,
    pub freq: c_uint,
    pub memory_usage: c_ulonglong,
    pub temp: c_int,
    pub bandwith_util_rate: c_uint,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct dsmi_hbm_info_stru {
    pub memory_size: c_ulonglong,
    pub freq: c_uint,
    pub memory_usage: c_ulonglong,
    pub temp: c_int,
    pub bandwith_util_rate: c_uint,
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct dcmi_pcie_info_all {
    pub venderid: c_uint,
    pub subvenderid: c_uint,
    pub deviceid: c_uint,
    pub subdeviceid: c_uint,
    pub domain: c_int,
    pub bdf_busid: c_uint,
    pub bdf_deviceid: c_uint,
    pub bdf_funcid: c_uint,
    pub reserve: [u8; 32],
}

#[repr(C)]
#[derive(Clone, Copy, AnyBits)]
pub struct dcmi_proc_mem_info {
    pub proc_id: c_int,
    pub proc_mem_usage: c_ulong,
}
