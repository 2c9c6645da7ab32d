//! The program's own ranges in the timeline.

use std::cell::Cell;

use ascend::abi::ACL_ERROR_INVALID_PARAM;
use check::trace::Tracer;
use ffi::pointer::Text;
use ffi::{Rejection, Reply, current_call, entry, process};

use crate::Api;

thread_local!(static DEPTH: Cell<u64> = const { Cell::new(0) });

fn tracer() -> Reply<Option<&'static Tracer>> {
    process::settings().map(|settings| settings.tracer).map_err(Clone::clone)
}

/// Opens a range on this thread's track of the timeline. Ranges nest.
#[entry]
pub fn npushim_range_push(name: Text) -> Reply {
    let name = name.lossy()?;
    if let Some(tracer) = tracer()? {
        tracer.range(Some(&name), tracer.source_line(&current_call()));
    }
    DEPTH.set(DEPTH.get() + 1);
    Ok(())
}

/// Closes this thread's innermost range.
#[entry]
pub fn npushim_range_pop() -> Reply {
    let none_is_open = || Rejection::new(ACL_ERROR_INVALID_PARAM, "this thread has no open range");
    DEPTH.set(DEPTH.get().checked_sub(1).ok_or_else(none_is_open)?);
    if let Some(tracer) = tracer()? {
        tracer.range(None, None);
    }
    Ok(())
}
