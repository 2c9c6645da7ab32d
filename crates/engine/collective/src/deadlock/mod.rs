//! Finds ranks that wait for each other, across groups and processes.
//!
//! A wait needs calls from some ranks. Each such rank's process says whether the rank could still make the call,
//! or which of its own waits must end first. Waits that lead only to each other, and are seen so twice with every
//! waiter awake in between, are a deadlock.

mod stall;
mod survey;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sim::DeviceId;
use sim::host::threads;
use survey::Knot;

use crate::operation::Lane;
use crate::wait::TICK;
use crate::{Error, Group, Process, ProcessId};

/// A call that some rank has yet to make or to run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Need {
    process: ProcessId,
    device: DeviceId,
    group: u64,
    rank: u32,
    lane: Lane,
}

impl Need {
    pub fn new(group: &Group, rank: u32, lane: Lane) -> Self {
        let member = &group.members[rank as usize];
        Self { process: member.peer.id, device: member.place.device, group: group.id, rank, lane }
    }
}

/// A thread that has waited for peers for more than a tick.
#[derive(Clone, Serialize, Deserialize)]
struct Wait {
    /// Unique in its process.
    id: u64,
    /// How often the waiter has woken, and found that it still needs others.
    ticks: u64,
    rank: u32,
    group: String,
    call: String,
    needs: Vec<Need>,
}

/// A process's waits by thread, each with its verdict once there is one.
#[derive(Default)]
pub struct Waits(Mutex<BTreeMap<u32, (Wait, Option<Error>)>>);

impl Waits {
    pub fn condemn(&self, id: u64, verdict: Error) {
        if let Some((_, slot)) = self.0.lock().values_mut().find(|(wait, _)| wait.id == id) {
            slot.get_or_insert(verdict);
        }
    }
}

/// Keeps this thread's wait on record, and looks for a deadlock around it now and then.
pub struct Watch {
    process: &'static Process,
    wait: Wait,
    began: Instant,
    next_survey: Instant,
    suspicion: Option<(Knot, Instant)>,
}

impl Watch {
    pub fn begin(group: &Group, call: String) -> Self {
        static WAITS: AtomicU64 = AtomicU64::new(0);
        let (id, name, now) = (WAITS.fetch_add(1, Relaxed), group.settings.name.clone(), Instant::now());
        let wait = Wait { id, ticks: 0, rank: group.rank, group: name, call, needs: Vec::new() };
        Self { process: group.process, wait, began: now, next_survey: now + TICK / 2, suspicion: None }
    }

    pub fn verdict(&self) -> Option<Error> {
        self.process.waits.0.lock().get(&threads::current_id())?.1.clone()
    }

    pub fn tick(&mut self, needs: Vec<Need>) -> Result<(), Error> {
        (self.wait.needs, self.wait.ticks) = (needs, self.wait.ticks + 1);
        let mut waits = self.process.waits.0.lock();
        waits.entry(threads::current_id()).or_insert_with(|| (self.wait.clone(), None)).0 = self.wait.clone();
        drop(waits);
        if self.verdict().is_none() && Instant::now() >= self.next_survey {
            self.survey();
        }
        self.verdict().map_or(Ok(()), Err)
    }

    fn survey(&mut self) {
        let Some(knot) = Knot::around(self.process.id, &self.wait) else {
            // A rank that is only slow is asked less and less often.
            self.next_survey = Instant::now() + (self.began.elapsed() / 4).min(Duration::from_secs(1));
            self.suspicion = None;
            return;
        };
        match &self.suspicion {
            Some((earlier, since)) if knot.is_same_as(earlier) => {
                if knot.has_woken_since(earlier) && since.elapsed() >= knot.patience() {
                    knot.cut(&self.process.waits);
                }
            }
            _ => self.suspicion = Some((knot, Instant::now())),
        }
        self.next_survey = Instant::now() + TICK * 3 / 2;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.process.waits.0.lock().remove(&threads::current_id());
    }
}
