//! The functions of `acl_rt_memory_soma.h`: memory that is allocated and freed in stream order.

mod cache;

use std::sync::atomic::{AtomicBool, Ordering};

use aclrtMemPoolAttr as Attr;
use cache::{Pool, Release};
use sim::memory::{Block, MemoryError};
use sim::stream::Op;

use crate::prelude::*;

static POOLS: Objects<Arc<Mutex<Pool>>> =
    Objects::new("memPool", ACL_ERROR_RT_INVALID_HANDLE).destroyed_by("aclrtMemPoolDestroy").called("memory pool");
/// Spares `aclrtFree` the search in programs with no pool.
static ANY_POOL: AtomicBool = AtomicBool::new(false);

fn pools() -> Vec<Arc<Mutex<Pool>>> {
    POOLS.lock().iter().map(|(_, pool)| pool.clone()).collect()
}

/// Tells the pools of a block that `aclrtFree` has freed.
#[inline]
pub(crate) fn forget(block: &Block) {
    if ANY_POOL.load(Ordering::Relaxed) {
        for pool in pools() {
            pool.lock().forget(block.addr);
        }
    }
}

/// Refuses to free a block that a pool has taken back, and will hand out again.
#[inline]
pub(crate) fn check_not_freed(addr: Addr) -> Result<(), MemoryError> {
    let is_kept = ANY_POOL.load(Ordering::Relaxed) && pools().iter().any(|pool| pool.lock().keeps(addr));
    if is_kept { Err(MemoryError::AlreadyFreed(addr)) } else { Ok(()) }
}

/// Reports why `addr` is not a pool's to free.
fn refuse_free(addr: Addr) -> Rejection {
    if let Ok(runtime) = runtime()
        && let Err(error) = check_not_freed(addr).and_then(|()| runtime.sim.memory.free(addr, |_| false))
    {
        ffi::process::report_bad_free(&error);
    }
    bad_value(format!("{addr} is no block in use of a live pool"))
}

fn queueing_stream(handle: aclrtStream) -> Reply<Arc<Stream>> {
    non_null(handle.is_null(), "stream")?;
    require(Feature::MemoryPools)?;
    let stream = runtime()?.stream(handle)?;
    ensure!(stream.lane().is_none(), not_supported, "npushim does not simulate pools inside a capture");
    Ok(stream)
}

/// Makes a pool of pinned memory on a device. A `maxSize` of 0 is no limit.
#[entry(ascendcl)]
pub fn aclrtMemPoolCreate(memPool: Out<aclrtMemPool>, poolProps: In<aclrtMemPoolProps>) -> Reply {
    let out = memPool.required()?;
    let props = poolProps.read()?;
    ensure!(
        props.allocType == aclrtMemAllocationType::ACL_MEM_ALLOCATION_TYPE_PINNED,
        invalid,
        "allocType must be pinned"
    );
    ensure!(
        props.location.r#type == aclrtMemLocationType::ACL_MEM_LOCATION_TYPE_DEVICE,
        invalid,
        "a pool's location is a device"
    );
    ensure!(props.reserved == [0; 32], invalid, "the reserved bytes must be zero");
    require(Feature::MemoryPools)?;
    let pool = Pool::new(runtime()?.sim.memory, Device::from_user(props.location.id)?, props.maxSize);
    ANY_POOL.store(true, Ordering::Relaxed);
    out.set(POOLS.insert(Arc::new(Mutex::new(pool))));
    Ok(())
}

/// Destroys a pool. Blocks that are still in use stay, and are freed with `aclrtFree`.
#[entry(ascendcl)]
pub fn aclrtMemPoolDestroy(memPool: aclrtMemPool) -> Reply {
    POOLS.remove(memPool).map(drop)
}

/// Allocates memory that the stream's later tasks may use.
#[entry(ascendcl)]
pub fn aclrtMemPoolMallocAsync(ptr: Out<Addr>, size: usize, memPool: aclrtMemPool, stream: aclrtStream) -> Reply {
    let out = ptr.required()?;
    let pool = POOLS.get(memPool)?;
    let stream = queueing_stream(stream)?;
    let len =
        size.checked_next_multiple_of(32).ok_or_else(|| invalid(format!("size {size} overflows when rounded up")))?;
    if len > 0 {
        out.set(pool.lock().take(len, stream.id)?);
    }
    Ok(())
}

/// Frees a pool's block once the stream's earlier tasks are done.
#[entry(ascendcl)]
pub fn aclrtMemPoolFreeAsync(ptr: Addr, stream: aclrtStream) -> Reply {
    non_null(ptr.is_null(), "ptr")?;
    let stream = queueing_stream(stream)?;
    let release = pools().iter().find_map(|pool| Release::new(pool, ptr, stream.id));
    let release = Arc::new(release.ok_or_else(|| refuse_free(ptr))?);
    stream.submit(Op::Work(release.clone())).inspect_err(|_| release.cancel())
}

/// Gives idle blocks back to the device, until no more than `minBytesToKeep` is reserved.
#[entry(ascendcl)]
pub fn aclrtMemPoolTrimTo(memPool: aclrtMemPool, minBytesToKeep: usize) -> Reply {
    POOLS.get(memPool)?.lock().trim(minBytesToKeep);
    Ok(())
}

fn unknown(attr: Attr) -> Rejection {
    bad_value(format!("attr is {}, not 1 to 8", attr.0))
}

/// Sets a reuse switch (32 bits) or the release threshold (64 bits), or resets a high mark with 0.
#[entry(ascendcl)]
pub fn aclrtMemPoolSetAttr(memPool: aclrtMemPool, attr: aclrtMemPoolAttr, value: MutIn<c_void>) -> Reply {
    let shared = POOLS.get(memPool)?;
    let pool = &mut *shared.lock();
    if let aclrtMemPoolAttr(switch @ 1..=3) = attr {
        // SAFETY: a switch has 32 bits.
        pool.reuse[switch as usize - 1] = unsafe { value.cast::<u32>() }.read()?;
        return Ok(());
    }
    // SAFETY: every other attribute has 64 bits, and an unknown one is not read.
    let value = unsafe { value.cast::<usize>() };
    let count = match attr {
        Attr::ACL_RT_MEM_POOL_ATTR_RELEASE_THRESHOLD => {
            pool.release_threshold = value.read()?;
            return Ok(());
        }
        Attr::ACL_RT_MEM_POOL_ATTR_RESERVED_MEM_HIGH => &mut pool.reserved,
        Attr::ACL_RT_MEM_POOL_ATTR_USED_MEM_HIGH => &mut pool.used,
        Attr::ACL_RT_MEM_POOL_ATTR_RESERVED_MEM_CURRENT | Attr::ACL_RT_MEM_POOL_ATTR_USED_MEM_CURRENT => {
            return Err(bad_value(format!("{attr:?} can only be read")));
        }
        _ => return Err(unknown(attr)),
    };
    ensure!(value.read()? == 0, bad_value, "a high mark can only be reset, with 0");
    count.highest = count.now;
    Ok(())
}

/// Reads a reuse switch (32 bits) or a number of bytes (64 bits).
#[entry(ascendcl)]
pub fn aclrtMemPoolGetAttr(memPool: aclrtMemPool, attr: aclrtMemPoolAttr, value: Out<c_void>) -> Reply {
    let shared = POOLS.get(memPool)?;
    let pool = shared.lock();
    if let aclrtMemPoolAttr(switch @ 1..=3) = attr {
        // SAFETY: a switch has 32 bits.
        unsafe { value.cast::<u32>() }.required()?.set(pool.reuse[switch as usize - 1]);
        return Ok(());
    }
    // SAFETY: every other attribute has 64 bits, and an unknown one is not written.
    let value = unsafe { value.cast::<usize>() };
    value.required()?.set(match attr {
        Attr::ACL_RT_MEM_POOL_ATTR_RELEASE_THRESHOLD => pool.release_threshold,
        Attr::ACL_RT_MEM_POOL_ATTR_RESERVED_MEM_CURRENT => pool.reserved.now,
        Attr::ACL_RT_MEM_POOL_ATTR_RESERVED_MEM_HIGH => pool.reserved.highest,
        Attr::ACL_RT_MEM_POOL_ATTR_USED_MEM_CURRENT => pool.used.now,
        Attr::ACL_RT_MEM_POOL_ATTR_USED_MEM_HIGH => pool.used.highest,
        _ => return Err(unknown(attr)),
    });
    Ok(())
}
