//! Reserving addresses, and mapping physical memory at them.

use aclrtMemAccessFlags as AccessFlags;
use aclrtMemLocationType as Location;
use machine::Driver;
use sim::memory::{Page, Place};

use super::physical;
use crate::prelude::*;

/// Reserves addresses, at `expectPtr` unless that is NULL. `alignment` must be 0, and `flags` 0 or 1.
#[entry(ascendcl)]
pub fn aclrtReserveMemAddress(virPtr: Out<Addr>, size: usize, alignment: usize, expectPtr: Addr, flags: u64) -> Reply {
    let out = virPtr.required()?;
    let runtime = runtime()?;
    ensure!(size > 0, invalid, "size is 0");
    ensure!(flags <= 1, invalid, "flags is {flags}, not 0 or 1");
    ensure!(alignment == 0, bad_value, "alignment is reserved, and must be 0");
    let step = match runtime.product().driver {
        Driver::V2 => size.clamp(Page::Huge.bytes(), Page::Gigantic.bytes()).next_power_of_two(),
        Driver::V3 => Page::Huge.bytes(),
    };
    ensure!(
        expectPtr.get().is_multiple_of(step),
        bad_value,
        "expectPtr is {expectPtr}, and this size needs a multiple of {step}"
    );
    let addr = runtime.sim.memory.reserve(size, expectPtr).map_err(failure::memory)?;
    if !expectPtr.is_null() && addr != expectPtr {
        runtime.sim.memory.release(addr).map_err(failure::memory)?;
        return Err(Rejection::new(
            ACL_ERROR_RT_MEMORY_ALLOCATION,
            format!("the {size} bytes at {expectPtr} are not free"),
        ));
    }
    out.set(addr);
    Ok(())
}

/// As `aclrtReserveMemAddress`, on the Atlas A3.
#[entry(ascendcl)]
pub fn aclrtReserveMemAddressNoUCMemory(
    virPtr: Out<Addr>,
    size: usize,
    alignment: usize,
    expectPtr: Addr,
    flags: u64,
) -> Reply {
    require(Feature::FabricHandles)?;
    aclrtReserveMemAddress(virPtr, size, alignment, expectPtr, flags)
}

/// Releases reserved addresses that have no mapping left.
#[entry(ascendcl)]
pub fn aclrtReleaseMemAddress(virPtr: Addr) -> Reply {
    non_null(virPtr.is_null(), "virPtr")?;
    runtime()?.sim.memory.release(virPtr).inspect_err(ffi::process::report_bad_free).map_err(failure::memory)
}

fn map(addr: Addr, size: usize, offset: usize, key: aclrtDrvMemHandle, flags: u64, usable: bool) -> Reply {
    non_null(addr.is_null(), "virPtr")?;
    ensure!(size > 0, invalid, "size is 0");
    ensure!(flags == 0, invalid, "flags is reserved, and must be 0");
    let memory = runtime()?.sim.memory;
    physical::update_counts(key, |handle| {
        let len = handle.physical.extent.size();
        ensure!(offset == 0, bad_value, "offset is reserved, and must be 0");
        ensure!(size == len, bad_value, "size is {size}, and the handle has {len} bytes; a handle is mapped whole");
        ensure!(
            addr.get().is_multiple_of(Page::Huge.bytes()),
            bad_value,
            "virPtr is {addr}, which is not aligned to 2 MiB"
        );
        memory.map(addr, handle.physical.clone(), usable, Key::of(key).0).map_err(failure::memory)?;
        handle.mappings += 1;
        Ok(())
    })
}

/// Maps all of a handle's memory inside a reservation. Its owner can use it at once.
#[entry(ascendcl)]
pub fn aclrtMapMem(virPtr: Addr, size: usize, offset: usize, handle: aclrtDrvMemHandle, flags: u64) -> Reply {
    ffi::torch::ask_for_tensors();
    map(virPtr, size, offset, handle, flags, true)
}

/// As `aclrtMapMem`, but unusable until `aclrtMemSetAccess`.
#[entry(ascendcl)]
pub fn aclrtMemMapNoAccess(virPtr: Addr, size: usize, offset: usize, handle: aclrtDrvMemHandle, flags: u64) -> Reply {
    map(virPtr, size, offset, handle, flags, false)
}

/// Removes the mapping that starts at `virPtr`.
#[entry(ascendcl)]
pub fn aclrtUnmapMem(virPtr: Addr) -> Reply {
    non_null(virPtr.is_null(), "virPtr")?;
    let key = Key(runtime()?
        .sim
        .memory
        .unmap(virPtr)
        .inspect_err(ffi::process::report_bad_free)
        .map_err(failure::memory)?
        .tag);
    physical::update_counts(key.handle(), |handle| {
        handle.mappings -= 1;
        Ok(())
    })
}

fn accessor(aclrtMemLocation { id, r#type }: aclrtMemLocation) -> Reply<Place> {
    match (r#type, id) {
        (Location::ACL_MEM_LOCATION_TYPE_DEVICE, _) => Ok(Device::from_user(id)?.place()),
        (Location::ACL_MEM_LOCATION_TYPE_HOST, 0) => Ok(Place::Pinned),
        _ => Err(bad_value(format!("the location is {:?} with id {id}; give a device, or the host with id 0", r#type))),
    }
}

/// Lets devices or the host read and write whole mappings.
#[entry(ascendcl)]
pub fn aclrtMemSetAccess(
    virPtr: Addr,
    size: usize,
    #[count(count)] desc: MutInArray<aclrtMemAccessDesc>,
    count: usize,
) -> Reply {
    ensure!(!virPtr.is_null() && !desc.is_null(), bad_value, "virPtr or desc is null");
    ensure!(size > 0 && count > 0, bad_value, "size or count is 0");
    let grant = |desc: aclrtMemAccessDesc| {
        let place = accessor(desc.location)?;
        match desc.flags {
            AccessFlags::ACL_RT_MEM_ACCESS_FLAGS_READWRITE => Ok(place),
            AccessFlags::ACL_RT_MEM_ACCESS_FLAGS_NONE | AccessFlags::ACL_RT_MEM_ACCESS_FLAGS_READ => {
                Err(not_supported("only ACL_RT_MEM_ACCESS_FLAGS_READWRITE can be granted"))
            }
            other => Err(bad_value(format!("flags is {}, which is no aclrtMemAccessFlags", other.0))),
        }
    };
    let grants = desc.to_vec()?.into_iter().map(grant).collect::<Reply<Vec<_>>>()?;
    let memory = runtime()?.sim.memory;
    let mappings = memory
        .mappings(virPtr, size)
        .ok_or_else(|| bad_value(format!("the {size} bytes at {virPtr} are not whole mappings")))?;
    for mapped in mappings {
        grants.iter().try_for_each(|&place| memory.grant(mapped.block.addr, place)).map_err(failure::memory)?;
    }
    Ok(())
}

/// The `aclrtMemAccessFlags` that a device or the host has for the mapping at `virPtr`.
#[entry(ascendcl)]
pub fn aclrtMemGetAccess(virPtr: Addr, location: MutIn<aclrtMemLocation>, flag: Out<u64>) -> Reply {
    non_null(virPtr.is_null(), "virPtr")?;
    let location = location.read()?;
    let out = flag.required()?;
    let mapped =
        runtime()?.sim.memory.mapped(virPtr).ok_or_else(|| bad_value(format!("nothing is mapped at {virPtr}")))?;
    let granted = mapped.grants.contains(&accessor(location)?);
    out.set(
        if granted { AccessFlags::ACL_RT_MEM_ACCESS_FLAGS_READWRITE } else { AccessFlags::ACL_RT_MEM_ACCESS_FLAGS_NONE }
            .0 as u64,
    );
    Ok(())
}
