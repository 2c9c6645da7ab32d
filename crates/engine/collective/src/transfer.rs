//! Sends and receives. The sender posts where its bytes are, and the receiver copies them from there.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::Ordering::SeqCst;

use sim::memory::Location;

use crate::board::{Channel, Fuse};
use crate::buffer::SharedBuffer;
use crate::operation::Lane;
use crate::view::View;
use crate::wait::{Condition, Waiter};
use crate::{Direction, Error, Group, RunError, Transfer};

impl Group {
    pub(crate) fn channel(&self, transfer: &Transfer) -> &Channel {
        match transfer.direction {
            Direction::Send => self.board.channel(self.rank, transfer.peer),
            Direction::Receive => self.board.channel(transfer.peer, self.rank),
        }
    }

    /// The call that `transfer` waits for.
    pub(crate) fn counterpart(&self, transfer: &Transfer) -> (u32, Lane) {
        (transfer.peer, Lane::Pair(transfer.direction.opposite(), self.rank))
    }

    pub(crate) fn check_message(&self, transfer: &Transfer, theirs: [u64; 2]) -> Result<(), Error> {
        let Transfer { direction, peer, .. } = *transfer;
        if theirs == transfer.message() {
            return Ok(());
        }
        let mut calls = vec![
            (self.rank, Transfer::describe(direction, peer, transfer.message())),
            (peer, Transfer::describe(direction.opposite(), self.rank, theirs)),
        ];
        calls.sort();
        Err(self.mismatch(calls))
    }
}

/// What is left to do on one lane.
struct Queue<'a> {
    channel: &'a Channel,
    /// Never empty between steps.
    transfers: VecDeque<&'a Transfer>,
    /// The buffer of the send that is posted.
    lent: Option<SharedBuffer>,
}

impl Queue<'_> {
    #[inline]
    fn can_step(&self) -> bool {
        let is_empty = self.channel.posted.load(SeqCst) == self.channel.taken.load(SeqCst);
        self.transfers.front().is_some_and(|transfer| is_empty == (transfer.direction == Direction::Send))
    }

    fn step(&mut self, waiter: &Waiter) -> Result<(), RunError> {
        let (group, channel, transfer) = (waiter.group, self.channel, self.transfers[0]);
        let memory = group.process.sim.memory;
        if self.lent.take().is_some() {
            self.transfers.pop_front();
            return Ok(());
        }
        group.board.check(&channel.fuse)?;
        let buffer = transfer.buffer.as_ref().ok_or(RunError::Faulty)?;
        if transfer.direction == Direction::Send {
            let lent = self.lent.insert(SharedBuffer::new(memory, buffer)?);
            channel.message.set(transfer.message());
            channel.location.set(lent.location().to_words());
            channel.posted.fetch_add(1, SeqCst);
        } else {
            group.check_message(transfer, channel.message.get())?;
            let source = waiter.memory_of(transfer.peer)?.bytes(Location::from_words(channel.location.get()));
            View::of(&memory.bytes(buffer)?).copy_from(View::of(&source.map_err(Error::from)?));
            // A sender that gave up meanwhile may have reused its buffer.
            group.board.check(&channel.fuse)?;
            channel.taken.fetch_add(1, SeqCst);
            self.transfers.pop_front();
        }
        group.board.seat(transfer.peer).bell.ring();
        Ok(())
    }
}

struct Batch<'a> {
    group: &'a Group,
    queues: Vec<Queue<'a>>,
}

pub fn run(waiter: &Waiter, transfers: &[Transfer]) -> Result<(), RunError> {
    let group = waiter.group;
    let mut queues = BTreeMap::new();
    for transfer in transfers {
        let new = || Queue { channel: group.channel(transfer), transfers: VecDeque::new(), lent: None };
        queues.entry(transfer.lane()).or_insert_with(new).transfers.push_back(transfer);
    }
    let mut batch = Batch { group, queues: queues.into_values().collect() };
    batch.finish(waiter).map_err(|error| {
        let unfinished = batch.queues.iter().filter(|queue| !queue.transfers.is_empty());
        group.give_up(unfinished.map(|queue| &queue.channel.fuse), error)
    })
}

impl Batch<'_> {
    fn finish(&mut self, waiter: &Waiter) -> Result<(), RunError> {
        while !self.queues.is_empty() {
            waiter.wait(&self.group.board.seat(self.group.rank).bell, self)?;
            for queue in &mut self.queues {
                while queue.can_step() {
                    queue.step(waiter)?;
                }
            }
            self.queues.retain(|queue| !queue.transfers.is_empty());
        }
        Ok(())
    }
}

impl Condition for Batch<'_> {
    fn is_met(&self) -> bool {
        self.queues.iter().any(Queue::can_step)
    }

    fn blown_fuse(&self) -> Option<&Fuse> {
        self.queues.iter().map(|queue| &queue.channel.fuse).find(|fuse| fuse.is_blown())
    }

    fn needs(&self) -> Vec<(u32, Lane)> {
        let waiting = self.queues.iter().filter(|queue| !queue.can_step());
        waiting.map(|queue| self.group.counterpart(queue.transfers[0])).collect()
    }
}
