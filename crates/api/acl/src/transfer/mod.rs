//! The rules that all copies share: which ranges are valid, and when a copy is really asynchronous.

mod work;

use aclrtMemcpyKind as Kind;
use ascend::capture::check_unsafe_call;
use sim::memory::{Place, Region};
use sim::stream::Op;
pub use work::{Rows, Scratch, Staged};

use crate::prelude::*;
use crate::rt::peer;

/// The range of parameter `name`. A bad one is a finding too.
#[inline]
pub fn region(runtime: &Runtime, name: &str, addr: Addr, len: usize) -> Reply<Region> {
    runtime.sim.memory.region(addr, len).map_err(|error| failure::access(name, error))
}

/// A range that tasks on a device can reach.
pub fn device_region(runtime: &Runtime, name: &str, addr: Addr, len: usize) -> Reply<Region> {
    non_null(addr.is_null(), name)?;
    let region = region(runtime, name, addr, len)?;
    ensure!(!is_host(region.place()), bad_value, "{name} is {}, not device memory", region.place());
    Ok(region)
}

#[inline]
fn is_host(place: Place) -> bool {
    matches!(place, Place::Pinned | Place::Pageable)
}

/// The two sides of a copy.
#[derive(Clone, Copy)]
pub struct Ends {
    pub to: Region,
    pub from: Region,
}

impl Ends {
    /// The addresses decide the direction. `kind` only says which of them the caller takes for device memory.
    #[inline]
    pub fn new(runtime: &Runtime, dst: (Addr, usize), src: (Addr, usize), kind: Kind) -> Reply<Self> {
        let (to, from) = (region(runtime, "dst", dst.0, dst.1)?, region(runtime, "src", src.0, src.1)?);
        let both = kind == Kind::ACL_MEMCPY_DEVICE_TO_DEVICE;
        let to_device =
            both || matches!(kind, Kind::ACL_MEMCPY_HOST_TO_DEVICE | Kind::ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE);
        let from_device = both || kind == Kind::ACL_MEMCPY_DEVICE_TO_HOST;
        // Such an address may be another process's, or long gone. With no side of ours, nothing has bounded the length.
        let unbounded = (to.place(), from.place()) == (Place::Pageable, Place::Pageable) && to.size() > 1 << 20;
        for (name, end, claimed) in [("dst", to, to_device), ("src", from, from_device)] {
            if (claimed || unbounded) && end.place() == Place::Pageable {
                end.check_exists().map_err(|error| failure::access(name, error))?;
            }
        }
        if to.place() != from.place() && to.place().is_device() && from.place().is_device() {
            peer::check_copy(runtime, &to, &from)?;
        }
        Ok(Self { to, from })
    }

    #[inline]
    pub fn copy(self) -> Op {
        Op::Copy { to: self.to, from: self.from }
    }

    pub fn crosses_the_bus(self) -> bool {
        is_host(self.to.place()) != is_host(self.from.place())
    }

    #[inline]
    pub fn is_pageable(self) -> bool {
        self.to.place() == Place::Pageable || self.from.place() == Place::Pageable
    }

    /// Checks what an asynchronous copy checks. With pinned memory a wrong kind is corrected, but not otherwise.
    #[inline]
    pub fn check_queueable(self, kind: Kind) -> Reply {
        let natural = match (is_host(self.to.place()), is_host(self.from.place())) {
            (true, true) => {
                let is_honest =
                    matches!(kind, Kind::ACL_MEMCPY_HOST_TO_HOST | Kind::ACL_MEMCPY_DEFAULT) || !self.is_pageable();
                let message = "both sides are host memory, which a stream does not copy; use aclrtMemcpy";
                return Err(if is_honest { not_supported(message) } else { bad_value(message) });
            }
            _ if !self.is_pageable() => return Ok(()),
            (true, _) => Kind::ACL_MEMCPY_DEVICE_TO_HOST,
            _ => Kind::ACL_MEMCPY_HOST_TO_DEVICE,
        };
        let fits = [natural, Kind::ACL_MEMCPY_DEVICE_TO_DEVICE, Kind::ACL_MEMCPY_DEFAULT].contains(&kind);
        ensure!(fits, bad_value, "kind is {kind:?}, and the addresses make this {natural:?}");
        Ok(())
    }
}

/// Does what a synchronous call asks, without waiting for any stream.
#[inline]
pub fn perform(runtime: &'static Runtime, op: &Op) -> Reply {
    check_unsafe_call(runtime, ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT)?;
    runtime.perform(op)
}

/// Queues a copy. One with ordinary host memory waits for the stream instead, and is done on return.
#[inline]
pub fn queue(runtime: &'static Runtime, stream: &Stream, op: Op, pageable: bool) -> Reply {
    if !pageable {
        return stream.submit(op);
    }
    ensure!(
        stream.lane().is_none(),
        bad_value,
        "a copy with ordinary host memory cannot be captured; use aclrtMallocHost"
    );
    check_unsafe_call(runtime, ACL_ERROR_RT_CAPTURE_MODE_BLOCK_ASYNC)?;
    stream.synchronize(None)?;
    runtime.perform(&op)
}

/// One value for each of `count` entries, where `values[k]` covers those from `starts[k]` on.
pub fn spread<T: Copy>(values: In<T>, starts: In<usize>, len: usize, count: usize) -> Reply<Vec<T>> {
    values.read().and(starts.read())?;
    ensure!((1..=count).contains(&len), bad_value, "there are {len} attributes for {count} entries; give 1 to {count}");
    let (values, starts) = (values.to_vec(len)?, starts.to_vec(len)?);
    let is_valid = starts[0] == 0 && starts.is_sorted_by(|a, b| a < b) && starts[len - 1] < count;
    ensure!(is_valid, bad_value, "the indexes must start at 0, rise, and stay below {count}");
    Ok((0..count).map(|entry| values[starts.partition_point(|&start| start <= entry) - 1]).collect())
}
