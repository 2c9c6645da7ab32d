//! The calls of `libms_tools_ext.so` by which PyTorch's caching allocator declares its tensors. No header has them.

use super::mstx::is_domain;
use crate::libraries::mstx::Api;
use crate::prelude::*;

/// The allocator's domain. The workspaces of `torch_npu`'s queue have another.
const CACHING: &str = "ptaCaching";

#[repr(C)]
struct VirtualRange {
    device: u32,
    start: Addr,
    size: u64,
}

/// `torch_npu` sets only the count and the list.
#[repr(C)]
struct NewRegions {
    heap: *mut c_void,
    kind: u32,
    count: usize,
    ranges: *const VirtualRange,
}

#[repr(C)]
struct RegionName {
    /// 0 for an address.
    kind: u32,
    start: Addr,
}

#[repr(C)]
struct OldRegions {
    count: usize,
    names: *const RegionName,
}

fn is_from_allocator(domain: *mut c_void, batch: *const c_void) -> bool {
    check::torch::is_caller(ffi::current_call().site) && !batch.is_null() && is_domain(domain, CACHING)
}

/// Declares tensors. Those of any caller but `torch_npu` are ignored.
#[entry(ms_tools_ext, pure)]
pub fn mstxMemRegionsRegister(domain: *mut c_void, desc: *const c_void) {
    let Some((checker, sim)) = ffi::process::checker().filter(|_| is_from_allocator(domain, desc)) else { return };
    let batch = desc.cast::<NewRegions>();
    // SAFETY: `torch_npu` passes this structure, with that many ranges.
    for range in unsafe { std::slice::from_raw_parts((*batch).ranges, (*batch).count) } {
        if let Ok(region) = sim.memory.region(range.start, range.size as usize) {
            checker.tensor_allocated(region, ascend::capture::is_any_open(), sim.memory);
        }
    }
}

/// Declares that tensors are freed.
#[entry(ms_tools_ext, pure)]
pub fn mstxMemRegionsUnregister(domain: *mut c_void, desc: *const c_void) {
    let Some((checker, _)) = ffi::process::checker().filter(|_| is_from_allocator(domain, desc)) else { return };
    let batch = desc.cast::<OldRegions>();
    // SAFETY: `torch_npu` passes this structure, with that many names.
    let names = unsafe { std::slice::from_raw_parts((*batch).names, (*batch).count) };
    names.iter().filter(|name| name.kind == 0).for_each(|name| checker.tensor_freed(name.start));
}
