//! Holding a stream back, so that a test can see work that is still pending.

use crate::prelude::*;

fn hold(stream: aclrtStream, held: bool) -> Reply {
    let runtime = runtime()?;
    runtime.sim.streams.hold(runtime.any_stream(stream)?.id, held);
    Ok(())
}

/// Starts none of the stream's tasks until `npushim_stream_release`, as if the device were busy.
#[entry]
pub fn npushim_stream_hold(stream: aclrtStream) -> Reply {
    hold(stream, true)
}

/// Lets a held stream go on.
#[entry]
pub fn npushim_stream_release(stream: aclrtStream) -> Reply {
    hold(stream, false)
}
