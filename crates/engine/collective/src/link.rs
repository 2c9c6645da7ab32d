//! Hardware connects two ranks inside the first call that needs them, which blocks the host until both have made
//! theirs. A program that cannot bear that must not work here either.

use std::sync::atomic::Ordering::SeqCst;

use crate::board::{Fuse, Shelf};
use crate::operation::Lane;
use crate::wait::{Condition, Waiter};
use crate::{Caller, Cause, Error, Group, Operation, Transfer, round};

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
        if self.settings.compares_at_link { self.compare_at_link(operation) } else { Ok(()) }
    }

    fn compare_at_link(&self, operation: &Operation) -> Result<(), Error> {
        let Operation::Transfers(transfers) = operation else {
            return round::read_calls(self, Shelf::Link).and_then(|_| self.compare_buffers(0..self.size()));
        };
        for transfer in transfers {
            let (channel, side) = (self.channel(transfer), transfer.direction);
            // Later transfers on the lane are compared when they run.
            if channel.first[side as usize].get() == transfer.message() && channel.taken.load(SeqCst) == 0 {
                self.check_message(transfer, channel.first[side.opposite() as usize].get())?;
            }
        }
        self.compare_buffers(transfers.iter().map(|transfer| transfer.peer))
    }

    fn compare_buffers(&self, peers: impl Iterator<Item = u32>) -> Result<(), Error> {
        let size = |rank| (rank, self.board.seat(rank).buffer_megabytes.load(SeqCst));
        let (rank, own) = size(self.rank);
        let Some((peer, theirs)) = peers.map(size).find(|&(_, theirs)| theirs != own) else { return Ok(()) };
        let sizes = format!("rank {rank} has {own} MB, and rank {peer} has {theirs} MB");
        Err(Error::new(
            Cause::Mismatch,
            format!("the ranks of {:?} differ in buffer size: {sizes}", self.settings.name),
        ))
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
