//! Which ranges a copy may use, and between which kinds of memory.

use aclrtMemcpyKind as CopyKind;
use ascend::runtime_settings;
use sim::memory::{Place, Region};
use sim::stream::Op;

use crate::prelude::*;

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
pub struct CopyRanges {
    pub to: Region,
    pub from: Region,
}

impl CopyRanges {
    /// `dst` and `src` are an address and a length that the program passed for a copy.
    ///
    /// The addresses decide the direction. `kind` only says which of them the caller takes for device memory.
    #[inline]
    pub fn new(runtime: &Runtime, dst: (Addr, usize), src: (Addr, usize), kind: CopyKind) -> Reply<Self> {
        // SAFETY: the program passed these ranges for a copy, and must keep them until the copy is done.
        let [to, from] = unsafe { runtime.sim.memory.program_regions([dst, src]) };
        let to = to.map_err(|error| failure::access("dst", error))?;
        let from = from.map_err(|error| failure::access("src", error))?;
        let both = kind == CopyKind::ACL_MEMCPY_DEVICE_TO_DEVICE;
        let to_device =
            both || matches!(kind, CopyKind::ACL_MEMCPY_HOST_TO_DEVICE | CopyKind::ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE);
        let from_device = both || kind == CopyKind::ACL_MEMCPY_DEVICE_TO_HOST;
        // An unknown address that the caller takes for device memory may be another process's, or long freed. And when
        // both are unknown, no allocation has bounded the length. In both cases, check that the pages exist.
        let unbounded = (to.place(), from.place()) == (Place::Pageable, Place::Pageable) && to.size() > 1 << 20;
        for (name, end, claimed) in [("dst", to, to_device), ("src", from, from_device)] {
            if (claimed || unbounded) && end.place() == Place::Pageable {
                end.check_exists().map_err(|error| failure::access(name, error))?;
            }
        }
        if to.place() != from.place() && to.place().is_device() && from.place().is_device() {
            check_peer_access(runtime, &to, &from)?;
        }
        Ok(Self { to, from })
    }

    #[inline]
    pub fn copy(self) -> Op {
        Op::Copy { to: self.to, from: self.from }
    }

    pub fn is_between_host_and_device(self) -> bool {
        is_host(self.to.place()) != is_host(self.from.place())
    }

    #[inline]
    pub fn is_pageable(self) -> bool {
        self.to.place() == Place::Pageable || self.from.place() == Place::Pageable
    }

    /// Checks what an asynchronous copy checks. With pinned memory a wrong kind is corrected, but not otherwise.
    #[inline]
    pub fn check_queueable(self, kind: CopyKind) -> Reply {
        let natural = match (is_host(self.to.place()), is_host(self.from.place())) {
            (true, true) => return self.check_queueable_on_host(kind),
            _ if !self.is_pageable() => return Ok(()),
            (true, _) => CopyKind::ACL_MEMCPY_DEVICE_TO_HOST,
            _ => CopyKind::ACL_MEMCPY_HOST_TO_DEVICE,
        };
        let fits = [natural, CopyKind::ACL_MEMCPY_DEVICE_TO_DEVICE, CopyKind::ACL_MEMCPY_DEFAULT].contains(&kind);
        ensure!(fits, bad_value, "kind is {kind:?}, and the addresses make this {natural:?}");
        Ok(())
    }

    /// The vendor's runtime lets memory that it does not know stand for the device's side.
    #[cold]
    fn check_queueable_on_host(self, kind: CopyKind) -> Reply {
        let message = "both sides are host memory, which a stream does not copy; use aclrtMemcpy";
        match kind {
            CopyKind::ACL_MEMCPY_HOST_TO_DEVICE if self.to.place() == Place::Pageable => Ok(()),
            CopyKind::ACL_MEMCPY_DEVICE_TO_HOST if self.from.place() == Place::Pageable => Ok(()),
            CopyKind::ACL_MEMCPY_HOST_TO_HOST | CopyKind::ACL_MEMCPY_DEFAULT => Err(not_supported(message)),
            _ if self.is_pageable() => Err(bad_value(message)),
            _ => Err(not_supported(message)),
        }
    }
}

/// Checks a copy between two devices.
#[cold]
fn check_peer_access(runtime: &Runtime, to: &Region, from: &Region) -> Reply {
    let Place::Device(first) = to.place() else { return Ok(()) };
    let Place::Device(second) = from.place() else { return Ok(()) };
    let reaches = |device, peer| runtime_settings().device(device).peers.contains(&peer);
    let is_enabled = reaches(first, second) || reaches(second, first);
    let grants = |region: &Region, other: &Region| {
        runtime
            .sim
            .memory
            .mapped(region.addr())
            .is_some_and(|mapped| mapped.physical.imported || mapped.grants.contains(&other.place()))
    };
    ensure!(
        is_enabled || grants(to, from) || grants(from, to),
        Rejection::with_code(ACL_ERROR_RT_DRV_INTERNAL_ERROR),
        "a copy between two devices needs aclrtDeviceEnablePeerAccess first"
    );
    Ok(())
}
