//! A group's handle on its remote ranks: what it tells them, and what it knows of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use network::Loss;

use super::inbox::{Inbox, Piece};
use super::message::{Message, PostedCall, Source};
use super::router::{Connections, Router};
use crate::call::CollectiveCall;
use crate::error::GroupError;
use crate::operation::TransferDirection;
use crate::segment::{ErrorFlag, Segment, SlotKind};
use crate::view::ByteView;

/// In characters, so that an error fits in a frame.
const LONGEST_ERROR: usize = 32 << 10;

pub struct RemoteRanks {
    pub connections: Arc<Connections>,
    pub inbox: Arc<Inbox>,
    /// The last barrier that this rank has passed.
    passed: AtomicU64,
}

fn shortened(error: &GroupError) -> GroupError {
    GroupError::new(error.cause, String::from_iter(error.message.chars().take(LONGEST_ERROR)))
}

impl RemoteRanks {
    pub fn new(
        connections: Arc<Connections>,
        group: u64,
        rank: u32,
        segment: Arc<Segment>,
        peers: BTreeMap<u32, u32>,
    ) -> Self {
        let inbox = Arc::new(Inbox::new(group, rank, segment, peers));
        connections.0.open(&inbox);
        Self { connections, inbox, passed: AtomicU64::new(0) }
    }

    fn router(&self) -> &Router {
        &self.connections.0
    }

    pub fn ranks(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.inbox.peers.keys().copied()
    }

    /// Takes in what has come, on this thread.
    pub fn poll(&self) {
        self.router().mesh.poll(self.router());
    }

    /// The same, asleep between frames, for as long as `goes_on` and a few milliseconds at most.
    pub fn receive_while(&self, goes_on: &dyn Fn() -> bool) {
        self.router().mesh.receive_while(self.router(), goes_on);
    }

    /// Another thread takes messages in while this one is in `sleep`.
    pub fn hand_over<T>(&self, sleep: impl FnOnce() -> T) -> T {
        self.router().mesh.hand_over(sleep)
    }

    /// `None` for a rank of this host.
    pub fn loss(&self, rank: u32) -> Option<Loss> {
        self.router().mesh.loss(*self.inbox.peers.get(&rank)?, self.router())
    }

    /// Whether nothing that these ranks had sent by the last yes is still on its way.
    pub fn has_caught_up(&self, ranks: impl Iterator<Item = u32>) -> bool {
        let peers: BTreeSet<_> = ranks.filter_map(|rank| self.inbox.peers.get(&rank)).collect();
        peers.into_iter().filter(|&&peer| !self.router().mesh.has_caught_up(peer)).count() == 0
    }

    /// It does nothing for a rank of this host.
    pub fn tell(&self, rank: u32, message: &Message) {
        if let Some((&peer, frame)) = self.inbox.peers.get(&rank).zip(message.encode(self.inbox.group, ByteView::EMPTY))
        {
            self.router().mesh.send(peer, frame);
        }
    }

    fn tell_all(&self, message: &Message) {
        self.router().tell_all(&self.inbox, message, ByteView::EMPTY);
    }

    /// Gives the ticket of the answer.
    pub fn read(&self, piece: Piece) -> u64 {
        let Piece { rank, source, offset, len } = piece;
        let ticket = self.inbox.open_read(piece);
        self.tell(rank, &Message::Read { ticket, source, offset, len });
        ticket
    }

    /// Lets remote ranks read `source` up to `ready`.
    pub fn publish(&self, source: Source, ready: usize) {
        self.inbox.publish(source, ready, |peer, frame| self.router().mesh.send(peer, frame));
        self.poll();
    }

    fn own_call(&self, kind: SlotKind) -> PostedCall {
        let segment = &self.inbox.segment;
        let slot = segment.slot(self.inbox.rank, kind);
        let words = slot.header.call.get();
        let listed = CollectiveCall::list_words(words, segment.ranks()).unwrap_or_default();
        let lists = slot.lists[..listed].iter().map(|word| word.load(Relaxed)).collect();
        PostedCall { slot: kind, words, lists, flags: slot.header.flags.load(Relaxed) }
    }

    pub fn link(&self, buffer_megabytes: u32) {
        self.tell_all(&Message::Link { call: self.own_call(SlotKind::Link), buffer_megabytes });
    }

    /// `posted` is the slot of a collective that starts here, and how much input was copied to it.
    pub fn arrive(&self, barrier: u64, posted: Option<(SlotKind, usize)>) {
        let payload = |(kind, len)| self.inbox.segment.slot(self.inbox.rank, kind).payload.part(0, len);
        let message = Message::Arrive { barrier, call: posted.map(|(kind, _)| self.own_call(kind)) };
        self.router().tell_all(&self.inbox, &message, posted.map_or(ByteView::EMPTY, payload));
    }

    pub fn note_passed(&self, barrier: u64) {
        self.passed.store(barrier, Relaxed);
        self.inbox.segment.group_status().passed.fetch_max(barrier, SeqCst);
    }

    /// Has the remote ranks set their own of these flags.
    #[cold]
    pub fn fail(&self, flags: &[&ErrorFlag], error: &GroupError) {
        let Inbox { segment, rank, .. } = &*self.inbox;
        let flags: BTreeSet<_> = flags.iter().map(|&flag| std::ptr::from_ref(flag)).collect();
        let is_listed = |flag: &ErrorFlag| flags.contains(&std::ptr::from_ref(flag));
        if is_listed(&segment.group_status().error) {
            let arrivals = segment.rank_status(*rank).arrivals.load(Relaxed);
            let at_barrier = Some(arrivals).filter(|&barrier| barrier > self.passed.load(Relaxed));
            let at_barrier = at_barrier.filter(|&barrier| segment.group_status().has_failed_by(barrier));
            self.router().tell_progress(&self.inbox);
            self.tell_all(&Message::FailCollectives { at_barrier, error: shortened(error) });
        }
        for peer in self.ranks() {
            let send = (TransferDirection::Send, segment.channel(*rank, peer));
            for (direction, channel) in [send, (TransferDirection::Receive, segment.channel(peer, *rank))] {
                if is_listed(&channel.error) {
                    self.tell(peer, &Message::FailPair { direction, error: shortened(error) });
                }
            }
        }
    }

    #[cold]
    pub fn tell_deadlock(&self, error: &GroupError) {
        self.tell_all(&Message::Deadlocked { error: shortened(error) });
    }

    pub fn leave(&self) {
        self.router().tell_progress(&self.inbox);
        self.tell_all(&Message::Left);
    }
}

impl Drop for RemoteRanks {
    fn drop(&mut self) {
        self.router().close(self.inbox.group);
    }
}
