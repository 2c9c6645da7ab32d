//! Sends and receives. The sender posts in the pair's channel where its bytes are, and the receiver copies them,
//! or fetches them from the sender's host.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use sim::memory::{BufferLocation, Bytes};

use crate::buffer::SharedBuffer;
use crate::call::Span;
use crate::error::{GroupError, OperationError};
use crate::fetch::{Fetch, pieces};
use crate::group::Group;
use crate::operation::{Sequence, Transfer, TransferDirection};
use crate::remote::{AHEAD, Message, Offer, Piece, RemoteRanks, Source};
use crate::segment::{Channel, ErrorFlag};
use crate::view::ByteView;
use crate::wait::{Awaited, Condition, Waiter};

impl Group {
    pub(crate) fn channel(&self, transfer: &Transfer) -> &Channel {
        match transfer.direction {
            TransferDirection::Send => self.segment.channel(self.rank, transfer.peer),
            TransferDirection::Receive => self.segment.channel(transfer.peer, self.rank),
        }
    }

    /// Has `peer` see what this rank has just written to their channel, which `message` says again.
    #[inline]
    pub(crate) fn notify(&self, peer: u32, message: &Message) {
        match self.remote_of(peer) {
            Some(remote) => remote.tell(peer, message),
            None => self.segment.rank_status(peer).futex.wake(),
        }
    }

    #[inline]
    fn remote_of(&self, peer: u32) -> Option<&RemoteRanks> {
        self.remote.as_ref().filter(|_| self.is_remote(peer))
    }

    /// The call that `transfer` waits for.
    pub(crate) fn counterpart(&self, transfer: &Transfer) -> (u32, Sequence) {
        (transfer.peer, Sequence::Pair(transfer.direction.opposite(), self.rank))
    }

    pub(crate) fn check_message(&self, transfer: &Transfer, theirs: [u64; 2]) -> Result<(), GroupError> {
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

/// What is left to do on one sequence.
struct TransferQueue<'a> {
    channel: &'a Channel,
    /// Never empty between steps.
    transfers: VecDeque<&'a Transfer>,
    /// The buffer of the send that is posted.
    shared: Option<SharedBuffer>,
    /// The same, if the receiver is on another host.
    offered: Option<Offer<'a>>,
}

impl<'a> TransferQueue<'a> {
    #[inline]
    fn can_step(&self) -> bool {
        let is_empty = self.channel.posted.load(SeqCst) == self.channel.taken.load(SeqCst);
        self.transfers.front().is_some_and(|transfer| is_empty == (transfer.direction == TransferDirection::Send))
    }

    fn step(&mut self, waiter: &Waiter<'a>) -> Result<(), OperationError> {
        let group = waiter.group;
        let channel = self.channel;
        let transfer = self.transfers[0];
        let memory = group.process.sim.memory;
        if self.shared.take().is_some() || self.offered.take().is_some() {
            self.transfers.pop_front();
            return Ok(());
        }
        group.segment.check(&channel.error)?;
        let buffer = transfer.buffer.as_ref().ok_or(OperationError::BadBuffer)?;
        if transfer.direction == TransferDirection::Send {
            if let Some(remote) = group.remote_of(transfer.peer) {
                self.offered = Some(remote.inbox.offer(Source::SentTo(transfer.peer), Arc::new(memory.bytes(buffer)?)));
            } else {
                channel.location.set(self.shared.insert(SharedBuffer::new(memory, buffer)?).location().to_words());
            }
            channel.message.set(transfer.message());
            channel.posted.fetch_add(1, SeqCst);
            group.notify(transfer.peer, &Message::Posted { message: transfer.message() });
        } else {
            group.check_message(transfer, channel.message.get())?;
            receive(waiter, transfer, &memory.bytes(buffer)?)?;
            // A sender that gave up meanwhile may have reused its buffer.
            group.segment.check(&channel.error)?;
            channel.taken.fetch_add(1, SeqCst);
            self.transfers.pop_front();
            group.notify(transfer.peer, &Message::Taken);
        }
        Ok(())
    }
}

/// Copies the send that is posted.
fn receive(waiter: &Waiter, transfer: &Transfer, target: &Bytes) -> Result<(), GroupError> {
    let group = waiter.group;
    let channel = group.channel(transfer);
    let target = ByteView::of(target);
    let Some(remote) = group.remote_of(transfer.peer) else {
        let source = waiter.memory_of(transfer.peer)?.bytes(BufferLocation::from_words(channel.location.get()))?;
        target.copy_from(ByteView::of(&source));
        return Ok(());
    };
    let wanted = pieces(transfer.peer, Source::SentTo(group.rank), Span { offset: 0, len: target.len() });
    let mut fetched = Fetch::start(waiter, remote, (group.counterpart(transfer).1, &channel.error), wanted, AHEAD);
    while let Some((Piece { offset, len, .. }, mut bytes)) = fetched.next_piece()? {
        target.part(offset, len).copy_from(ByteView::of_slice(&mut bytes));
    }
    Ok(())
}

struct TransferBatch<'a> {
    group: &'a Group,
    queues: Vec<TransferQueue<'a>>,
}

pub fn run(waiter: &Waiter, transfers: &[Transfer]) -> Result<(), OperationError> {
    let group = waiter.group;
    let mut queues = BTreeMap::new();
    for transfer in transfers {
        let new = || TransferQueue {
            channel: group.channel(transfer),
            transfers: VecDeque::new(),
            shared: None,
            offered: None,
        };
        queues.entry(transfer.sequence()).or_insert_with(new).transfers.push_back(transfer);
    }
    let mut batch = TransferBatch { group, queues: queues.into_values().collect() };
    batch.finish(waiter).map_err(|error| {
        let unfinished = batch.queues.iter().filter(|queue| !queue.transfers.is_empty());
        group.give_up(unfinished.map(|queue| &queue.channel.error), error)
    })
}

impl<'a> TransferBatch<'a> {
    fn finish(&mut self, waiter: &Waiter<'a>) -> Result<(), OperationError> {
        while !self.queues.is_empty() {
            waiter.wait(&self.group.segment.rank_status(self.group.rank).futex, self)?;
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

impl Condition for TransferBatch<'_> {
    fn is_met(&self) -> bool {
        self.queues.iter().any(TransferQueue::can_step)
    }

    fn awaited(&self) -> Awaited {
        let is_remote = |queue: &TransferQueue| self.group.is_remote(queue.transfers[0].peer);
        if self.queues.iter().all(is_remote) { Awaited::OtherHosts } else { Awaited::Either }
    }

    fn raised_error(&self) -> Option<&ErrorFlag> {
        self.queues.iter().map(|queue| &queue.channel.error).find(|flag| flag.is_set())
    }

    fn needs(&self) -> Vec<(u32, Sequence)> {
        let waiting = self.queues.iter().filter(|queue| !queue.can_step());
        waiting.map(|queue| self.group.counterpart(queue.transfers[0])).collect()
    }
}
