//! Making and destroying streams, and finding the one that a handle stands for.

use std::sync::Arc;

use ffi::{Handle, Rejection, Reply};

use super::Runtime;
use crate::abi::*;
use crate::resource::Resource;
use crate::stream::Stream;

#[cold]
fn invalid_stream(handle: Handle) -> Rejection {
    let message = format!("stream {handle:p} was destroyed, or its context was, or it is not a stream");
    Rejection::new(ACL_ERROR_RT_INVALID_HANDLE, message)
}

impl Runtime {
    pub fn create_stream(&'static self, flags: u32) -> Reply<Arc<Stream>> {
        loop {
            let context = self.context()?;
            let tables = &mut *self.tables.lock();
            // Another thread may have closed the context since.
            if tables.bound_context().is_some_and(|bound| Arc::ptr_eq(bound, &context)) {
                let permit = self.resources.take(context.device, Resource::Stream)?;
                return Ok(self.add_stream(tables, context, permit, flags));
            }
        }
    }

    /// Drops the stream's pending work.
    pub fn destroy_stream(&self, stream: &Stream) -> Reply {
        let removed = self.tables.lock().streams.remove(stream.key.handle());
        removed.ok_or_else(|| invalid_stream(stream.key.handle()))?.close();
        Ok(())
    }

    /// A stream of any context, whether or not this thread has one.
    pub fn stream_by_handle(&self, handle: Handle) -> Reply<Arc<Stream>> {
        self.tables.lock().streams.get(handle).cloned().ok_or_else(|| invalid_stream(handle))
    }

    /// A stream of any context, and whether that is this thread's. Null is the default stream.
    #[inline]
    fn find_stream(&'static self, handle: Handle) -> Reply<(Arc<Stream>, bool)> {
        loop {
            let tables = self.tables.lock();
            let Some(context) = tables.bound_context() else {
                let stale = !handle.is_null() && tables.streams.get(handle).is_none();
                drop(tables);
                if stale {
                    return Err(invalid_stream(handle));
                }
                self.context()?;
                continue;
            };
            let default = context.default_stream.get().filter(|_| handle.is_null());
            let stream =
                tables.streams.get(default.map_or(handle, |key| key.handle())).ok_or_else(|| invalid_stream(handle))?;
            return Ok((stream.clone(), stream.context.key == context.key));
        }
    }

    /// A stream to wait for or ask about. It may be another context's.
    #[inline]
    pub fn any_stream(&'static self, handle: Handle) -> Reply<Arc<Stream>> {
        self.find_stream(handle).map(|(stream, _)| stream)
    }

    /// A stream to give work to. It must be of this thread's context.
    #[inline]
    pub fn stream(&'static self, handle: Handle) -> Reply<Arc<Stream>> {
        match self.find_stream(handle)? {
            (stream, true) => Ok(stream),
            (stream, false) => {
                let number = stream.number;
                let device = stream.context.device.user;
                let message = format!(
                    "stream {number} belongs to a context on device {device} that is not this thread's; make that context current"
                );
                Err(Rejection::new(ACL_ERROR_RT_STREAM_CONTEXT, message))
            }
        }
    }
}
