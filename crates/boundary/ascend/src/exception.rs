//! Passes each failed task on to the API that has the program's exception callbacks.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use sim::stream::Failure;

use crate::abi::*;
use crate::device::Device;
use crate::failure::{code, task_error};

/// A failed task, as the exception callbacks see it.
pub struct Exception {
    pub device: u32,
    pub stream: u32,
    pub task: u32,
    pub thread: u32,
    pub code: aclError,
    pub details: Option<Arc<dyn Any + Send + Sync>>,
}

static LISTENER: OnceLock<fn(Exception)> = OnceLock::new();

/// Sets the one function that is called for every failed task.
pub fn set_listener(listener: fn(Exception)) {
    _ = LISTENER.set(listener);
}

pub(crate) fn has_listener() -> bool {
    LISTENER.get().is_some()
}

/// `stream_number` gives the id by which the program knows the task's stream, unless that was destroyed.
pub(crate) fn raise(device: Device, failure: &Failure, stream_number: impl FnOnce() -> Option<u32>) {
    let Some(listener) = LISTENER.get() else { return };
    listener(Exception {
        device: device.user,
        stream: stream_number().unwrap_or(u32::MAX),
        task: failure.point.task as u32,
        thread: failure.call.thread,
        code: code(&failure.error),
        details: task_error(&failure.error).and_then(|error| error.details.clone()),
    });
}
