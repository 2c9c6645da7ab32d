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
fn mistake(kind: FindingKind, refusal: Rejection, fix: &str) -> Rejection {
    let finding = Finding::new(kind, Severity::Error, current_call().name, refusal.message().to_owned());
    refusal.with_finding(finding.whatever_the_numbers().here("passed").fixed_by(fix.to_owned()))
}

const ALLOCATE: &str =
    "allocate as many bytes on the device as the first phase gave in workspaceSize, and pass both on";

/// The answer to a null workspace with a size. It is a mistake if any bytes are `needed`.
pub fn refuse_null(needed: usize) -> Rejection {
    let refusal = Rejection::null("workspace");
    if needed == 0 { refusal } else { mistake(FindingKind::OutOfBounds, refusal, ALLOCATE) }
}

/// The `needed` bytes of what the second phase was given, if any are.
pub fn locate(memory: &Memory, workspace: Addr, size: u64, needed: usize) -> Reply<Option<Region>> {
    if needed == 0 {
        return Ok(None);
    }
    if size < needed as u64 {
        let given = if workspace.is_null() { "is null".to_owned() } else { format!("has {size} bytes") };
        let message = format!("workspace {given}, and the first phase asked for {needed} bytes");
        return Err(mistake(FindingKind::OutOfBounds, invalid(message), ALLOCATE));
    }
    let region = memory.region(workspace, needed);
    let region = region.map_err(|error| invalid(failure::access("workspace", error).message()))?;
    if region.place() == Place::Pageable {
        let message = format!("workspace is at {workspace}, in ordinary host memory; allocate it on the device");
        return Err(mistake(FindingKind::OutOfBounds, invalid(message), ALLOCATE));
    }
    Ok(Some(region))
}

/// Refuses a workspace in which the operator's own tensor `name` lies.
pub fn expect_apart(workspace: &Region, name: &str, tensor: &Region) -> Reply {
    let starts_before = |a: &Region, b: &Region| a.addr().get() < b.addr().get() + b.size();
    if starts_before(workspace, tensor) && starts_before(tensor, workspace) {
        let message = format!("workspace, {} bytes at {}, overlaps {name}", workspace.size(), workspace.addr());
        return Err(mistake(FindingKind::Race, invalid(message), "give the workspace memory of its own"));
    }
    Ok(())
}

/// As [`expect_apart`], for work that can do without its workspace. That goes on, since a card's often gets away with it.
pub fn is_apart(workspace: &Region, name: &str, tensor: &Region) -> bool {
    let Err(refusal) = expect_apart(workspace, name, tensor) else { return true };
    process::report_rejected(&refusal);
    false
}
