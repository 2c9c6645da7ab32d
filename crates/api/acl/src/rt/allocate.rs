//! Allocating device memory, and asking about it.

use aclrtMallocAttrType as Setting;
use aclrtMemLocationType as Location;
use aclrtMemMallocPolicy as Policy;
use machine::MemoryKind;
use sim::memory::{Block, Origin, Page, Place, Usage};

use crate::memory_kind::{AllocationKind, is_for_dvpp};
use crate::prelude::*;

#[inline]
fn allocate(out: Out<Addr>, size: usize, policy: Policy, padded: bool) -> Reply {
    let out = out.required()?;
    out.set(AllocationKind::of_policy(policy).allocate(size, |product, page| match page {
        Page::Gigantic => size.checked_next_multiple_of(page.bytes()),
        _ => size.checked_next_multiple_of(32)?.checked_add(if padded { product.malloc_padding } else { 0 }),
    })?);
    Ok(())
}

/// Allocates on this thread's device: `size` rounded up to 32 bytes, and on most products 32 more.
#[entry(ascendcl)]
pub fn aclrtMalloc(devPtr: Out<Addr>, size: usize, policy: aclrtMemMallocPolicy) -> Reply {
    allocate(devPtr, size, policy, true)
}

/// As `aclrtMalloc`. Simulated caches are always coherent.
#[entry(ascendcl)]
pub fn aclrtMallocCached(devPtr: Out<Addr>, size: usize, policy: aclrtMemMallocPolicy) -> Reply {
    allocate(devPtr, size, policy, true)
}

/// As `aclrtMalloc`, without the 32 more bytes.
#[entry(ascendcl)]
pub fn aclrtMallocAlign32(devPtr: Out<Addr>, size: usize, policy: aclrtMemMallocPolicy) -> Reply {
    ffi::torch::ask_for_tensors();
    allocate(devPtr, size, policy, false)
}

/// Checks an allocation's settings, none of which changes simulated memory. The call takes attributes 0 to `last`.
pub(super) fn check_config(config: MutIn<aclrtMallocConfig>, last: Setting) -> Reply {
    let Some(aclrtMallocConfig { attrs, numAttrs }) = config.optional() else { return Ok(()) };
    ensure!(!attrs.is_null() || numAttrs == 0, invalid, "cfg has {numAttrs} attributes, and attrs is null");
    ensure!(!attrs.is_null(), bad_value, "cfg's attrs is null; pass a null cfg for no attributes");
    // SAFETY: the caller vouches for the pointers in its structures as for its arguments.
    for aclrtMallocAttribute { attr, value } in unsafe { InArray::new(attrs, numAttrs as i128, "attrs") }.to_vec()? {
        ensure!(
            (0..=last.0).contains(&attr.0),
            bad_value,
            "an attribute is {}, and this call takes 0 to {}",
            attr.0,
            last.0
        );
        if attr == Setting::ACL_RT_MEM_ATTR_DEVICE_ID {
            // SAFETY: the attribute says which member is set.
            let named = unsafe { value.deviceId };
            let current = runtime()?.device()?.user;
            ensure!(named == current, bad_value, "cfg names device {named}, and this thread's is {current}");
        }
    }
    Ok(())
}

/// As `aclrtMallocAlign32`. `policy` may have bandwidth and read-only bits, and `cfg` may be NULL.
#[entry(ascendcl)]
pub fn aclrtMallocWithCfg(
    devPtr: Out<Addr>,
    size: usize,
    policy: aclrtMemMallocPolicy,
    cfg: MutIn<aclrtMallocConfig>,
) -> Reply {
    const HINTS: i32 = Policy::ACL_MEM_TYPE_LOW_BAND_WIDTH.0
        | Policy::ACL_MEM_TYPE_HIGH_BAND_WIDTH.0
        | Policy::ACL_MEM_ACCESS_USER_SPACE_READONLY.0;
    non_null(devPtr.is_null(), "devPtr")?;
    check_config(cfg, Setting::ACL_RT_MEM_ATTR_DEVICE_ID)?;
    allocate(devPtr, size, aclrtMemMallocPolicy(policy.0 & !HINTS), false)
}

/// As `aclrtMallocWithCfg`.
#[entry(ascendcl)]
pub fn aclrtMallocForTaskScheduler(
    devPtr: Out<Addr>,
    size: usize,
    policy: aclrtMemMallocPolicy,
    cfg: MutIn<aclrtMallocConfig>,
) -> Reply {
    aclrtMallocWithCfg(devPtr, size, policy, cfg)
}

/// Frees device or managed memory at once, without waiting for tasks that use it.
#[entry(ascendcl)]
pub fn aclrtFree(devPtr: Addr) -> Reply {
    non_null(devPtr.is_null(), "devPtr")?;
    let releasable = |block: &Block| block.origin == Origin::Allocated && block.place != Place::Pinned;
    crate::pool::check_not_freed(devPtr).inspect_err(ffi::process::report_bad_free).map_err(failure::memory)?;
    let freed = runtime()?.sim.memory.free(devPtr, releasable);
    match freed.inspect_err(ffi::process::report_bad_free).map_err(failure::memory)? {
        block if block.place == Place::Managed => super::managed::forget(&block),
        block => crate::pool::forget(&block),
    }
    Ok(())
}

/// As `aclrtFree`, after `aclrtSynchronizeDevice`.
#[entry(ascendcl)]
pub fn aclrtFreeWithDevSync(devPtr: Addr) -> Reply {
    non_null(devPtr.is_null(), "devPtr")?;
    super::device::aclrtSynchronizeDevice()?;
    aclrtFree(devPtr)
}

/// Free and total bytes among pages of one size.
///
/// The driver counts normal and huge pages apart, and turns one into the other on demand. Here each
/// starts with half, and takes from the other when it runs out.
fn free_and_total(usage: Usage, page: Option<Page>) -> (u64, u64) {
    let whole = |bytes: u64, page: Page| bytes - bytes % page.bytes() as u64;
    let room = usage.total.saturating_sub(usage.in_normal_pages);
    let huge = whole(room.min(usage.total / 2), Page::Huge).max(usage.in_large_pages).min(usage.total);
    match page {
        None => (usage.free(), usage.total),
        Some(Page::Normal) => (room.saturating_sub(huge), usage.total - huge),
        Some(Page::Huge) => (huge.saturating_sub(usage.in_large_pages), huge),
        Some(page @ Page::Gigantic) => (whole(usage.free(), page), whole(usage.total, page)),
    }
}

/// Free and total bytes of one kind on this thread's device. A kind that it lacks gives 0 and 0.
#[entry(ascendcl)]
pub fn aclrtGetMemInfo(attr: aclrtMemAttr, free: Out<usize>, total: Out<usize>) -> Reply {
    let free = free.required()?;
    let total = total.required()?;
    let runtime = runtime()?;
    let device = runtime.device()?;
    let mut kind = AllocationKind::of_attribute(attr)?;
    // On DDR products the vendor's table ends here, and later values fall to its first entry.
    if runtime.product().memory_kind == MemoryKind::Ddr && attr.0 > aclrtMemAttr::ACL_HBM_MEM_P2P_NORMAL.0 {
        kind.page = None;
    }
    if kind.page == Some(Page::Gigantic) {
        require(Feature::GiganticPages)?;
    }
    let bytes = if kind.is_missing_on(runtime.product()) {
        (0, 0)
    } else {
        free_and_total(runtime.sim.memory.ledger.usage(device.id), kind.page)
    };
    free.set(bytes.0 as usize);
    total.set(bytes.1 as usize);
    Ok(())
}

fn block_at(addr: Addr) -> Reply<Option<Block>> {
    runtime()?.sim.memory.block(addr).map_err(|error| bad_value(error.to_string()))
}

pub(super) fn location(place: Place) -> Reply<aclrtMemLocation> {
    let (r#type, id) = match place {
        Place::Device(id) => (Location::ACL_MEM_LOCATION_TYPE_DEVICE, Device::from_id(id)?.user),
        Place::Pinned => (Location::ACL_MEM_LOCATION_TYPE_HOST, 0),
        Place::Managed => (Location::ACL_MEM_LOCATION_TYPE_MANAGED, 0),
        Place::Pageable => (Location::ACL_MEM_LOCATION_TYPE_UNREGISTERED, 0),
    };
    Ok(aclrtMemLocation { id, r#type })
}

/// Where the byte at `ptr` lives. Memory that the runtime does not know is `UNREGISTERED`.
#[entry(ascendcl)]
pub fn aclrtPointerGetAttributes(ptr: ConstAddr, attributes: Out<aclrtPtrAttributes>) -> Reply {
    non_null(ptr.is_null(), "ptr")?;
    let out = attributes.required()?;
    let block = runtime()?.sim.memory.block(ptr).unwrap_or(None);
    let (place, page) = block.map_or((Place::Pageable, Page::Normal), |block| (block.place, block.page));
    out.set(aclrtPtrAttributes { location: location(place)?, pageSize: page.bytes() as u32, rsv: [0; 4] });
    Ok(())
}

/// The start and size of the allocation or mapping around `ptr`. One of the two may be NULL.
#[entry(ascendcl)]
pub fn aclrtMemGetAddressRange(ptr: Addr, pbase: Out<Addr>, psize: Out<usize>) -> Reply {
    non_null(ptr.is_null(), "ptr")?;
    ensure!(!pbase.is_null() || !psize.is_null(), bad_value, "pbase and psize are both null");
    let block = block_at(ptr)?.ok_or_else(|| bad_value(format!("{ptr} is in no allocation or mapping")))?;
    pbase.set_optional(block.addr);
    psize.set_optional(block.len);
    Ok(())
}

/// Gives 1 if every address is of one of the `ACL_RT_MEM_TYPE_*` kinds in `memType`, else 0.
#[entry(ascendcl)]
pub fn aclrtCheckMemType(
    #[count(size)] addrList: MutInArray<Addr>,
    size: u32,
    memType: u32,
    checkResult: Out<u32>,
    reserve: u32,
) -> Reply {
    non_null(addrList.is_null(), "addrList")?;
    ensure!(reserve == 0 && size > 0, invalid, "reserve is {reserve} and size is {size}; give 0, and at least 1");
    let out = checkResult.required()?;
    let memory = runtime()?.sim.memory;
    let kind = |addr| match memory.block(addr) {
        Ok(Some(block)) if block.origin == Origin::Mapped => ACL_RT_MEM_TYPE_RSVD,
        Ok(Some(block)) if is_for_dvpp(&block) => ACL_RT_MEM_TYPE_DVPP,
        Ok(Some(block)) if block.place.is_device() => ACL_RT_MEM_TYPE_DEV,
        _ => 0,
    };
    out.set(addrList.to_vec()?.into_iter().all(|addr| kind(addr) & memType != 0).into());
    Ok(())
}
