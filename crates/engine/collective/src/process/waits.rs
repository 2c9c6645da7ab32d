//! The records that the search for deadlocks passes between processes, and this process's table of long waits.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sim::DeviceId;

use super::id::ProcessId;
use crate::error::GroupError;
use crate::operation::Sequence;

/// A call that some rank has yet to make or to run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MissingCall {
    pub process: ProcessId,
    pub device: DeviceId,
    pub group: u64,
    pub rank: u32,
    pub sequence: Sequence,
}

/// A thread that has waited for peers for more than a tick.
#[derive(Clone, Serialize, Deserialize)]
pub struct Wait {
    /// Unique in its process.
    pub id: u64,
    /// How often the waiter has woken, and found that it still needs others.
    pub ticks: u64,
    pub rank: u32,
    pub group: String,
    pub call: String,
    pub needs: Vec<MissingCall>,
    /// Any one of them may end the wait.
    pub needs_any: bool,
}

/// Why a call is missing: its rank can do nothing until one of `waits` ends.
#[derive(Serialize, Deserialize)]
pub struct Stall {
    pub waits: Vec<Wait>,
    /// Every thread that made calls for the rank has ended.
    pub is_abandoned: bool,
    /// Changes when a thread that seems to be asleep runs.
    pub activity: u64,
}

/// A process's waits, by thread.
#[derive(Default)]
pub struct WaitTable(Mutex<BTreeMap<u32, WaitEntry>>);

struct WaitEntry {
    wait: Wait,
    /// What the waiter must fail with.
    error: Option<GroupError>,
}

impl WaitTable {
    /// Adds the thread's wait, or brings it up to date.
    pub fn record(&self, thread: u32, wait: &Wait) {
        let mut entries = self.0.lock();
        let error = entries.remove(&thread).and_then(|entry| entry.error);
        entries.insert(thread, WaitEntry { wait: wait.clone(), error });
    }

    pub fn remove(&self, thread: u32) {
        self.0.lock().remove(&thread);
    }

    pub fn by_thread(&self) -> BTreeMap<u32, Wait> {
        self.0.lock().iter().map(|(&thread, entry)| (thread, entry.wait.clone())).collect()
    }

    /// Makes the wait `id` fail when it next wakes. The first error stays.
    pub fn fail(&self, id: u64, error: GroupError) {
        if let Some(entry) = self.0.lock().values_mut().find(|entry| entry.wait.id == id) {
            entry.error.get_or_insert(error);
        }
    }

    pub fn error(&self, thread: u32) -> Option<GroupError> {
        self.0.lock().get(&thread)?.error.clone()
    }
}
