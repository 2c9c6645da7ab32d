//! Streams.

use ffi::pointer::Out;
use ffi::{Reply, entry};

use super::base::tcim_object;
use crate::Api;
use crate::objects;
use crate::stream::TcimStream;

/// A queue of runs, which modules can share. When its last user goes, it waits for them.
pub type tcim_stream = tcim_object;

#[entry]
pub fn tcim_stream_create(stream: Out<tcim_stream>) -> Reply {
    objects::create(stream, || Ok(TcimStream::default()))
}

/// Waits for the queued runs, and reports the first that failed.
#[entry]
pub fn tcim_stream_sync(stream: tcim_stream) -> Reply {
    objects::get::<TcimStream>(stream)?.synchronize()
}
