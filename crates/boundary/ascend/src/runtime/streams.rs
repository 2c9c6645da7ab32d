//! Making and destroying streams, and finding the one that a handle stands for.

use std::sync::Arc;

use ffi::{Handle, Handles, Key, Rejection, Reply};
use sim::stream::StreamId;

use super::{Numbering, Runtime};
use crate::abi::*;
use crate::context::Context;
use crate::resource::Resource;
use crate::stream::Stream;

/// What the program wants of a stream.
#[derive(Clone, Copy)]
enum Purpose {
    Work,
    /// To wait for it or to end it, as destructors do even after a reset has taken it.
    CleanUp,
}

#[cold]
fn invalid_stream(streams: &Handles<Arc<Stream>>, handle: Handle, purpose: Purpose) -> Rejection {
    let message = format!("stream {handle:p} was destroyed, or its context was, or it is not a stream");
    let rejection = Rejection::new(ACL_ERROR_RT_INVALID_HANDLE, message);
    match purpose {
        Purpose::Work => streams.blame_even_orphan(handle, "stream", rejection),
        Purpose::CleanUp => streams.blame(handle, "stream", rejection),
    }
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

    /// A stream that is the runtime's own, such as a model's, and its number. The program gets no handle to it.
    pub fn create_inner_stream(&self, context: &Context) -> (StreamId, u32) {
        let (id, number) = (self.sim.streams.create(context.group.clone()), self.next_number(Numbering::Streams));
        self.sim.streams.label(id, context.device.id, number);
        self.tables.lock().inner.insert(id, number);
        (id, number)
    }

    pub fn destroy_inner_stream(&self, id: StreamId) {
        self.tables.lock().inner.remove(&id);
        self.sim.streams.destroy(id);
    }

    /// Drops the stream's pending work.
    pub fn destroy_stream(&self, stream: &Stream) -> Reply {
        let handle = stream.key.handle();
        let removed = self.tables.lock().streams.remove(handle);
        removed.ok_or_else(|| invalid_stream(&self.tables.lock().streams, handle, Purpose::CleanUp))?.close();
        Ok(())
    }

    /// A stream of any context, whether or not this thread has one.
    pub fn stream_by_handle(&self, handle: Handle) -> Reply<Arc<Stream>> {
        let streams = &self.tables.lock().streams;
        streams.get(handle).cloned().ok_or_else(|| invalid_stream(streams, handle, Purpose::CleanUp))
    }

    /// A stream of any context, and whether that is this thread's. Null is the default stream.
    #[inline]
    fn find_stream(&'static self, handle: Handle, purpose: Purpose) -> Reply<(Arc<Stream>, bool)> {
        loop {
            let tables = self.tables.lock();
            let Some(context) = tables.bound_context() else {
                if !handle.is_null() && tables.streams.get(handle).is_none() {
                    return Err(invalid_stream(&tables.streams, handle, purpose));
                }
                drop(tables);
                self.context()?;
                continue;
            };
            let default = context.default_stream.get().filter(|_| handle.is_null());
            let stream = tables
                .streams
                .get(default.map_or(handle, |key| key.handle()))
                .ok_or_else(|| invalid_stream(&tables.streams, handle, purpose))?;
            return Ok((stream.clone(), stream.context.key == context.key));
        }
    }

    /// A stream to wait for or ask about. It may be another context's.
    #[inline]
    pub fn any_stream(&'static self, handle: Handle) -> Reply<Arc<Stream>> {
        self.find_stream(handle, Purpose::CleanUp).map(|(stream, _)| stream)
    }

    /// A stream to give work to. It must be of this thread's context.
    #[inline]
    pub fn stream(&'static self, handle: Handle) -> Reply<Arc<Stream>> {
        self.own_stream(handle, Purpose::Work)
    }

    /// As [`Self::stream`], to destroy or abort it.
    pub fn stream_to_end(&'static self, handle: Handle) -> Reply<Arc<Stream>> {
        self.tables.lock().abandoned.remove(&Key::of(handle));
        self.own_stream(handle, Purpose::CleanUp)
    }

    #[inline]
    fn own_stream(&'static self, handle: Handle, purpose: Purpose) -> Reply<Arc<Stream>> {
        match self.find_stream(handle, purpose)? {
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
