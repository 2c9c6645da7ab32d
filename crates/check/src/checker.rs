//! The observer that turns the simulator's events into findings.

use std::collections::VecDeque;

use options::{CheckLevel, Schedule};
use parking_lot::Mutex;
use sim::Call;
use sim::memory::{AccessError, Lifetime, Memory};
use sim::observe::{Event, Label, Observer};
use sim::stream::Fault;

use crate::deep::Deep;
use crate::pending::Pending;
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

    #[cold]
    fn freed_while_pending(&self, lifetime: &Lifetime, call: Call, stream: Label) {
        const REMEMBERED: usize = 512;
        let mut blamed = self.blamed.lock();
        blamed.truncate(REMEMBERED - 1);
        blamed.push_front(lifetime.block.id);
        drop(blamed);
        (self.report)(&access::freed_while_pending(lifetime, call, stream));
    }

    #[inline(never)]
    fn look_deeper(&self, deep: &Mutex<Deep>, event: &Event, memory: &Memory) {
        let findings = deep.lock().observe(event, memory);
        findings.iter().for_each(&self.report);
    }
}

impl Observer for Checker {
    fn observe(&self, event: &Event, memory: &Memory) {
        match *event {
            Event::Queued(ref task) => self.pending.queued(task),
            Event::Seen(_) | Event::CellSeen(_) | Event::Dropped(_) => self.pending.excuse_all(),
            Event::Closed(_, stream) if stream.lane == 0 => self.pending.excuse_all(),
            Event::Freed(lifetime, None) => {
                let exact = || self.deep.as_ref()?.lock().unseen_user_of(&lifetime.block);
                if let Some((call, stream)) = self.pending.take_user(lifetime.block.id).or_else(exact) {
                    self.freed_while_pending(lifetime, call, stream);
                }
            }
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
            self.look_deeper(deep, event, memory);
        }
    }
}
