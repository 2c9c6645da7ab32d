//! The rules that all copies share: which ranges are valid, and when a copy is really asynchronous.

mod bytes;
mod ranges;
mod work;

use ascend::capture::check_synchronous_call;
pub use bytes::{read_bytes, write_bytes};
use ffi::pointer::AnyBits;
pub use ranges::{CopyRanges, device_region, region};
use sim::stream::Op;
pub use work::{RowCopy, Scratch, StagedUpload};

use crate::prelude::*;

/// Does what a synchronous call asks, without waiting for any stream.
#[inline]
pub fn perform(runtime: &'static Runtime, op: &Op) -> Reply {
    check_synchronous_call(runtime, ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT)?;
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
    check_synchronous_call(runtime, ACL_ERROR_RT_CAPTURE_MODE_BLOCK_ASYNC)?;
    stream.synchronize(None)?;
    runtime.perform(&op)
}

/// One value for each of `count` entries, where `values[k]` covers those from `starts[k]` on. The caller declared
/// both arrays with the count `len`.
pub fn expand_runs<T: AnyBits>(values: InArray<T>, starts: InArray<usize>, len: usize, count: usize) -> Reply<Vec<T>> {
    ensure!((1..=count).contains(&len), bad_value, "there are {len} attributes for {count} entries; give 1 to {count}");
    let values = values.to_vec()?;
    let starts = starts.to_vec()?;
    let is_valid = starts[0] == 0 && starts.is_sorted_by(|a, b| a < b) && starts[len - 1] < count;
    ensure!(is_valid, bad_value, "the indexes must start at 0, rise, and stay below {count}");
    Ok((0..count).map(|entry| values[starts.partition_point(|&start| start <= entry) - 1]).collect())
}
