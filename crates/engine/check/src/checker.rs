//! The observer that turns the simulator's events into findings.

use std::collections::VecDeque;

use input::options::{CheckLevel, Schedule};
use parking_lot::Mutex;
use sim::Call;
use sim::memory::{AccessError, Block, Memory};
use sim::observe::{Label, Observation, Observer, TaskInfo, running};
use sim::stream::{ExecutionError, Op};

use crate::deep::Deep;
use crate::pending::{Pending, may_be_polled};
use crate::{Advisor, Finding, access, deadlock};

pub struct Checker {
    report: Box<dyn Fn(&Finding) + Send + Sync>,
    advisor: Advisor,
    pending: Pending,
    /// Under `--check all`.
    deep: Option<Mutex<Deep>>,
    /// The latest blocks whose free was reported, so that their tasks fail without a second report.
    reported_frees: Mutex<VecDeque<u64>>,
}

impl Checker {
    pub fn new(
        level: CheckLevel,
        schedule: Schedule,
        advisor: Advisor,
        report: impl Fn(&Finding) + Send + Sync + 'static,
    ) -> Self {
        let deep = (level == CheckLevel::All).then(|| Mutex::new(Deep::new(schedule, advisor)));
        Self { report: Box::new(report), advisor, pending: Pending::default(), deep, reported_frees: Mutex::default() }
    }

    /// Reports the mistake behind a failed access by `call`, or by its task on `stream`.
    #[cold]
    pub fn access_failed(&self, error: &AccessError, call: Call, stream: Option<Label>, memory: &Memory) {
        let is_known = matches!(error, AccessError::Freed(stale) if stream.is_some()
            && memory.past_lifetime(*stale).is_some_and(|past| self.reported_frees.lock().contains(&past.block.id)));
        if !is_known && let Some(finding) = access::failed(error, call, stream, memory, self.advisor) {
            (self.report)(&finding);
        }
    }

    /// Reports the memory that is still allocated.
    pub fn finish(&self) {
        // A program may exit from a signal handler that interrupted us.
        let deep = self.deep.as_ref().and_then(|deep| deep.try_lock_for(std::time::Duration::from_secs(1)));
        deep.map(|deep| deep.leaks()).iter().flatten().for_each(&self.report);
    }

    fn freed(&self, block: &Block, memory: &Memory) {
        const REMEMBERED: usize = 512;
        let exact = || self.deep.as_ref()?.lock().unseen_user_of(block);
        let Some((call, stream)) = self.pending.take_user(block.id).or_else(exact) else { return };
        // A free from inside a task is the runtime's own, of memory that no later task needs.
        if running().is_some() {
            return;
        }
        let mut reported_frees = self.reported_frees.lock();
        reported_frees.truncate(REMEMBERED - 1);
        reported_frees.push_front(block.id);
        drop(reported_frees);
        (self.report)(&access::freed_while_pending(block, call, stream, memory, self.advisor));
    }

    #[inline(never)]
    fn observe_in_full(&self, event: &Observation, memory: &Memory) {
        match *event {
            Observation::Queued(ref task) => self.pending.queued(task),
            Observation::Seen(_) | Observation::CellSeen(_) | Observation::Dropped(_) => {
                self.pending.assume_all_complete()
            }
            Observation::Unattended(task) if may_be_polled(task.op) => self.pending.assume_all_complete(),
            Observation::Closed(_, stream) if stream.lane == 0 => self.pending.assume_all_complete(),
            Observation::Freed(block) => self.freed(block, memory),
            Observation::MarkedInternal(block) => _ = self.pending.take_user(block.id),
            Observation::Failed(failure, stream) => {
                if let ExecutionError::Memory(error) = &failure.error {
                    self.access_failed(error, failure.call, Some(stream), memory);
                }
            }
            Observation::Deadlock(stuck) => (self.report)(&deadlock::report(stuck)),
            _ => {}
        }
        if let Some(deep) = &self.deep {
            let findings = deep.lock().observe(event, memory);
            findings.iter().for_each(&self.report);
        }
    }
}

impl Observer for Checker {
    /// The default level's common cases end here, in a few instructions.
    fn observe(&self, event: &Observation, memory: &Memory) {
        match *event {
            _ if self.deep.is_some() => self.observe_in_full(event, memory),
            Observation::Freed(block) if !self.pending.may_have_user(block.id) => {}
            Observation::Queued(TaskInfo { op: Op::Reach(_) | Op::After { .. }, .. }) => {}
            Observation::Seen(_) => self.pending.assume_all_complete(),
            _ => self.observe_in_full(event, memory),
        }
    }

    fn wants_details(&self) -> bool {
        self.deep.is_some()
    }
}
