//! Filling memory with a byte or a word.

use ffi::{current_call, process};
use sim::memory::{AccessError, Page, Place, Region};
use sim::stream::Op;

use crate::prelude::*;
use crate::transfer;

fn check_bytes(addr: Addr, max: usize, count: usize) -> Reply {
    non_null(addr.is_null(), "devPtr")?;
    ensure!(count <= max, bad_value, "count is {count}, and maxCount only {max}");
    Ok(())
}

fn fill(to: Region, pattern: [u8; 4], refusal: fn(String) -> Rejection) -> Reply<Op> {
    ensure!(
        to.place() != Place::Pageable,
        refusal,
        "{} is ordinary host memory; use memset, or aclrtMallocHost",
        to.addr()
    );
    Ok(Op::Fill { to, pattern })
}

/// A device lets a queued fill run on to the end of its page. That is a finding, and the block alone is filled.
fn queued_region(runtime: &Runtime, addr: Addr, len: usize) -> Reply<Region> {
    match runtime.sim.memory.region(addr, len) {
        Err(error @ AccessError::Overrun { block, .. }) if block.place.is_device() => {
            let end = block.addr.get() + block.len;
            if len > end.next_multiple_of(Page::Huge.bytes()) - addr.get() {
                return Err(failure::access("devPtr", error));
            }
            process::report_access(&error, current_call());
            transfer::region(runtime, "devPtr", addr, end - addr.get())
        }
        checked => checked.map_err(|error| failure::access("devPtr", error)),
    }
}

/// Sets `count` bytes of device or pinned memory to the low byte of `value`, now.
#[entry(ascendcl)]
pub fn aclrtMemset(devPtr: Addr, maxCount: usize, value: i32, count: usize) -> Reply {
    if count == 0 {
        return Ok(());
    }
    check_bytes(devPtr, maxCount, count)?;
    let runtime = runtime()?;
    runtime.device()?;
    transfer::perform(runtime, &fill(transfer::region(runtime, "devPtr", devPtr, count)?, [value as u8; 4], bad_value)?)
}

/// Queues `aclrtMemset`.
#[entry(ascendcl)]
pub fn aclrtMemsetAsync(devPtr: Addr, maxCount: usize, value: i32, count: usize, stream: aclrtStream) -> Reply {
    if count == 0 {
        return Ok(());
    }
    check_bytes(devPtr, maxCount, count)?;
    let runtime = runtime()?;
    runtime.stream(stream)?.submit(fill(queued_region(runtime, devPtr, count)?, [value as u8; 4], bad_value)?)
}

fn fill_words(addr: Addr, size: usize, value: u32, count: usize, stream: Option<aclrtStream>) -> Reply {
    if count == 0 {
        return Ok(());
    }
    non_null(addr.is_null(), "ptr")?;
    ensure!(addr.get().is_multiple_of(4), invalid, "ptr is {addr}, which is not aligned to 4 bytes");
    ensure!(count <= size / 4, invalid, "{count} words do not fit in memSize, {size} bytes");
    require(Feature::SecondGeneration)?;
    let runtime = runtime()?;
    runtime.device()?;
    let stream = stream.map(|handle| runtime.stream(handle)).transpose()?;
    let to = transfer::region(runtime, "ptr", addr, 4 * count)?;
    let op = fill(to, value.to_ne_bytes(), invalid)?;
    match stream {
        Some(_) if to.place() == Place::Pinned => runtime.perform(&op),
        Some(stream) => stream.submit(op),
        None => transfer::perform(runtime, &op),
    }
}

/// Sets `N` 32-bit words of device or pinned memory, now.
#[entry(ascendcl)]
pub fn aclrtMemsetD32(ptr: Addr, memSize: usize, value: u32, N: usize) -> Reply {
    fill_words(ptr, memSize, value, N, None)
}

/// Queues `aclrtMemsetD32`. Host memory is filled at once.
#[entry(ascendcl)]
pub fn aclrtMemsetD32Async(ptr: Addr, memSize: usize, value: u32, N: usize, stream: aclrtStream) -> Reply {
    fill_words(ptr, memSize, value, N, Some(stream))
}
