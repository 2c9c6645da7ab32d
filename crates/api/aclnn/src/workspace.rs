//! The memory that the caller lends an operator for its temporaries.

use ascend::failure;
use check::{Finding, FindingKind, Severity};
use ffi::{Addr, Rejection, Reply, current_call, process};
use sim::memory::{Memory, Place, Region};

use crate::errors::invalid;

/// Temporaries start at multiples of this.
const ALIGNMENT: usize = 512;

/// The room for a temporary of `bytes`.
pub fn room(bytes: usize) -> usize {
    bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX)
}

/// A card takes such a call, and its kernels then fault or overwrite other data.
#[cold]
fn mistake(kind: FindingKind, message: String, fix: &str) -> Rejection {
    let finding = Finding::new(kind, Severity::Error, current_call().name, message.clone());
    process::report(&finding.whatever_the_numbers().fixed_by(fix.to_owned()));
    invalid(message)
}

/// The `needed` bytes of what the second phase was given, if any are.
pub fn locate(memory: &Memory, workspace: Addr, size: u64, needed: usize) -> Reply<Option<Region>> {
    if needed == 0 {
        return Ok(None);
    }
    if size < needed as u64 {
        let given = if workspace.is_null() { "is null".to_owned() } else { format!("has {size} bytes") };
        let message = format!("workspace {given}, and the first phase asked for {needed} bytes");
        let fix = "allocate as many bytes as the first phase gave in workspaceSize, and pass both on";
        return Err(mistake(FindingKind::OutOfBounds, message, fix));
    }
    let region = memory.region(workspace, needed);
    let region = region.map_err(|error| invalid(failure::access("workspace", error).message()))?;
    if region.place() == Place::Pageable {
        return Err(invalid(format!(
            "workspace is at {workspace}, in ordinary host memory; allocate it on the device"
        )));
    }
    Ok(Some(region))
}

/// Refuses a workspace in which the operator's own tensor `name` lies.
pub fn expect_apart(workspace: &Region, name: &str, tensor: &Region) -> Reply {
    let starts_before = |a: &Region, b: &Region| a.addr().get() < b.addr().get() + b.size();
    if starts_before(workspace, tensor) && starts_before(tensor, workspace) {
        let message = format!("workspace, {} bytes at {}, overlaps {name}", workspace.size(), workspace.addr());
        return Err(mistake(FindingKind::Race, message, "give the workspace memory of its own"));
    }
    Ok(())
}
