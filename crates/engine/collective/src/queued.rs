//! An operation from the program's call to its end. Ranks match calls by the order in which they were made, and
//! streams may run them in another, so each waits for the earlier ones of its sequence before it starts its protocol.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use sim::stream::{Access, MissedWork, Point};

use crate::error::{Cause, GroupError, OperationError};
use crate::group::Group;
use crate::operation::{Operation, Sequence, Sequences, TransferDirection};
use crate::wait::{Caller, Condition, Waiter};
use crate::{protocol, transfer};

/// An operation that has its place in the order of the rank's calls.
///
/// One that is dropped before it has run ends its sequences, or the peers would match their call with the next.
pub struct QueuedOperation {
    group: Arc<Group>,
    operation: Arc<Operation>,
    sequences: Sequences,
    number: u64,
    /// Nothing was pending when it was queued.
    is_first: bool,
    is_finished: AtomicBool,
}

impl Group {
    #[inline]
    pub fn enqueue(self: &Arc<Self>, operation: Arc<Operation>) -> QueuedOperation {
        let sequences = operation.sequences();
        let mut pending = self.pending.queue.lock();
        let is_first = pending.is_empty();
        let number = pending.push(&sequences);
        let is_finished = AtomicBool::new(false);
        QueuedOperation { group: self.clone(), operation, sequences, number, is_first, is_finished }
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

    /// Why `task` must not run the operation: its data may be wrong, and the peers would take it for good.
    #[inline]
    pub fn missed_before(&self, task: Point) -> Option<MissedWork> {
        let is_receive = |sequence: &Sequence| matches!(sequence, Sequence::Pair(TransferDirection::Receive, _));
        self.group.process.sim.streams.missed_before(task).filter(|_| !self.sequences.iter().all(is_receive))
    }

    /// Does the operation, and returns when this rank's buffers are the program's again.
    pub fn run(&self, caller: Caller) -> Result<(), OperationError> {
        self.in_turn(caller, |waiter| match &*self.operation {
            Operation::Collective(collective) => protocol::run(waiter, collective),
            Operation::Transfers(transfers) => transfer::run(waiter, transfers),
        })
    }

    /// Takes the operation's turn only to fail it on the peers. It moves no data.
    #[cold]
    pub fn withdraw(&self, caller: Caller) -> Result<(), OperationError> {
        self.in_turn(caller, |waiter| match &*self.operation {
            Operation::Collective(collective) => protocol::withdraw(waiter, collective),
            Operation::Transfers(_) => {
                self.group
                    .end_sequences(self.sequences.iter().copied(), "gave up the transfer after a failure of its own");
                Ok(())
            }
        })
    }

    #[inline]
    fn in_turn(
        &self,
        caller: Caller,
        act: impl FnOnce(&Waiter) -> Result<(), OperationError>,
    ) -> Result<(), OperationError> {
        let waiter = Waiter { group: &self.group, caller, what: &self.operation };
        if let Err(error) = self.await_turn(&waiter) {
            self.finish(false);
            return Err(error.into());
        }
        let outcome = act(&waiter);
        self.finish(true);
        outcome
    }

    #[inline]
    fn await_turn(&self, waiter: &Waiter) -> Result<(), GroupError> {
        let group = waiter.group;
        group.check_open()?;
        if !self.is_first && !self.is_met() {
            group.process.sim.streams.hurry();
            waiter.wait(&group.segment.rank_status(group.rank).futex, self)?;
        }
        Ok(())
    }

    /// The sequence in which an earlier operation is still pending.
    fn blocked_on(&self) -> Option<Sequence> {
        let pending = self.group.pending.queue.lock();
        self.sequences.iter().copied().find(|&sequence| pending.first(sequence) != Some(self.number))
    }

    fn finish(&self, has_run: bool) {
        self.is_finished.store(true, Relaxed);
        let mut pending = self.group.pending.queue.lock();
        // Under the lock, so that the next operation finds the sequence ended.
        let on_gap = |sequence| self.group.end_sequences([sequence], "dropped a call before it ran");
        pending.remove(self.number, &self.sequences, has_run, on_gap);
        let awaited = !pending.is_empty() || self.group.closing.load(SeqCst);
        drop(pending);
        if awaited {
            self.group.segment.rank_status(self.group.rank).futex.wake();
        }
    }
}

impl Group {
    /// Fails all that any rank does with this one from now on, since it `why`.
    #[cold]
    pub fn abandon(&self, why: &str) {
        let both_ways =
            |peer| [TransferDirection::Send, TransferDirection::Receive].map(|way| Sequence::Pair(way, peer));
        self.end_sequences((0..self.size()).flat_map(both_ways).chain([Sequence::Collective]), why);
    }

    #[cold]
    fn end_sequences(&self, sequences: impl IntoIterator<Item = Sequence>, why: &str) {
        let flags = sequences.into_iter().map(|sequence| match sequence {
            Sequence::Collective => &self.segment.group_status().error,
            Sequence::Pair(TransferDirection::Send, peer) => &self.segment.channel(self.rank, peer).error,
            Sequence::Pair(TransferDirection::Receive, peer) => &self.segment.channel(peer, self.rank).error,
        });
        // A rank that has left has told its peers already.
        if self.check_open().is_ok() {
            self.give_up(flags, GroupError::new(Cause::PeerFailed, format!("{} {why}", self.who())));
        }
    }
}

impl Drop for QueuedOperation {
    fn drop(&mut self) {
        if !*self.is_finished.get_mut() {
            self.finish(false);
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
