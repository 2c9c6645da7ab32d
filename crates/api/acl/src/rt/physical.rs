//! Physical memory, and its counted handles.

use aclrtMemLocationType as Location;
use machine::{Driver, MemoryKind};
use sim::memory::{Page, Physical, Place};

use crate::memory_kind::AllocationKind;
use crate::prelude::*;
use crate::sharing::IpcExport;

pub(super) struct PhysicalHandle {
    pub physical: Physical,
    pub attribute: aclrtMemAttr,
    /// Creation, import and each retain add one.
    pub references: usize,
    pub mappings: usize,
    pub export: Option<IpcExport>,
}

pub(super) static HANDLES: Objects<PhysicalHandle> = Objects::new("handle", ACL_ERROR_RT_INVALID_HANDLE)
    .destroyed_by("aclrtFreePhysical, and unmap it with aclrtUnmapMem")
    .called("physical allocation");

pub(super) fn add(physical: Physical, attribute: aclrtMemAttr) -> aclrtDrvMemHandle {
    HANDLES.insert(PhysicalHandle { physical, attribute, references: 1, mappings: 0, export: None })
}

/// Changes a handle's counts. The memory goes when both are 0.
pub(super) fn update_counts(key: aclrtDrvMemHandle, change: impl FnOnce(&mut PhysicalHandle) -> Reply) -> Reply {
    let mut table = HANDLES.lock();
    let Some(handle) = table.get_mut(key) else {
        drop(table);
        return Err(HANDLES.refuse(key, "handle"));
    };
    change(handle)?;
    let unused = if handle.references + handle.mappings == 0 { table.remove(key) } else { None };
    // Dropping an import waits for its owner.
    drop(table);
    drop(unused);
    Ok(())
}

/// Where a description puts memory, in which pages, and the attribute that the driver then knows it by.
fn interpret(prop: &aclrtPhysicalMemProp) -> Reply<(Place, Page, aclrtMemAttr)> {
    let attribute = prop.memAttr;
    let aclrtMemLocation { id, r#type } = prop.location;
    let on_device = r#type == Location::ACL_MEM_LOCATION_TYPE_DEVICE;
    let on_host = matches!(r#type, Location::ACL_MEM_LOCATION_TYPE_HOST | Location::ACL_MEM_LOCATION_TYPE_HOST_NUMA);
    ensure!(
        on_device || on_host,
        invalid,
        "the location's type is {:?}; physical memory is on a device or the host",
        r#type
    );

    let kind = AllocationKind::of_attribute(attribute).map_err(|rejection| invalid(rejection.message()))?;
    let is_refused = match kind.memory {
        Some(MemoryKind::Ddr) => on_device,
        Some(MemoryKind::Hbm) => kind.peer_visible,
        None => false,
    };
    let Some(page) = kind.page.filter(|_| !is_refused) else {
        let advice = if on_device { "on a device; use ACL_HBM_MEM_HUGE" } else { "on the host; use ACL_DDR_MEM_HUGE" };
        return Err(invalid(format!(
            "{attribute:?} is not an attribute of physical memory {advice}, or one of ACL_MEM_*"
        )));
    };
    let place = match r#type {
        Location::ACL_MEM_LOCATION_TYPE_DEVICE => Device::from_user(id)?.place(),
        Location::ACL_MEM_LOCATION_TYPE_HOST_NUMA => runtime()?.device().map(|_| Place::Pinned)?,
        _ if id != 0 => return Err(not_supported(format!("the host's id is {id}, not 0"))),
        _ => Place::Pinned,
    };
    if page == Page::Gigantic {
        ensure!(on_device, not_supported, "the host has no 1 GiB pages");
        require(Feature::GiganticPages)?;
    }
    let memory = kind.memory.or(Some(if on_device { MemoryKind::Hbm } else { MemoryKind::Ddr }));
    let known_as = AllocationKind { memory, ..kind }.attribute().filter(|_| !(on_device && kind.peer_visible));
    // Physical memory has no normal pages.
    Ok((place, if page == Page::Gigantic { page } else { Page::Huge }, known_as.unwrap_or(attribute)))
}

/// The multiple in which `aclrtMallocPhysical` gives such memory. Both options give the same.
#[entry(ascendcl)]
pub fn aclrtMemGetAllocationGranularity(
    prop: MutIn<aclrtPhysicalMemProp>,
    option: aclrtMemGranularityOptions,
    granularity: Out<usize>,
) -> Reply {
    let prop = prop.read()?;
    let out = granularity.required()?;
    let (_, page, _) = interpret(&prop)?;
    ensure!(matches!(option.0, 0 | 1), not_supported, "option is {}, not 0 or 1", option.0);
    out.set(page.bytes());
    Ok(())
}

/// Allocates memory that has no address until `aclrtMapMem` gives it one.
#[entry(ascendcl)]
pub fn aclrtMallocPhysical(
    handle: Out<aclrtDrvMemHandle>,
    size: usize,
    prop: In<aclrtPhysicalMemProp>,
    flags: u64,
) -> Reply {
    let out = handle.required()?;
    let prop = prop.read()?;
    ensure!(size > 0, invalid, "size is 0");
    ensure!(flags == 0, invalid, "flags is reserved, and must be 0");
    ensure!(
        prop.handleType == aclrtMemHandleType::ACL_MEM_HANDLE_TYPE_NONE,
        invalid,
        "handleType must be ACL_MEM_HANDLE_TYPE_NONE"
    );
    let is_pinned = prop.allocationType == aclrtMemAllocationType::ACL_MEM_ALLOCATION_TYPE_PINNED;
    ensure!(is_pinned, invalid, "allocationType must be ACL_MEM_ALLOCATION_TYPE_PINNED");
    let (place, page, attribute) = interpret(&prop)?;
    let runtime = runtime()?;
    ensure!(prop.reserve == 0, bad_value, "reserve must be 0");
    let step = page.bytes();
    let product = runtime.product();
    let is_accepted = size.is_multiple_of(step) || product.driver == Driver::V2;
    ensure!(
        is_accepted,
        bad_value,
        "size is {size}, and {} takes only multiples of the granularity, {step}",
        product.title
    );
    let len = size.checked_next_multiple_of(step).unwrap_or(usize::MAX);
    out.set(add(runtime.sim.memory.allocate_physical(place, len, page).map_err(failure::memory)?, attribute));
    Ok(())
}

/// Drops one reference. The memory lasts until it is unmapped too.
#[entry(ascendcl)]
pub fn aclrtFreePhysical(handle: aclrtDrvMemHandle) -> Reply {
    update_counts(handle, |handle| {
        ensure!(handle.references > 0, freed_twice, "the handle was already freed, and only its mappings keep it");
        handle.references -= 1;
        Ok(())
    })
}

/// The handle of what is mapped at `virPtr`, with one more reference.
#[entry(ascendcl)]
pub fn aclrtMemRetainAllocationHandle(virPtr: Addr, handle: Out<aclrtDrvMemHandle>) -> Reply {
    non_null(virPtr.is_null(), "virPtr")?;
    let out = handle.required()?;
    let mapped = runtime()?.sim.memory.mapped(virPtr);
    let key = Key(mapped.ok_or_else(|| bad_value(format!("no physical memory is mapped at {virPtr}")))?.tag);
    HANDLES.with(key.handle(), |handle| handle.references += 1)?;
    out.set(key.handle());
    Ok(())
}

/// Describes a handle's memory. The attribute may be an equivalent of the one that it was made with.
#[entry(ascendcl)]
pub fn aclrtMemGetAllocationPropertiesFromHandle(handle: aclrtDrvMemHandle, prop: Out<aclrtPhysicalMemProp>) -> Reply {
    let out = prop.required()?;
    let (place, attribute) = HANDLES.with(handle, |handle| (handle.physical.place, handle.attribute))?;
    out.set(aclrtPhysicalMemProp {
        handleType: aclrtMemHandleType::ACL_MEM_HANDLE_TYPE_NONE,
        allocationType: aclrtMemAllocationType::ACL_MEM_ALLOCATION_TYPE_PINNED,
        memAttr: attribute,
        location: super::allocate::location(place)?,
        reserve: 0,
    });
    Ok(())
}
