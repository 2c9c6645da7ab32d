//! Pinned and registered host memory.

use sim::memory::{MemoryError, Origin, Page, Place};

use crate::memory_kind::allocate_host_visible;
use crate::prelude::*;

/// Allocates pinned memory, which copies can use asynchronously.
#[entry(ascendcl)]
pub fn aclrtMallocHost(hostPtr: Out<Addr>, size: usize) -> Reply {
    hostPtr.required()?.set(allocate_host_visible(Place::Pinned, size)?);
    Ok(())
}

/// As `aclrtMallocHost`. `cfg` may be NULL.
#[entry(ascendcl)]
pub fn aclrtMallocHostWithCfg(ptr: Out<Addr>, size: u64, cfg: MutIn<aclrtMallocConfig>) -> Reply {
    non_null(ptr.is_null(), "ptr")?;
    super::allocate::check_config(cfg, aclrtMallocAttrType::ACL_RT_MEM_ATTR_VA_FLAG)?;
    aclrtMallocHost(ptr, size as usize)
}

/// Frees pinned memory at once, without waiting for tasks that use it.
#[entry(ascendcl)]
pub fn aclrtFreeHost(hostPtr: Addr) -> Reply {
    non_null(hostPtr.is_null(), "hostPtr")?;
    let memory = runtime()?.sim.memory;
    memory
        .free(hostPtr, |block| (block.origin, block.place) == (Origin::Allocated, Place::Pinned))
        .inspect_err(ffi::process::report_bad_free)
        .map_err(failure::memory)?;
    // A registration must not outlive its bytes.
    _ = memory.unregister(hostPtr);
    Ok(())
}

/// As `aclrtFreeHost`, after `aclrtSynchronizeDevice`.
#[entry(ascendcl)]
pub fn aclrtFreeHostWithDevSync(hostPtr: Addr) -> Reply {
    non_null(hostPtr.is_null(), "hostPtr")?;
    super::device::aclrtSynchronizeDevice()?;
    aclrtFreeHost(hostPtr)
}

fn register(addr: Addr, size: u64, mapped: bool) -> Reply<Option<Addr>> {
    require(Feature::SecondGeneration)?;
    let device = runtime()?.device()?;
    register_for(mapped.then_some(device), addr, size)
}

/// Pins the program's memory, and maps it for `device`.
pub(crate) fn register_for(device: Option<Device>, addr: Addr, size: u64) -> Reply<Option<Addr>> {
    let runtime = runtime()?;
    // SAFETY: the program keeps memory that it registers until it unregisters it.
    let region = unsafe { runtime.sim.memory.program_region(addr, size as usize) };
    let region = region.and_then(|region| match region.place() {
        Place::Pageable => region.check_exists().map(|()| region),
        _ => Ok(region),
    });
    let region = region.map_err(|error| bad_value(format!("ptr: {error}")))?;
    ensure!(!region.place().is_device(), bad_value, "ptr is device memory");
    let is_aligned = addr.get().is_multiple_of(Page::Normal.bytes()) || region.place() == Place::Pinned;
    ensure!(is_aligned, bad_value, "ptr is {addr}, which is not aligned to 4 KiB");
    runtime.sim.memory.register(&region, device.map(|device| device.id)).map_err(|error| match error {
        MemoryError::Overlap(_) => {
            Rejection::new(ACL_ERROR_HOST_MEMORY_ALREADY_REGISTERED, format!("already registered: {error}"))
        }
        error => failure::memory(error),
    })
}

/// Pins the program's own memory, and gives the address by which kernels reach it.
#[entry(ascendcl)]
pub fn aclrtHostRegister(ptr: Addr, size: u64, r#type: aclrtHostRegisterType, devPtr: Out<Addr>) -> Reply {
    use aclrtHostRegisterType as Type;
    non_null(ptr.is_null(), "ptr")?;
    ensure!(size > 0, invalid, "size is 0");
    let out = devPtr.required()?;
    let known = Type::ACL_HOST_REGISTER_IOMEMORY.0 | Type::ACL_HOST_REGISTER_READONLY.0;
    ensure!(r#type.0 & !known == 0, not_supported, "type is {}, not 0, 4, 8 or 12", r#type.0);
    out.set(register(ptr, size, true)?.unwrap_or_default());
    Ok(())
}

/// Pins the program's own memory. With `ACL_HOST_REG_MAPPED` it also gets an address for kernels.
#[entry(ascendcl)]
pub fn aclrtHostRegisterV2(ptr: Addr, size: u64, flag: u32) -> Reply {
    const KNOWN: u64 = ACL_HOST_REG_MAPPED | ACL_HOST_REG_IOMEMORY | ACL_HOST_REG_READONLY | ACL_HOST_REG_PINNED;
    non_null(ptr.is_null(), "ptr")?;
    ensure!(size > 0, invalid, "size is 0");
    let flag = u64::from(flag);
    ensure!(flag != 0 && flag & !KNOWN == 0, bad_value, "flag is {flag:#x}; give a mix of the ACL_HOST_REG_* flags");
    register(ptr, size, flag != ACL_HOST_REG_PINNED).map(drop)
}

/// The address by which kernels reach a byte of mapped host memory.
#[entry(ascendcl)]
pub fn aclrtHostGetDevicePointer(pHost: Addr, pDevice: Out<Addr>, flag: u32) -> Reply {
    non_null(pHost.is_null(), "pHost")?;
    let out = pDevice.required()?;
    ensure!(flag == 0, invalid, "flag is reserved, and must be 0");
    require(Feature::SecondGeneration)?;
    let unmapped = || bad_value(format!("{pHost} was not registered with ACL_HOST_REG_MAPPED"));
    out.set(runtime()?.sim.memory.device_alias(pHost).ok_or_else(unmapped)?);
    Ok(())
}

/// Undoes a registration.
#[entry(ascendcl)]
pub fn aclrtHostUnregister(ptr: Addr) -> Reply {
    non_null(ptr.is_null(), "ptr")?;
    require(Feature::SecondGeneration)?;
    runtime()?.sim.memory.unregister(ptr).inspect_err(ffi::process::report_bad_free).map_err(failure::memory)
}

/// Whether a part of the device can reach mapped host memory.
#[entry(ascendcl)]
pub fn aclrtHostMemMapCapabilities(
    deviceId: u32,
    hacType: aclrtHacType,
    capabilities: Out<aclrtHostMemMapCapability>,
) -> Reply {
    let out = capabilities.required()?;
    Device::from_user(deviceId)?;
    ensure!(
        (0..=aclrtHacType::ACL_RT_HAC_TYPE_CCU.0).contains(&hacType.0),
        bad_value,
        "hacType is {}, not 0 to 9",
        hacType.0
    );
    out.set(aclrtHostMemMapCapability(require(Feature::SecondGeneration).is_ok().into()));
    Ok(())
}
