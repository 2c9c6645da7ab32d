//! Ranks match calls by the order in which they were made. Streams may run them in another, so each has a turn.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use sim::stream::Access;

use crate::operation::Lane;
use crate::wait::{Condition, Waiter};
use crate::{Caller, Group, Operation, RunError, round, transfer};

/// The operations that a rank has asked for and not finished.
#[derive(Default)]
pub struct Turns {
    issued: u64,
    pending: VecDeque<(u64, Arc<Operation>)>,
}

impl Turns {
    pub fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    pub fn has_pending(&self, lane: Lane) -> bool {
        self.pending.iter().any(|(_, operation)| operation.uses(lane))
    }
}

/// An operation's place in the order. Dropping it lets later ones go ahead.
pub struct Turn {
    group: Arc<Group>,
    operation: Arc<Operation>,
    number: u64,
    /// Nothing was pending when it was taken.
    is_first: bool,
    is_finished: AtomicBool,
}

impl Group {
    #[inline]
    pub fn take_turn(self: &Arc<Self>, operation: Arc<Operation>) -> Turn {
        let mut turns = self.turns.lock();
        turns.issued += 1;
        let (number, is_first) = (turns.issued, turns.is_empty());
        turns.pending.push_back((number, operation.clone()));
        Turn { group: self.clone(), operation, number, is_first, is_finished: AtomicBool::new(false) }
    }
}

impl Turn {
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
    pub fn run(&self, caller: Caller) -> Result<(), RunError> {
        let outcome = self.perform(&Waiter { group: &self.group, caller, what: &self.operation });
        self.finish();
        outcome
    }

    fn perform(&self, waiter: &Waiter) -> Result<(), RunError> {
        let group = waiter.group;
        group.check_open()?;
        if !self.is_first && !self.is_met() {
            group.process.hurry(group.device());
            waiter.wait(&group.board.seat(group.rank).bell, self)?;
        }
        match &*self.operation {
            Operation::Collective(collective) => round::run(waiter, collective),
            Operation::Transfers(transfers) => transfer::run(waiter, transfers),
        }
    }

    /// The lane on which an earlier operation is still pending.
    fn held_up_on(&self) -> Option<Lane> {
        let turns = self.group.turns.lock();
        let mut earlier = turns.pending.iter().take_while(|(number, _)| *number < self.number);
        earlier.find_map(|(_, operation)| operation.shared_lane(&self.operation))
    }

    fn finish(&self) {
        self.is_finished.store(true, Relaxed);
        let mut turns = self.group.turns.lock();
        let Ok(position) = turns.pending.binary_search_by_key(&self.number, |(number, _)| *number) else { return };
        turns.pending.remove(position);
        let awaited = !turns.is_empty() || self.group.closing.load(SeqCst);
        drop(turns);
        if awaited {
            self.group.board.seat(self.group.rank).bell.ring();
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if !*self.is_finished.get_mut() {
            self.finish();
        }
    }
}

impl Condition for Turn {
    #[inline]
    fn is_met(&self) -> bool {
        self.held_up_on().is_none()
    }

    fn needs(&self) -> Vec<(u32, Lane)> {
        self.held_up_on().map(|lane| (self.group.rank, lane)).into_iter().collect()
    }
}
