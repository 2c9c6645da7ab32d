//! Filling memory with a byte or a word.

use check::{Finding, FindingKind, Severity};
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

#[inline]
fn byte_fill(runtime: &Runtime, region: Region, value: i32) -> Reply<Op> {
    let to = if region.place() == Place::Pageable { vouch_for(runtime, region)? } else { region };
    Ok(Op::Fill { to, pattern: [value as u8; 4] })
}

/// The vendor's code fills ordinary host memory, and its manual calls that undefined.
#[cold]
fn vouch_for(runtime: &Runtime, region: Region) -> Reply<Region> {
    // SAFETY: the program passed this range to be filled, which is done before the call returns.
    let vouched =
        region.check_exists().and_then(|()| unsafe { runtime.sim.memory.program_region(region.addr(), region.size()) });
    let vouched = vouched.map_err(|error| failure::access("devPtr", error))?;
    let message = "devPtr is ordinary host memory, which a card's runtime fills although its manual leaves that undefined; \
                   use memset, or aclrtMallocHost";
    process::report(&Finding::new(FindingKind::CardRule, Severity::Warning, current_call().name, message.to_owned()));
    Ok(vouched)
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

/// Sets `count` bytes of device or host memory to the low byte of `value`, now.
#[entry(ascendcl)]
pub fn aclrtMemset(devPtr: Addr, maxCount: usize, value: i32, count: usize) -> Reply {
    if count == 0 {
        return Ok(());
    }
    check_bytes(devPtr, maxCount, count)?;
    let runtime = runtime()?;
    runtime.device()?;
    transfer::perform(runtime, &byte_fill(runtime, transfer::region(runtime, "devPtr", devPtr, count)?, value)?)
}

/// Queues `aclrtMemset`. Host memory is filled at once, out of the stream's order.
#[entry(ascendcl)]
pub fn aclrtMemsetAsync(devPtr: Addr, maxCount: usize, value: i32, count: usize, stream: aclrtStream) -> Reply {
    if count == 0 {
        return Ok(());
    }
    check_bytes(devPtr, maxCount, count)?;
    let runtime = runtime()?;
    let stream = runtime.stream(stream)?;
    let region = queued_region(runtime, devPtr, count)?;
    let op = byte_fill(runtime, region, value)?;
    if matches!(region.place(), Place::Pinned | Place::Pageable) { runtime.perform(&op) } else { stream.submit(op) }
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
    ensure!(to.place() != Place::Pageable, invalid, "{addr} is ordinary host memory; use memset, or aclrtMallocHost");
    let op = Op::Fill { to, pattern: value.to_ne_bytes() };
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
