//! The observer that turns the simulator's events into findings.

use std::collections::VecDeque;

use input::options::{CheckLevel, Schedule};
use parking_lot::Mutex;
use sim::Call;
use sim::memory::{AccessError, Block, Memory};
use sim::observe::{Event, Label, Observer, Task, running};
use sim::stream::{Fault, Op};

use crate::deep::Deep;
use crate::pending::{Pending, may_be_polled};
use crate::{Finding, access, deadlock};

pub struct Checker {
    report: Box<dyn Fn(&Finding) + Send + Sync>,
    pending: Pending,
    /// Under `--check all`.
    deep: Option<Mutex<Deep>>,
    /// The latest blocks whose free was reported, so that their tasks fail without a second report.
    blamed: Mutex<VecDeque<u64>>,
}

impl Checker {
    pub fn new(level: CheckLevel, schedule: Schedule, report: impl Fn(&Finding) + Send + Sync + 'static) -> Self {
        let deep = (level == CheckLevel::All).then(|| Mutex::new(Deep::new(schedule)));
        Self { report: Box::new(report), pending: Pending::default(), deep, blamed: Mutex::default() }
    }

    /// Reports the mistake behind a failed access by `call`, or by its task on `stream`.
    #[cold]
    pub fn access_failed(&self, error: &AccessError, call: Call, stream: Option<Label>, memory: &Memory) {
        let is_known = matches!(error, AccessError::Freed(stale) if stream.is_some()
            && memory.past_lifetime(*stale).is_some_and(|past| self.blamed.lock().contains(&past.block.id)));
        if !is_known {
            access::failed(error, call, stream, memory).inspect(|finding| (self.report)(finding));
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
        // The runtime frees from a task only what that task was the last to need.
        let Some((call, stream)) = self.pending.take_user(block.id).or_else(exact).filter(|_| running().is_none())
        else {
            return;
        };
        let mut blamed = self.blamed.lock();
        blamed.truncate(REMEMBERED - 1);
        blamed.push_front(block.id);
        drop(blamed);
        (self.report)(&access::freed_while_pending(block, call, stream, memory));
    }

    #[inline(never)]
    fn look_closely(&self, event: &Event, memory: &Memory) {
        match *event {
            Event::Queued(ref task) => self.pending.queued(task),
            Event::Seen(_) | Event::CellSeen(_) | Event::Dropped(_) => self.pending.excuse_all(),
            Event::Unattended(task) if may_be_polled(task.op) => self.pending.excuse_all(),
            Event::Closed(_, stream) if stream.lane == 0 => self.pending.excuse_all(),
            Event::Freed(block) => self.freed(block, memory),
            Event::Disowned(block) => _ = self.pending.take_user(block.id),
            Event::Failed(failure, stream) => {
                if let Fault::Memory(error) = &failure.fault {
                    self.access_failed(error, failure.call, Some(stream), memory);
                }
            }
            Event::Deadlock(stuck) => (self.report)(&deadlock::report(stuck)),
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
    fn observe(&self, event: &Event, memory: &Memory) {
        match *event {
            _ if self.deep.is_some() => self.look_closely(event, memory),
            Event::Freed(block) if !self.pending.may_have_user(block.id) => {}
            Event::Queued(Task { op: Op::Reach(_) | Op::After { .. }, .. }) => {}
            Event::Seen(_) => self.pending.excuse_all(),
            _ => self.look_closely(event, memory),
        }
    }

    fn wants_details(&self) -> bool {
        self.deep.is_some()
    }
}
