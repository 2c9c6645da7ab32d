//! `libruntime.so`: devices, memory and streams, under the names of the layer below ACL.

use aclrtMemcpyKind as CopyKind;

use crate::libraries::lower_runtime::Api;
use crate::prelude::*;
use crate::rt::{allocate, copy, device, fill, host_memory, stream as streams};

fn copy_kind(kind: rtMemcpyKind_t) -> Reply<CopyKind> {
    match kind {
        rtMemcpyKind_t(number @ 0..=3) => Ok(CopyKind(number as _)),
        rtMemcpyKind_t::RT_MEMCPY_DEFAULT => Ok(CopyKind::ACL_MEMCPY_DEFAULT),
        _ => Err(not_supported(format!("kind is {kind:?}, which npushim does not simulate"))),
    }
}

/// As `aclrtGetDeviceCount`.
#[entry(runtime)]
pub fn rtGetDeviceCount(cnt: Out<i32>) -> Reply {
    // SAFETY: the two types have one size.
    device::aclrtGetDeviceCount(unsafe { cnt.cast() })
}

/// As `aclrtSetDevice`.
#[entry(runtime)]
pub fn rtSetDevice(devId: i32) -> Reply {
    device::aclrtSetDevice(devId)
}

/// As `aclrtGetDevice`.
#[entry(runtime)]
pub fn rtGetDevice(devId: Out<i32>) -> Reply {
    device::aclrtGetDevice(devId)
}

/// As `aclrtResetDevice`.
#[entry(runtime)]
pub fn rtDeviceReset(devId: i32) -> Reply {
    device::aclrtResetDevice(devId)
}

/// As `aclrtSynchronizeDevice`.
#[entry(runtime)]
pub fn rtDeviceSynchronize() -> Reply {
    device::aclrtSynchronizeDevice()
}

/// The SoC's name.
#[entry(runtime)]
pub fn rtGetSocVersion(#[count(maxLen)] ver: OutArray<c_char>, maxLen: u32) -> Reply {
    store_name(ver, ascend::soc_name()?.to_bytes())
}

/// The AI cores of a device.
#[entry(runtime)]
pub fn rtGetAiCoreCount(aiCoreCnt: Out<u32>) -> Reply {
    aiCoreCnt.required()?.set(ascend::hardware()?.soc.cube_cores);
    Ok(())
}

/// As `aclrtMalloc`, for `RT_MEMORY_DEFAULT`, `RT_MEMORY_HBM` and `RT_MEMORY_DDR`.
#[entry(runtime)]
pub fn rtMalloc(devPtr: Out<Addr>, size: u64, r#type: rtMemType_t, moduleId: u16) -> Reply {
    _ = moduleId;
    let is_plain = [RT_MEMORY_DEFAULT, RT_MEMORY_HBM, RT_MEMORY_DDR].contains(&r#type);
    ensure!(is_plain, not_supported, "type is {:#x}, which npushim does not simulate", r#type);
    allocate::aclrtMalloc(devPtr, size as usize, aclrtMemMallocPolicy::ACL_MEM_MALLOC_HUGE_FIRST)
}

/// As `aclrtFree`.
#[entry(runtime)]
pub fn rtFree(devPtr: Addr) -> Reply {
    allocate::aclrtFree(devPtr)
}

/// As `aclrtMallocHost`.
#[entry(runtime)]
pub fn rtMallocHost(hostPtr: Out<Addr>, size: u64, moduleId: u16) -> Reply {
    _ = moduleId;
    host_memory::aclrtMallocHost(hostPtr, size as usize)
}

/// As `aclrtFreeHost`.
#[entry(runtime)]
pub fn rtFreeHost(hostPtr: Addr) -> Reply {
    host_memory::aclrtFreeHost(hostPtr)
}

/// As `aclrtMemcpy`.
#[entry(runtime)]
pub fn rtMemcpy(dst: Addr, destMax: u64, src: ConstAddr, cnt: u64, kind: rtMemcpyKind_t) -> Reply {
    copy::aclrtMemcpy(dst, destMax as usize, src, cnt as usize, copy_kind(kind)?)
}

/// As `aclrtMemcpyAsync`.
#[entry(runtime)]
pub fn rtMemcpyAsync(
    dst: Addr,
    destMax: u64,
    src: ConstAddr,
    cnt: u64,
    kind: rtMemcpyKind_t,
    stm: rtStream_t,
) -> Reply {
    copy::aclrtMemcpyAsync(dst, destMax as usize, src, cnt as usize, copy_kind(kind)?, stm)
}

/// As `aclrtMemset`.
#[entry(runtime)]
pub fn rtMemset(devPtr: Addr, destMax: u64, val: u32, cnt: u64) -> Reply {
    fill::aclrtMemset(devPtr, destMax as usize, val as i32, cnt as usize)
}

/// As `aclrtCreateStreamWithConfig`, with no flag.
#[entry(runtime)]
pub fn rtStreamCreate(stm: Out<rtStream_t>, priority: i32) -> Reply {
    streams::aclrtCreateStreamWithConfig(stm, priority.max(0) as u32, 0)
}

/// As `aclrtDestroyStream`.
#[entry(runtime)]
pub fn rtStreamDestroy(stm: rtStream_t) -> Reply {
    streams::aclrtDestroyStream(stm)
}

/// As `aclrtSynchronizeStream`.
#[entry(runtime)]
pub fn rtStreamSynchronize(stm: rtStream_t) -> Reply {
    streams::aclrtSynchronizeStream(stm)
}
