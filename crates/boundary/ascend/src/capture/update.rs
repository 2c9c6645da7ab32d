//! Replacing some tasks of a captured graph.

use std::mem::discriminant;
use std::sync::Arc;

use ffi::{Key, Rejection, Reply};
use parking_lot::Mutex;
use sim::memory::Memory;
use sim::stream::{Access, ExecutionError, Op, Work};

use crate::abi::*;
use crate::stream::{Stream, TaskRecorder};

/// Tasks of a graph that can be replaced together.
pub struct TaskGroup {
    pub model: Key,
    pub(super) tasks: Vec<Arc<Mutex<Op>>>,
}

/// The new tasks of a group. Once complete, it is itself a task, so it takes effect in stream order.
struct TaskUpdate {
    group: Arc<TaskGroup>,
    tasks: Mutex<Vec<Op>>,
}

pub(super) fn check_replaceable(op: &Op) -> Reply {
    if matches!(op, Op::Copy { .. } | Op::Fill { .. } | Op::Work(_)) {
        return Ok(());
    }
    let message = "a task group holds only launches, copies and fills; make this call outside it";
    Err(Rejection::new(ACL_ERROR_STREAM_TASK_GROUP_INTR, message))
}

impl TaskRecorder for TaskUpdate {
    fn is_capture(&self) -> bool {
        false
    }

    fn add(&self, op: Op) -> Reply {
        check_replaceable(&op)?;
        let mut tasks = self.tasks.lock();
        let refuse = |message| Err(Rejection::new(ACL_ERROR_RT_INTERNAL_ERROR, message));
        match self.group.tasks.get(tasks.len()) {
            None => refuse(format!("the group holds only {} tasks", tasks.len())),
            Some(old) if discriminant(&*old.lock()) != discriminant(&op) => {
                refuse(format!("task {} of the group is of another kind", tasks.len()))
            }
            Some(_) => {
                tasks.push(op);
                Ok(())
            }
        }
    }
}

impl Work for TaskUpdate {
    fn run(&self, _: &Memory) -> Result<(), ExecutionError> {
        for (cell, op) in self.group.tasks.iter().zip(self.tasks.lock().drain(..)) {
            *cell.lock() = op;
        }
        Ok(())
    }

    fn accesses(&self) -> Vec<Access> {
        Vec::new()
    }
}

impl Stream {
    pub fn begin_update(&self, group: Arc<TaskGroup>) -> Reply {
        self.check_not_capturing()?;
        if self.recorder().is_some() {
            return Err(Rejection::new(ACL_ERROR_STREAM_TASK_GROUP_STATUS, "the stream's update is already open"));
        }
        self.set_recorder(Some(Arc::new(TaskUpdate { group, tasks: Mutex::default() })));
        Ok(())
    }

    pub fn end_update(&self) -> Reply {
        let Some(update) = self.recorder_as::<TaskUpdate>() else {
            return Err(Rejection::new(ACL_ERROR_STREAM_TASK_GROUP_STATUS, "the stream has no open update"));
        };
        self.set_recorder(None);
        let given = update.tasks.lock().len();
        let wanted = update.group.tasks.len();
        if given < wanted {
            let message = format!("the update has {given} tasks and the group {wanted}, so nothing was replaced");
            return Err(Rejection::new(ACL_ERROR_RT_INTERNAL_ERROR, message));
        }
        self.submit(Op::Work(update))
    }
}
