//! Hardware connects two ranks inside the first call that needs them, which blocks the host until both have made
//! theirs. A program that cannot bear that must not work here either.

use std::sync::atomic::Ordering::SeqCst;

use crate::board::{Fuse, Shelf};
use crate::operation::Lane;
use crate::wait::{Condition, Waiter};
use crate::{Caller, Error, Group, Operation, Transfer, round};

impl Group {
    #[inline]
    pub fn is_linked(&self, operation: &Operation) -> bool {
        match operation {
            Operation::Collective(_) => self.board.seat(self.rank).linked.load(SeqCst),
            Operation::Transfers(transfers) => transfers.iter().all(|transfer| self.has_offered(transfer)),
        }
    }

    fn has_offered(&self, transfer: &Transfer) -> bool {
        self.channel(transfer).linked[transfer.direction as usize].load(SeqCst)
    }

    /// Does this rank's half of linking. One thread that drives several ranks does so for all before it waits.
    pub fn offer_links(&self, operation: &Operation) {
        self.note_caller();
        match operation {
            Operation::Collective(_) if self.is_linked(operation) => {}
            Operation::Collective(collective) => {
                round::post(&self.board.slot(self.rank, Shelf::Link), &collective.call);
                self.board.seat(self.rank).linked.store(true, SeqCst);
                if self.absent(|seat| seat.linked.load(SeqCst)).is_empty() {
                    self.board.ring_all();
                }
            }
            Operation::Transfers(transfers) => {
                for transfer in transfers.iter().filter(|transfer| !self.has_offered(transfer)) {
                    let (channel, side) = (self.channel(transfer), transfer.direction as usize);
                    channel.first[side].set(transfer.message());
                    channel.linked[side].store(true, SeqCst);
                    self.board.seat(transfer.peer).bell.ring();
                }
            }
        }
    }

    /// Waits for the peers' halves, and compares the calls that they were offered with.
    pub fn await_links(&self, operation: &Operation) -> Result<(), Error> {
        let links = Links { group: self, operation };
        let waiter = Waiter { group: self, caller: Caller::Host, what: operation };
        if let Err(error) = waiter.wait(&self.board.seat(self.rank).bell, &links) {
            self.give_up(links.fuses(), error.clone());
            return Err(error);
        }
        match operation {
            Operation::Collective(_) => round::read_calls(self, Shelf::Link).map(drop),
            Operation::Transfers(transfers) => transfers.iter().try_for_each(|transfer| {
                let first = &self.channel(transfer).first;
                let [own, theirs] =
                    [transfer.direction, transfer.direction.opposite()].map(|side| first[side as usize].get());
                // Later transfers on the lane are compared when they run, and so are first ones that differed.
                let is_first = own == transfer.message() && self.channel(transfer).taken.load(SeqCst) == 0;
                if is_first { self.check_message(transfer, theirs) } else { Ok(()) }
            }),
        }
    }
}

struct Links<'a> {
    group: &'a Group,
    operation: &'a Operation,
}

impl Links<'_> {
    fn unanswered<'a>(&self, transfers: &'a [Transfer]) -> impl Iterator<Item = &'a Transfer> {
        let answered =
            |transfer: &Transfer| &self.group.channel(transfer).linked[transfer.direction.opposite() as usize];
        transfers.iter().filter(move |transfer| !answered(transfer).load(SeqCst))
    }

    fn fuses(&self) -> Vec<&Fuse> {
        match self.operation {
            Operation::Collective(_) => vec![&self.group.board.head().fuse],
            Operation::Transfers(transfers) => transfers.iter().map(|it| &self.group.channel(it).fuse).collect(),
        }
    }
}

impl Condition for Links<'_> {
    fn is_met(&self) -> bool {
        self.needs().is_empty()
    }

    fn blown_fuse(&self) -> Option<&Fuse> {
        self.fuses().into_iter().find(|fuse| fuse.is_blown())
    }

    fn needs(&self) -> Vec<(u32, Lane)> {
        match self.operation {
            Operation::Collective(_) => self.group.absent(|seat| seat.linked.load(SeqCst)),
            Operation::Transfers(transfers) => {
                self.unanswered(transfers).map(|it| self.group.counterpart(it)).collect()
            }
        }
    }
}
