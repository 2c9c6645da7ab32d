//! `acl_platform.h`, a C view of the table behind `fe::PlatFormInfos`.
#![allow(non_camel_case_types)]

use std::ffi::c_char;

use ascend::abi::*;
use ffi::pointer::{AnyBits, OutArray};
use ffi::{Code, Rejection, Reply, entry};
use input::ensure;
use open_enum::open_enum;

use super::platform::table;

ascend::api_of_libraries!("libplatform.so");

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclplatformDevInfo {
    ACL_PLATFORM_AICORE_CNT = 0,
    ACL_PLATFORM_AICORE_UB_SIZE = 1,
    ACL_PLATFORM_CUBE_CORE_CNT = 2,
    ACL_PLATFORM_VECTOR_CORE_CNT = 3,
    ACL_PLATFORM_L2_SIZE = 4,
    ACL_PLATFORM_MEMORY_SIZE = 5,
    ACL_PLATFORM_CUBE_FREQ = 6,
    ACL_PLATFORM_VEC_FREQ = 7,
    ACL_PLATFORM_BT_SIZE = 8,
    ACL_PLATFORM_L0_A_SIZE = 9,
    ACL_PLATFORM_L0_B_SIZE = 10,
    ACL_PLATFORM_L0_C_SIZE = 11,
    ACL_PLATFORM_L1_SIZE = 12,
    ACL_PLATFORM_SOC_VERSION = 13,
    ACL_PLATFORM_AIC_VERSION = 14,
    ACL_PLATFORM_NPU_ARCH = 15,
    ACL_PLATFORM_MEMORY_TYPE = 16,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclplatformCoreType {
    ACL_PLATFORM_CORE_TYPE_AI_CORE = 0,
    ACL_PLATFORM_CORE_TYPE_VECTOR_CORE = 1,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclplatformNpuArch {
    DAV_1001 = 1001,
    DAV_2002 = 2002,
    DAV_2102 = 2102,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3003 = 3003,
    DAV_3004 = 3004,
    DAV_3102 = 3102,
    DAV_3113 = 3113,
    DAV_3505 = 3505,
    DAV_3510 = 3510,
    DAV_5102 = 5102,
    DAV_5162 = 5162,
    DAV_RESV = 0xFFFF,
}

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclplatformLocalMemType {
    L0_A = 0,
    L0_B = 1,
    L0_C = 2,
    L1 = 3,
    L2 = 4,
    UB = 5,
    HBM = 6,
}

/// The table's key for each `aclplatformDevInfo`.
const KEYS: [&str; 17] = [
    "ai_core_cnt",
    "ub_size",
    "cube_core_cnt",
    "vector_core_cnt",
    "l2_size",
    "memory_size",
    "cube_freq",
    "vec_freq",
    "bt_size",
    "l0_a_size",
    "l0_b_size",
    "l0_c_size",
    "l1_size",
    "SoC_version",
    "AIC_version",
    "NpuArch",
    "memory_type",
];

fn invalid(message: String) -> Rejection {
    Rejection::new(ACL_ERROR_INVALID_PARAM, message)
}

/// A fact of the chip, as text. Its frequencies, the type of its memory and its cores' version are not simulated.
#[entry(platform)]
pub fn aclplatformGetDeviceInfo(
    infoType: aclplatformDevInfo,
    #[count(maxLen)] value: OutArray<c_char>,
    maxLen: u32,
) -> Reply {
    let out = value.required()?;
    let key =
        KEYS.get(infoType.0 as usize).ok_or_else(|| invalid(format!("infoType is {}, not 0 to 16", infoType.0)))?;
    let hardware = ascend::hardware()?;
    let lines = table(hardware.soc, hardware.installed()).unwrap_or_default();
    let text = lines.iter().find_map(|line| line.split_once(' ')?.1.strip_prefix(key)?.strip_prefix(' '));
    let unknown =
        || Rejection::because(Code::Unsupported, format!("npushim does not know {key} of {}", hardware.soc.name));
    let text = text.ok_or_else(unknown)?;
    ensure!(text.len() < out.capacity(), invalid, "maxLen is {maxLen}, and the value needs {} bytes", text.len() + 1);
    out.set_text(text.as_bytes());
    Ok(())
}

#[entry(platform, unsupported)]
pub fn aclplatformGetInstructionInfo(
    r#type: aclplatformCoreType,
    instruction: *const c_char,
    value: *mut c_char,
    maxLen: u32,
) -> Reply;
