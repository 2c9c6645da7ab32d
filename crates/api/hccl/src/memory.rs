//! The program's buffers, and the device memory that communicators take for themselves.

use std::collections::BTreeMap;
use std::sync::Weak;

use ascend::Device;
use check::{FindingKind, Severity};
use ffi::{current_call, process};
use sim::DeviceId;
use sim::memory::{Extent, Memory, MemoryError, Page, Place, Region};

use crate::config::CommConfig;
use crate::failure;
use crate::prelude::*;

/// The `len` bytes of parameter `name`. HCCL does not check them, so a bad range is a finding, and then the reason
/// for a task's failure.
#[inline]
pub fn buffer(memory: &Memory, name: &str, addr: Addr, len: usize) -> Result<Region, String> {
    let region = memory.region(addr, len).map_err(|error| {
        process::report_access(&error, current_call());
        format!("{name}: {error}")
    })?;
    if matches!(region.place(), Place::Pinned | Place::Pageable) {
        let message = format!("{name} is {}, and lies in no allocation on a device", region.place());
        failure::report(FindingKind::OutOfBounds, Severity::Error, message.clone());
        return Err(message);
    }
    Ok(region)
}

/// Device addresses that are ours until this is dropped.
pub struct OwnedRegion {
    memory: &'static Memory,
    pub region: Region,
}

impl OwnedRegion {
    fn at(memory: &'static Memory, addr: Result<Addr, MemoryError>, len: usize) -> Reply<Self> {
        let no_memory = |cause: String| refuse(HcclResult::HCCL_E_OOM, format!("no room for HCCL's buffer: {cause}"));
        let addr = addr.map_err(|error| no_memory(format!("{error}{}", ffi::process::holders(&error))))?;
        memory.mark_internal(addr);
        Ok(Self { memory, region: memory.region(addr, len).map_err(|error| no_memory(error.to_string()))? })
    }

    pub fn allocate(device: Device, len: usize, page: Page) -> Reply<Self> {
        let memory = runtime()?.sim.memory;
        let owned = Self::at(memory, memory.allocate_alone(device.id, len, page), len)?;
        // As the vendor does: kernels keep their flags there.
        memory.zero(&owned.region).map_err(|error| refuse(HcclResult::HCCL_E_OOM, error.to_string()))?;
        Ok(owned)
    }

    pub fn import(device: Device, extent: Extent) -> Reply<Self> {
        let memory = runtime()?.sim.memory;
        let len = extent.size();
        Self::at(memory, memory.import(extent, device.id), len)
    }
}

impl Drop for OwnedRegion {
    fn drop(&mut self) {
        _ = self.memory.free(self.region.addr(), |_| true);
    }
}

/// The size of the window that follows the two for data, in which kernels keep flags.
pub const FLAG_WINDOW: usize = 1 << 20;
/// It has a huge page to itself, and production kernels write to the rest of that when a peer is late.
const FLAG_PAGE: usize = 2 << 20;

/// The size of the input window, and of the output window, in a staging buffer.
pub fn window_size(staging: &Region) -> usize {
    (staging.size() - FLAG_PAGE) / 2
}

/// The hardware's staging buffer: windows for input, output and flags. Only MC2 kernels touch it here.
pub fn staging(device: Device, config: &CommConfig) -> Reply<Arc<OwnedRegion>> {
    type Named = BTreeMap<(DeviceId, Vec<u8>), Weak<OwnedRegion>>;
    static NAMED: Mutex<Named> = Mutex::new(BTreeMap::new());
    let len = ((2 * config.variables.buffer_megabytes as usize) << 20) + FLAG_PAGE;
    let Some(name) = &config.buffer_name else { return OwnedRegion::allocate(device, len, Page::Huge).map(Arc::new) };

    let mut named = NAMED.lock();
    named.retain(|_, buffer| buffer.strong_count() > 0);
    let entry = named.entry((device.id, name.clone())).or_default();
    let buffer = entry.upgrade().map_or_else(|| OwnedRegion::allocate(device, len, Page::Huge).map(Arc::new), Ok)?;
    *entry = Arc::downgrade(&buffer);
    Ok(buffer)
}
