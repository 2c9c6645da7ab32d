//! The tasks that a persistent stream keeps for a hand-built model.

use std::cmp::Ordering;
use std::sync::Arc;

use ffi::{Key, Rejection, Reply, current_call};
use parking_lot::Mutex;
use sim::Call;
use sim::memory::Region;
use sim::stream::Op;

use crate::abi::*;
use crate::stream::{Stream, TaskRecorder};

/// A test of two signed numbers in device memory, each as wide as its region.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub left: Region,
    pub right: Region,
    pub holds: fn(Ordering) -> bool,
}

/// A task that steers a model's streams. Streams and labels are named by their handles.
#[derive(Clone)]
pub enum Control {
    Label(Key),
    /// Starts another stream from its beginning, and goes on beside it.
    Activate(Key),
    /// If the comparison holds, starts another stream in place of going on.
    Switch(Comparison, Key),
    /// Goes on at the label that a 32-bit index picks.
    Jump(Region, Vec<Key>),
    End,
}

#[derive(Clone)]
pub(super) enum Kept {
    Task(Op),
    Control(Control),
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub model: Key,
    /// The stream starts when the model does.
    pub is_head: bool,
    /// The model's building has ended.
    pub is_closed: bool,
}

pub struct KeptTasks {
    pub stream: Key,
    pub number: u32,
    pub binding: Mutex<Option<Binding>>,
    pub(super) tasks: Mutex<Vec<(Kept, Call)>>,
}

impl KeptTasks {
    fn keep(&self, task: Kept) -> Reply {
        if self.binding.lock().is_some_and(|binding| binding.is_closed) {
            let message = format!("stream {} takes no task after aclmdlRIBuildEnd of its model", self.number);
            return Err(Rejection::new(ACL_ERROR_RT_STREAM_MODEL, message));
        }
        self.tasks.lock().push((task, current_call()));
        Ok(())
    }

    pub fn add_control(&self, control: Control) -> Reply {
        self.keep(Kept::Control(control))
    }

    pub fn model(&self) -> Option<Key> {
        self.binding.lock().map(|binding| binding.model)
    }

    /// The call that queued each task.
    pub fn calls(&self) -> Vec<Call> {
        self.tasks.lock().iter().map(|&(_, call)| call).collect()
    }

    pub fn clear(&self) {
        let _tasks = std::mem::take(&mut *self.tasks.lock());
    }
}

impl TaskRecorder for KeptTasks {
    fn add(&self, op: Op) -> Reply {
        self.keep(Kept::Task(op))
    }

    fn is_capture(&self) -> bool {
        false
    }
}

impl Stream {
    /// Makes a new stream persistent: it keeps its tasks, and runs none.
    pub fn keep_tasks(&self) {
        let kept =
            KeptTasks { stream: self.key, number: self.number, binding: Mutex::new(None), tasks: Mutex::default() };
        self.set_recorder(Some(Arc::new(kept)));
    }

    /// `None` unless the stream is persistent.
    pub fn kept_tasks(&self) -> Option<Arc<KeptTasks>> {
        self.recorder_as()
    }
}
