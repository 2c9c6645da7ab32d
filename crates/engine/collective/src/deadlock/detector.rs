//! Keeps one thread's long wait in its process's table, and decides when to look for a deadlock around it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use sim::host::threads;
use sim::waits::LongWait;

use super::graph::WaitGraph;
use crate::error::{GroupError, name_ranks};
use crate::futex::TICK;
use crate::group::Group;
use crate::process::{MissingCall, Process, Wait};

pub struct DeadlockDetector {
    process: &'static Process,
    wait: Wait,
    listed: LongWait,
    began: Instant,
    next_search: Instant,
    /// What looked like a deadlock at the last search.
    suspected: Option<WaitGraph>,
}

impl DeadlockDetector {
    pub fn begin(group: &Group, call: String) -> Self {
        static WAITS: AtomicU64 = AtomicU64::new(0);
        let id = WAITS.fetch_add(1, Relaxed);
        let (rank, name) = (group.rank, group.settings.name.clone());
        let wait = Wait { id, ticks: 0, rank, group: name, call, needs: Vec::new(), needs_any: false };
        let now = Instant::now();
        Self {
            process: group.process,
            wait,
            listed: LongWait::default(),
            began: now,
            next_search: now + TICK / 2,
            suspected: None,
        }
    }

    /// For a wait that any one of the calls that it needs may end.
    pub fn for_any(mut self) -> Self {
        self.wait.needs_any = true;
        self
    }

    /// The deadlock that this or another waiter has found this wait to be in.
    pub fn error(&self) -> Option<GroupError> {
        self.process.waits.error(threads::current_id())
    }

    /// Notes that the waiter has woken, and still `needs` these calls.
    pub fn tick(&mut self, needs: Vec<MissingCall>) -> Result<(), GroupError> {
        let Wait { rank, group, call, .. } = &self.wait;
        let missing = name_ranks(needs.iter().map(|need| need.rank));
        self.listed.describe(format!("rank {rank} of {group:?} waits in {call} for {missing}"));
        self.wait.needs = needs;
        self.wait.ticks += 1;
        sim::host::sleepers::note_waiter();
        self.process.waits.record(threads::current_id(), &self.wait);
        if self.error().is_none() && Instant::now() >= self.next_search {
            self.search();
        }
        self.error().map_or(Ok(()), Err)
    }

    fn search(&mut self) {
        let Some(graph) = WaitGraph::around(self.process, &self.wait) else {
            // A rank that is only slow is asked less and less often.
            self.next_search = Instant::now() + (self.began.elapsed() / 4).min(Duration::from_secs(1));
            self.suspected = None;
            return;
        };
        match &self.suspected {
            Some(earlier) if graph.is_same_as(earlier) => {
                if graph.has_woken_since(earlier) {
                    graph.fail_all(self.process);
                }
            }
            _ => self.suspected = Some(graph),
        }
        self.next_search = Instant::now() + TICK * 3 / 2;
    }
}

impl Drop for DeadlockDetector {
    fn drop(&mut self) {
        self.process.waits.remove(threads::current_id());
    }
}
