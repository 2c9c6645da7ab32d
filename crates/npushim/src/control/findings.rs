//! Counts findings.

use ascend::abi::ACL_ERROR_INVALID_PARAM;
use check::FindingKind;
use ffi::pointer::{Out, Text};
use ffi::{Rejection, Reply, entry, process};

use crate::Api;

/// Counts this process's findings so far, repeats included. `kind` is a name such as "tiling", or NULL for all.
/// Those that it counts are the program's to judge: they no longer make its exit status 66.
#[entry]
pub fn npushim_finding_count(kind: Text, count: Out<u64>) -> Reply {
    let count = count.required()?;
    let kinds = if kind.is_null() { FindingKind::ALL.to_vec() } else { vec![kind_named(&kind.lossy()?)?] };
    let reporter = process::reporter()?;
    count.set(kinds.into_iter().map(|kind| reporter.hand_over(kind)).sum());
    Ok(())
}

fn kind_named(name: &str) -> Reply<FindingKind> {
    name.parse().map_err(|error: String| Rejection::new(ACL_ERROR_INVALID_PARAM, error))
}
