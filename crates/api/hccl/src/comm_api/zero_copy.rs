//! Registering memory so that hardware skips its staging copy. Simulated collectives never make one, so these calls
//! only record the ranges, and check them.

use std::ops::Range;

use ffi::{Handle as aclrtDrvMemHandle, Key};

use crate::communicator::Communicator;
use crate::prelude::*;

/// Symmetric windows, each with its communicator.
static WINDOWS: Objects<(Key, Range<usize>)> =
    Objects::new("winHandle", HcclResult::HCCL_E_PARA.0).destroyed_by("HcclCommSymWinDeregister").called("window");

fn range(name: &str, start: Addr, size: usize) -> Reply<Range<usize>> {
    non_null([(name, start.is_null())])?;
    let end = start.get().checked_add(size).filter(|_| size > 0);
    end.map(|end| start.get()..end).ok_or_else(|| invalid(format!("size is {size}, which makes no range at {name}")))
}

fn device_range(name: &str, start: Addr, size: usize) -> Reply<Range<usize>> {
    let range = range(name, start, size)?;
    let region = runtime()?.sim.memory.region(start, size).map_err(|error| invalid(format!("{name}: {error}")))?;
    ensure!(region.place().is_device(), invalid, "{name} is {}, not device memory", region.place());
    Ok(range)
}

fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

fn add(ranges: &mut Vec<Range<usize>>, new: Range<usize>) -> Reply {
    let is_apart = ranges.iter().all(|old| old.end <= new.start || new.end <= old.start);
    ensure!(is_apart, invalid, "the range overlaps one that the communicator already has");
    ranges.push(new);
    Ok(())
}

fn position(ranges: &[Range<usize>], name: &str, start: Addr) -> Reply<usize> {
    non_null([(name, start.is_null())])?;
    let found = ranges.iter().position(|range| range.start == start.get());
    found.ok_or_else(|| invalid(format!("{name} is {start}, at which none of the communicator's ranges starts")))
}

/// Tells the communicator of a range from `aclrtReserveMemAddress`.
#[entry(hcomm)]
pub fn HcclCommSetMemoryRange(comm: HcclComm, baseVirPtr: Addr, size: usize, alignment: usize, flags: u64) -> Reply {
    _ = (alignment, flags);
    add(&mut Communicator::get(comm)?.resources.lock().zero_copy_ranges, range("baseVirPtr", baseVirPtr, size)?)
}

/// Undoes `HcclCommSetMemoryRange`, once nothing in the range is active.
#[entry(hcomm)]
pub fn HcclCommUnsetMemoryRange(comm: HcclComm, baseVirPtr: Addr) -> Reply {
    let communicator = Communicator::get(comm)?;
    let resources = &mut *communicator.resources.lock();
    let index = position(&resources.zero_copy_ranges, "baseVirPtr", baseVirPtr)?;
    let is_idle = !resources.zero_copy_active.iter().any(|active| covers(&resources.zero_copy_ranges[index], active));
    ensure!(is_idle, invalid, "part of the range is active; call HcclCommDeactivateCommMemory first");
    resources.zero_copy_ranges.swap_remove(index);
    Ok(())
}

/// Tells the communicator of mapped memory inside a range from `HcclCommSetMemoryRange`.
#[entry(hcomm)]
pub fn HcclCommActivateCommMemory(
    comm: HcclComm,
    virPtr: Addr,
    size: usize,
    offset: usize,
    handle: aclrtDrvMemHandle,
    flags: u64,
) -> Reply {
    _ = (offset, flags);
    let communicator = Communicator::get(comm)?;
    non_null([("handle", handle.is_null())])?;
    let active = device_range("virPtr", virPtr, size)?;
    let resources = &mut *communicator.resources.lock();
    let is_inside = resources.zero_copy_ranges.iter().any(|range| covers(range, &active));
    ensure!(is_inside, invalid, "the memory is in no range of the communicator; call HcclCommSetMemoryRange first");
    add(&mut resources.zero_copy_active, active)
}

/// Undoes `HcclCommActivateCommMemory`.
#[entry(hcomm)]
pub fn HcclCommDeactivateCommMemory(comm: HcclComm, virPtr: Addr) -> Reply {
    let communicator = Communicator::get(comm)?;
    let active = &mut communicator.resources.lock().zero_copy_active;
    let index = position(active, "virPtr", virPtr)?;
    active.swap_remove(index);
    Ok(())
}

/// Registers device memory as a symmetric window. The Atlas A2 has none.
#[entry(hcomm)]
pub fn HcclCommSymWinRegister(
    comm: HcclComm,
    addr: Addr,
    size: u64,
    winHandle: Out<HcclCommSymWindow>,
    flag: u32,
) -> Reply {
    _ = flag;
    let out = winHandle.required()?;
    let communicator = Communicator::get(comm)?;
    let rules = communicator.rules;
    ensure!(rules.has_symmetric_windows, not_supported, "{} has no symmetric memory", rules.product.title);
    let window = device_range("addr", addr, size as usize)?;
    out.set(WINDOWS.insert((Key::of(comm), window)));
    Ok(())
}

/// Undoes `HcclCommSymWinRegister`.
#[entry(hcomm)]
pub fn HcclCommSymWinDeregister(winHandle: HcclCommSymWindow) -> Reply {
    non_null([("winHandle", winHandle.is_null())])?;
    WINDOWS.remove(winHandle).map(drop)
}

/// The symmetric window that holds the `size` bytes at `ptr`, and their offset in it.
#[entry(hcomm)]
pub fn HcclCommSymWinGet(
    comm: HcclComm,
    ptr: Addr,
    size: usize,
    winHandle: Out<HcclCommSymWindow>,
    offset: Out<usize>,
) -> Reply {
    let handle_out = winHandle.required()?;
    let offset_out = offset.required()?;
    Communicator::get(comm)?;
    let wanted = range("ptr", ptr, size)?;
    let windows = WINDOWS.lock();
    let found = windows.iter().find(|(_, (owner, window))| owner.handle() == comm && covers(window, &wanted));
    let missing = || refuse(HcclResult::HCCL_E_NOT_FOUND, "the range is in no symmetric window").quiet();
    let (handle, (_, window)) = found.ok_or_else(missing)?;
    handle_out.set(handle);
    offset_out.set(wanted.start - window.start);
    Ok(())
}
