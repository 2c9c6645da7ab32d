//! An operation from the program's call to its end. Ranks match calls by the order in which they were made, and
//! streams may run them in another, so each waits for the earlier ones of its sequence before it starts its protocol.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use sim::stream::Access;

use crate::error::OperationError;
use crate::group::Group;
use crate::operation::{Operation, Sequence};
use crate::wait::{Caller, Condition, Waiter};
use crate::{protocol, transfer};

/// An operation that has its place in the order of the rank's calls. Dropping it lets later ones go ahead.
pub struct QueuedOperation {
    group: Arc<Group>,
    operation: Arc<Operation>,
    number: u64,
    /// Nothing was pending when it was queued.
    is_first: bool,
    is_finished: AtomicBool,
}

impl Group {
    #[inline]
    pub fn enqueue(self: &Arc<Self>, operation: Arc<Operation>) -> QueuedOperation {
        let mut pending = self.pending.queue.lock();
        let is_first = pending.is_empty();
        let number = pending.push(operation.clone());
        QueuedOperation { group: self.clone(), operation, number, is_first, is_finished: AtomicBool::new(false) }
    }
}

impl QueuedOperation {
    pub fn accesses(&self) -> Vec<Access> {
        let mut accesses = Vec::new();
        self.for_each_access(&mut |access| accesses.push(access));
        accesses
    }

    #[inline]
    pub fn for_each_access(&self, visit: &mut dyn FnMut(Access)) {
        self.operation.for_each_access(self.group.rank, self.group.size(), visit);
    }

    pub fn reduces(&self) -> bool {
        matches!(&*self.operation, Operation::Collective(collective) if collective.call.op.is_some())
    }

    /// Does the operation, and returns when this rank's buffers are the program's again.
    pub fn run(&self, caller: Caller) -> Result<(), OperationError> {
        let outcome = self.perform(&Waiter { group: &self.group, caller, what: &self.operation });
        self.finish();
        outcome
    }

    fn perform(&self, waiter: &Waiter) -> Result<(), OperationError> {
        let group = waiter.group;
        group.check_open()?;
        if !self.is_first && !self.is_met() {
            group.process.hurry(group.device());
            waiter.wait(&group.segment.rank_status(group.rank).futex, self)?;
        }
        match &*self.operation {
            Operation::Collective(collective) => protocol::run(waiter, collective),
            Operation::Transfers(transfers) => transfer::run(waiter, transfers),
        }
    }

    /// The sequence in which an earlier operation is still pending.
    fn blocked_on(&self) -> Option<Sequence> {
        let pending = self.group.pending.queue.lock();
        pending.earlier_than(self.number).find_map(|earlier| earlier.shared_sequence(&self.operation))
    }

    fn finish(&self) {
        self.is_finished.store(true, Relaxed);
        let mut pending = self.group.pending.queue.lock();
        if !pending.remove(self.number) {
            return;
        }
        let awaited = !pending.is_empty() || self.group.closing.load(SeqCst);
        drop(pending);
        if awaited {
            self.group.segment.rank_status(self.group.rank).futex.wake();
        }
    }
}

impl Drop for QueuedOperation {
    fn drop(&mut self) {
        if !*self.is_finished.get_mut() {
            self.finish();
        }
    }
}

impl Condition for QueuedOperation {
    #[inline]
    fn is_met(&self) -> bool {
        self.blocked_on().is_none()
    }

    fn needs(&self) -> Vec<(u32, Sequence)> {
        self.blocked_on().map(|sequence| (self.group.rank, sequence)).into_iter().collect()
    }
}
