//! One rank's end of what its group's remote ranks send: it writes their state to the segment's mirror, answers their
//! reads, and keeps the answers to its own. It never waits.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use network::Frame;
use parking_lot::Mutex;
use sim::memory::Bytes;

use super::message::{Message, PostedCall, Source};
use crate::call::Span;
use crate::futex::now;
use crate::operation::TransferDirection;
use crate::segment::{Channel, Segment};
use crate::view::ByteView;

/// Pieces that a reader asks for ahead, which keeps a link busy.
pub const AHEAD: usize = 4;

/// Some bytes of a remote rank's buffer, which fit in a frame.
#[derive(Clone, Copy)]
pub struct Piece {
    pub rank: u32,
    pub source: Source,
    pub offset: usize,
    pub len: usize,
}

/// A peer's read of one of this rank's buffers.
struct Request {
    peer: u32,
    ticket: u64,
    span: Span,
}

struct Offered {
    bytes: Arc<Bytes>,
    /// Reads that end beyond this wait.
    ready: usize,
    waiting: Vec<Request>,
}

#[derive(Default)]
struct Reads {
    last_ticket: u64,
    open: BTreeMap<u64, (Piece, Option<Frame>)>,
}

pub struct Inbox {
    pub group: u64,
    pub rank: u32,
    pub segment: Arc<Segment>,
    /// For each remote rank, its number in the connections.
    pub peers: BTreeMap<u32, u32>,
    /// The other way round.
    ranks: BTreeMap<u32, u32>,
    offers: Mutex<BTreeMap<Source, Offered>>,
    reads: Mutex<Reads>,
}

/// Remote ranks may read a buffer until this is dropped. What they get was copied before that.
pub struct Offer<'a> {
    inbox: &'a Inbox,
    source: Source,
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        self.inbox.offers.lock().remove(&self.source);
    }
}

impl Inbox {
    pub fn new(group: u64, rank: u32, segment: Arc<Segment>, peers: BTreeMap<u32, u32>) -> Self {
        let ranks = peers.iter().map(|(&rank, &peer)| (peer, rank)).collect();
        Self { group, rank, segment, peers, ranks, offers: Mutex::default(), reads: Mutex::default() }
    }

    /// A buffer that has yet to be computed can be read only as far as [`Self::publish`] has said.
    pub fn offer(&self, source: Source, bytes: Arc<Bytes>) -> Offer<'_> {
        let ready = if matches!(source, Source::PartialSum | Source::Result) { 0 } else { bytes.size() };
        self.offers.lock().insert(source, Offered { bytes, ready, waiting: Vec::new() });
        Offer { inbox: self, source }
    }

    /// Answers the reads that end by `ready`, now and from now on.
    pub fn publish(&self, source: Source, ready: usize, send: impl FnMut(u32, Frame)) {
        if let Some(offered) = self.offers.lock().get_mut(&source) {
            offered.ready = ready;
            self.answer(offered, send);
        }
    }

    fn answer(&self, Offered { bytes, ready, waiting }: &mut Offered, mut send: impl FnMut(u32, Frame)) {
        for Request { peer, ticket, span } in waiting.extract_if(.., |request| request.span.end() <= *ready) {
            let piece = ByteView::of(bytes).part(span.offset, span.len);
            send(peer, Message::Data { ticket }.encode(self.group, piece).expect("a valid read fits in a frame"));
        }
    }

    /// Gives the ticket under which the piece is expected.
    pub fn open_read(&self, piece: Piece) -> u64 {
        let mut reads = self.reads.lock();
        reads.last_ticket += 1;
        let ticket = reads.last_ticket;
        reads.open.insert(ticket, (piece, None));
        ticket
    }

    pub fn is_answered(&self, ticket: u64) -> bool {
        self.reads.lock().open.get(&ticket).is_some_and(|(_, answer)| answer.is_some())
    }

    pub fn close_read(&self, ticket: u64) -> Option<Frame> {
        self.reads.lock().open.remove(&ticket)?.1
    }

    pub fn have_all_arrived(&self, barrier: u64) -> bool {
        self.peers.keys().all(|&rank| self.segment.rank_status(rank).arrivals.load(SeqCst) >= barrier)
    }

    /// The channel on which `rank` does that with this one.
    fn channel(&self, rank: u32, direction: TransferDirection) -> &Channel {
        match direction {
            TransferDirection::Send => self.segment.channel(rank, self.rank),
            TransferDirection::Receive => self.segment.channel(self.rank, rank),
        }
    }

    /// `None` if no rank would send that.
    pub fn apply(&self, peer: u32, message: Message, mut payload: Frame, send: impl FnMut(u32, Frame)) -> Option<()> {
        let segment = &self.segment;
        let rank = *self.ranks.get(&peer).filter(|_| message.is_valid(segment.ranks(), payload.len()))?;
        let status = segment.rank_status(rank);
        let group_status = segment.group_status();
        match message {
            Message::Link { call, buffer_megabytes } => {
                self.store(rank, call, &mut payload);
                status.buffer_megabytes.store(buffer_megabytes, SeqCst);
                status.linked.store(true, SeqCst);
            }
            Message::LinkPair { direction, message, buffer_megabytes } => {
                let channel = self.channel(rank, direction);
                status.buffer_megabytes.store(buffer_megabytes, SeqCst);
                channel.first[direction as usize].set(message);
                channel.linked[direction as usize].store(true, SeqCst);
            }
            Message::Arrive { barrier, call } => {
                if let Some(call) = call {
                    self.store(rank, call, &mut payload);
                }
                status.arrivals.store(barrier, SeqCst);
                if self.have_all_arrived(barrier) {
                    segment.rank_status(self.rank).futex.wake();
                }
                return Some(());
            }
            Message::Posted { message } => {
                let channel = self.channel(rank, TransferDirection::Send);
                channel.message.set(message);
                channel.posted.fetch_add(1, SeqCst);
            }
            Message::Taken => _ = self.channel(rank, TransferDirection::Receive).taken.fetch_add(1, SeqCst),
            Message::Read { ticket, source, offset, len } => {
                let mut offers = self.offers.lock();
                // Without an offer this rank has given up, and the reader is about to hear why.
                let Some(offered) = offers.get_mut(&source) else { return Some(()) };
                if offset + len > offered.bytes.size() || offered.waiting.len() >= AHEAD * self.peers.len() {
                    return None;
                }
                offered.waiting.push(Request { peer, ticket, span: Span { offset, len } });
                self.answer(offered, send);
                return Some(());
            }
            Message::Data { ticket } => {
                if let Some((piece, answer)) = self.reads.lock().open.get_mut(&ticket) {
                    *answer = Some((piece.rank == rank && piece.len == payload.len()).then_some(payload)?);
                }
            }
            Message::Passed { barrier } => _ = group_status.passed.fetch_max(barrier, SeqCst),
            Message::FailCollectives { at_barrier, error } => {
                at_barrier.into_iter().for_each(|barrier| group_status.fail_barrier(barrier));
                segment.set_error(&group_status.error, &error);
            }
            Message::FailPair { direction, error } => segment.set_error(&self.channel(rank, direction).error, &error),
            Message::Deadlocked { error } => {
                segment.set_error(&status.deadlock, &error);
                status.deadlocked_at.store(now(), SeqCst);
            }
            Message::Left => {
                status.left.store(true, SeqCst);
                group_status.departures.fetch_add(1, SeqCst);
            }
            Message::Query { .. } | Message::Answer { .. } => return None,
        }
        segment.rank_status(self.rank).futex.wake();
        Some(())
    }

    fn store(&self, rank: u32, call: PostedCall, payload: &mut [u8]) {
        let slot = self.segment.slot(rank, call.slot);
        slot.header.call.set(call.words);
        slot.header.flags.store(call.flags, Relaxed);
        slot.lists.iter().zip(call.lists).for_each(|(word, value)| word.store(value, Relaxed));
        slot.payload.part(0, payload.len()).copy_from(ByteView::of_slice(payload));
    }
}

#[cfg(test)]
mod tests {
    use sim::memory::SharedFile;

    use super::super::message::tests::samples;
    use super::*;
    use crate::call::CollectiveCall;
    use crate::operation::Transfer;
    use crate::segment::{SegmentFile, SlotKind};

    /// Rank 0 of two, which offers 32 bytes and expects 8.
    fn with_inbox(test: impl FnOnce(&Inbox)) {
        let file = SegmentFile::new(SharedFile::create("test").unwrap(), 2).unwrap();
        let inbox = Inbox::new(9, 0, Arc::new(file.segment(9, vec![false, true]).unwrap()), [(1, 1)].into());
        let _offer = inbox.offer(Source::Input, Arc::new(SharedFile::create("test").unwrap().map(0, 32).unwrap()));
        inbox.open_read(Piece { rank: 1, source: Source::Input, offset: 0, len: 8 });
        test(&inbox);
    }

    fn deliver(inbox: &Inbox, bytes: &[u8]) -> Option<()> {
        let mut frame = Frame::from(bytes);
        let (_, message) = Message::decode(&mut frame)?;
        inbox.apply(1, message, frame, |_, _| {})
    }

    #[test]
    fn a_read_stays_inside_the_offered_buffer() {
        with_inbox(|inbox| {
            for (offset, len, is_inside) in [(0, 32, true), (31, 1, true), (31, 2, false), (usize::MAX, 2, false)] {
                let mut is_answered = false;
                let read = Message::Read { ticket: 1, source: Source::Input, offset, len };
                let outcome = inbox.apply(1, read, Frame::with_capacity(0), |_, _| is_answered = true);
                assert_eq!((outcome.is_some(), is_answered), (is_inside, is_inside), "{offset} {len}");
            }
        });
    }

    #[test]
    fn a_result_is_read_only_once_it_is_there() {
        with_inbox(|inbox| {
            let _offer = inbox.offer(Source::Result, Arc::new(SharedFile::create("test").unwrap().map(0, 64).unwrap()));
            let read = |ticket| {
                let read = Message::Read { ticket, source: Source::Result, offset: 8 * ticket as usize, len: 8 };
                inbox.apply(1, read, Frame::with_capacity(0), |_, _| panic!("nothing is ready"))
            };
            assert!((0..AHEAD as u64).all(|ticket| read(ticket).is_some()));
            assert!(read(AHEAD as u64).is_none(), "no reader is that far ahead");
            let mut tickets = Vec::new();
            inbox.publish(Source::Result, 23, |_, mut frame| match Message::decode(&mut frame) {
                Some((_, Message::Data { ticket })) => tickets.push(ticket),
                other => panic!("{other:?}"),
            });
            assert_eq!(tickets, [0, 1]);
        });
    }

    #[test]
    fn mangled_frames_are_refused_or_leave_a_readable_segment() {
        with_inbox(|inbox| {
            let samples = samples();
            assert!(samples.iter().all(|sample| deliver(inbox, sample).is_some()));
            let mut random = fastrand::Rng::with_seed(22);
            let mut refused = 0;
            for _ in 0..50_000 {
                let mut bytes = samples[random.usize(..samples.len())].clone();
                for _ in 0..random.usize(1..4) {
                    let at = random.usize(..bytes.len());
                    match random.u8(..4) {
                        0 => bytes.insert(at, 0xff),
                        1 => _ = bytes.remove(at),
                        _ => bytes[at] = random.u8(..),
                    }
                }
                refused += u32::from(deliver(inbox, &bytes).is_none());
                for slot in [SlotKind::Even, SlotKind::Odd, SlotKind::Link].map(|kind| inbox.segment.slot(1, kind)) {
                    assert!(!CollectiveCall::read(slot.header.call.get(), slot.lists).to_string().is_empty());
                }
                let message = inbox.segment.channel(1, 0).message.get();
                assert!(Transfer::describe(TransferDirection::Send, 0, message).starts_with("Send"));
            }
            assert!((10_000..49_000).contains(&refused), "{refused}");
        });
    }
}
