//! The blocks of a program's own pool. Where nothing is checked, these calls do nothing.

use ascend::abi::ACL_ERROR_INVALID_PARAM;
use ascend::failure;
use check::Finding;
use ffi::{ConstAddr, Rejection, Reply, entry, process};
use sim::memory::Place;

use crate::Api;

fn refuse(finding: Finding) -> Rejection {
    Rejection::new(ACL_ERROR_INVALID_PARAM, finding.message.clone()).quiet().with_finding(finding)
}

/// Declares that the program's own pool hands out these bytes of device or pinned memory. From then on, an access to
/// the allocation around them must stay inside one declared block, and a block that is never freed is a leak.
#[entry]
pub fn npushim_pool_alloc(block: ConstAddr, size: usize) -> Reply {
    let Some((checker, sim)) = process::checker().filter(|_| size > 0) else { return Ok(()) };
    let region = sim.memory.region(block, size).map_err(|error| failure::access("block", error))?;
    if region.place() == Place::Pageable {
        let message = format!("block is {block}, in ordinary host memory, whose accesses npushim does not follow");
        return Err(Rejection::new(ACL_ERROR_INVALID_PARAM, message));
    }
    checker.declare_pool_block(region, sim.memory).map_err(|finding| refuse(*finding))
}

fn free(block: ConstAddr, is_ordered: bool) -> Reply {
    let Some((checker, _)) = process::checker().filter(|_| !block.is_null()) else { return Ok(()) };
    checker.free_pool_block(block, is_ordered).map_err(|finding| refuse(*finding))
}

/// Declares that a block goes back to its pool. No pending task may use it. NULL is allowed.
#[entry]
pub fn npushim_pool_free(block: ConstAddr) -> Reply {
    free(block, false)
}

/// As `npushim_pool_free`, for a pool that reuses blocks in a stream's order: tasks that are queued may still use it.
#[entry]
pub fn npushim_pool_free_ordered(block: ConstAddr) -> Reply {
    free(block, true)
}
