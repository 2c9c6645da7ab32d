//! Reads remote ranks' buffers. Only a few pieces are asked for at a time, so memory does not grow with a message.

use std::collections::VecDeque;

use network::Frame;

use crate::call::Span;
use crate::error::GroupError;
use crate::operation::Sequence;
use crate::remote::{Piece, RemoteRanks, Source};
use crate::segment::ErrorFlag;
use crate::wait::{Awaited, Condition, Waiter};

/// `span` in parts of at most `step` bytes.
pub fn parts(span: Span, step: usize) -> impl Iterator<Item = Span> + Clone {
    (span.offset..span.end()).step_by(step).map(move |offset| Span { offset, len: step.min(span.end() - offset) })
}

pub fn pieces(rank: u32, source: Source, span: Span) -> impl Iterator<Item = Piece> + Clone {
    parts(span, Frame::DATA).map(move |Span { offset, len }| Piece { rank, source, offset, len })
}

pub struct Fetch<'a, Pieces> {
    waiter: &'a Waiter<'a>,
    remote: &'a RemoteRanks,
    /// The sequence of the owners' calls, and the flag that ends it.
    sequence: Sequence,
    error: &'a ErrorFlag,
    unasked: Pieces,
    asked: VecDeque<(u64, Piece)>,
}

impl<'a, Pieces: Iterator<Item = Piece>> Fetch<'a, Pieces> {
    pub fn start(
        waiter: &'a Waiter<'a>,
        remote: &'a RemoteRanks,
        (sequence, error): (Sequence, &'a ErrorFlag),
        pieces: Pieces,
        ahead: usize,
    ) -> Self {
        let mut fetch = Self { waiter, remote, sequence, error, unasked: pieces, asked: VecDeque::new() };
        (0..ahead).for_each(|_| fetch.ask());
        fetch
    }

    fn ask(&mut self) {
        self.asked.extend(self.unasked.next().map(|piece| (self.remote.read(piece), piece)));
    }

    /// The pieces come in their order.
    pub fn next_piece(&mut self) -> Result<Option<(Piece, Frame)>, GroupError> {
        let Some(&(ticket, piece)) = self.asked.front() else { return Ok(None) };
        let group = self.waiter.group;
        self.waiter.wait(&group.segment.rank_status(group.rank).futex, self)?;
        self.asked.pop_front();
        self.ask();
        Ok(self.remote.inbox.close_read(ticket).map(|frame| (piece, frame)))
    }
}

impl<Pieces> Condition for Fetch<'_, Pieces> {
    fn is_met(&self) -> bool {
        self.remote.inbox.is_answered(self.asked[0].0)
    }

    fn awaited(&self) -> Awaited {
        Awaited::OtherHosts
    }

    fn raised_error(&self) -> Option<&ErrorFlag> {
        Some(self.error).filter(|flag| flag.is_set())
    }

    fn needs(&self) -> Vec<(u32, Sequence)> {
        vec![(self.asked[0].1.rank, self.sequence)]
    }
}

impl<Pieces> Drop for Fetch<'_, Pieces> {
    fn drop(&mut self) {
        self.asked.iter().for_each(|&(ticket, _)| _ = self.remote.inbox.close_read(ticket));
    }
}
