//! What a rank asks for in a collective, which bytes that moves where, and its encoding in a slot. It has no buffers.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dtype::{DType, ReduceOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectivePattern {
    Barrier,
    AllReduce,
    Reduce,
    Broadcast,
    Scatter,
    AllGather,
    ReduceScatter,
    AlltoAll,
    AllGatherV,
    ReduceScatterV,
    AlltoAllV,
    AlltoAllVC,
}

use CollectivePattern::*;

impl CollectivePattern {
    const ALL: [Self; 12] = [
        Barrier,
        AllReduce,
        Reduce,
        Broadcast,
        Scatter,
        AllGather,
        ReduceScatter,
        AlltoAll,
        AllGatherV,
        ReduceScatterV,
        AlltoAllV,
        AlltoAllVC,
    ];

    /// Whether its blocks are listed one by one.
    pub fn is_listed(self) -> bool {
        matches!(self, AllGatherV | ReduceScatterV | AlltoAllV | AlltoAllVC)
    }
}

/// A block of a buffer, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub offset: usize,
    pub len: usize,
}

impl Span {
    pub fn end(self) -> usize {
        self.offset.saturating_add(self.len)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CollectiveCall {
    pub pattern: CollectivePattern,
    /// Elements in a block. 0 if the blocks are listed.
    pub count: usize,
    /// Elements from one rank's block to the next. It is the one number on which ranks need not agree.
    pub stride: usize,
    pub input: DType,
    pub output: DType,
    pub op: Option<ReduceOp>,
    pub root: Option<u32>,
    /// Where the input lies in the rank's window, for hardware that needs it at one place in all.
    pub window_offset: Option<u64>,
    /// If the blocks are listed: for each rank, its block in the input.
    pub sends: Vec<Span>,
    /// If the blocks are listed: for each rank, the place of its block in the output.
    pub receives: Vec<Span>,
}

impl CollectiveCall {
    pub(crate) const WORDS: usize = 4;
    pub(crate) const WORDS_PER_RANK: usize = 4;

    pub fn new(pattern: CollectivePattern, count: usize, element: DType) -> Self {
        Self {
            pattern,
            count,
            stride: count,
            input: element,
            output: element,
            op: None,
            root: None,
            window_offset: None,
            sends: Vec::new(),
            receives: Vec::new(),
        }
    }

    #[inline]
    fn block(&self, index: u32, element: DType) -> Span {
        let bytes = |elements: usize| elements.saturating_mul(element.size());
        Span { offset: bytes(self.stride).saturating_mul(index as usize), len: bytes(self.count) }
    }

    /// The block of `rank`'s input that `to` gets.
    #[inline]
    pub fn sent(&self, rank: u32, to: u32) -> Span {
        let is_root = self.root == Some(rank);
        match self.pattern {
            AllReduce | Reduce | AllGather => self.block(0, self.input),
            ReduceScatter | AlltoAll => self.block(to, self.input),
            Broadcast if is_root && to != rank => self.block(0, self.input),
            Scatter if is_root => self.block(to, self.input),
            Barrier | Broadcast | Scatter => Span::default(),
            AllGatherV | ReduceScatterV | AlltoAllV | AlltoAllVC => self.sends[to as usize],
        }
    }

    /// The block of `rank`'s output that `from` contributes to.
    #[inline]
    pub fn received(&self, rank: u32, from: u32) -> Span {
        let from_root = self.root == Some(from);
        match self.pattern {
            AllReduce | ReduceScatter => self.block(0, self.output),
            AllGather | AlltoAll => self.block(from, self.output),
            Reduce if self.root == Some(rank) => self.block(0, self.output),
            Broadcast if from_root && from != rank => self.block(0, self.output),
            Scatter if from_root => self.block(0, self.output),
            Barrier | Reduce | Broadcast | Scatter => Span::default(),
            AllGatherV | ReduceScatterV | AlltoAllV | AlltoAllVC => self.receives[from as usize],
        }
    }

    /// The bytes that `rank`'s input and output must have.
    pub fn sizes(&self, rank: u32, ranks: u32) -> [usize; 2] {
        let end = |span: Span| if span.len == 0 { 0 } else { span.end() };
        (0..ranks).fold([0, 0], |[input, output], peer| {
            [input.max(end(self.sent(rank, peer))), output.max(end(self.received(rank, peer)))]
        })
    }

    #[inline]
    pub(crate) fn to_words(&self) -> [u64; Self::WORDS] {
        let op = self.op.map_or(u8::MAX, |op| op as u8);
        let kinds = u32::from_le_bytes([self.pattern as u8, self.input as u8, self.output as u8, op]);
        let head = u64::from(kinds) << 32 | u64::from(self.root.unwrap_or(u32::MAX));
        [head, self.count as u64, self.window_offset.unwrap_or(u64::MAX), self.stride as u64]
    }

    /// How many words of lists go with the call that `words` encode, if they encode one.
    pub(crate) fn list_words([head, ..]: [u64; Self::WORDS], ranks: usize) -> Option<usize> {
        let [pattern, input, output, _] = ((head >> 32) as u32).to_le_bytes().map(usize::from);
        let pattern = CollectivePattern::ALL.get(pattern).filter(|_| input.max(output) < DType::ALL.len())?;
        Some(if pattern.is_listed() { ranks * Self::WORDS_PER_RANK } else { 0 })
    }

    pub(crate) fn write_lists(&self, lists: &[AtomicU64]) {
        let words = self.sends.iter().chain(&self.receives).flat_map(|span| [span.offset, span.len]);
        words.zip(lists).for_each(|(value, word)| word.store(value as u64, Relaxed));
    }

    #[inline]
    pub(crate) fn read([head, count, window_offset, stride]: [u64; Self::WORDS], lists: &[AtomicU64]) -> Self {
        let [pattern, input, output, op] = ((head >> 32) as u32).to_le_bytes().map(usize::from);
        let mut call = Self {
            stride: stride as usize,
            output: DType::ALL[output],
            op: ReduceOp::ALL.get(op).copied(),
            root: Some(head as u32).filter(|&root| root != u32::MAX),
            window_offset: Some(window_offset).filter(|&offset| offset != u64::MAX),
            ..Self::new(CollectivePattern::ALL[pattern], count as usize, DType::ALL[input])
        };
        if call.pattern.is_listed() {
            let span = |[offset, len]: &[AtomicU64; 2]| Span {
                offset: offset.load(Relaxed) as usize,
                len: len.load(Relaxed) as usize,
            };
            let (sends, receives) = lists.as_chunks().0.split_at(lists.len() / Self::WORDS_PER_RANK);
            call.sends = sends.iter().map(span).collect();
            call.receives = receives.iter().map(span).collect();
        }
        call
    }

    /// Whether the calls of all ranks, in order, make one collective.
    pub(crate) fn agree(calls: &[Self]) -> bool {
        let first = &calls[0];
        let alike = |call: &Self| {
            call.to_words()[..3] == first.to_words()[..3]
                && (call.pattern != AllGatherV || call.receives == first.receives)
                && (call.pattern != ReduceScatterV || call.sends == first.sends)
        };
        calls.iter().all(alike) && Self::unequal_pair(calls).is_none()
    }

    /// A sender and a receiver that list different sizes for the block between them.
    pub(crate) fn unequal_pair(calls: &[Self]) -> Option<(usize, usize)> {
        calls.iter().enumerate().find_map(|(from, call)| {
            let differs = |(sent, to): (&Span, &Self)| to.receives.get(from).is_some_and(|room| room.len != sent.len);
            Some((from, call.sends.iter().zip(calls).position(differs)?))
        })
    }
}

impl fmt::Display for CollectiveCall {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pattern, count, input, output, sends, receives, .. } = self;
        let list = |spans: &[Span], element: &DType, field: fn(&Span) -> usize| {
            spans.iter().map(|span| field(span) / element.size()).collect::<Vec<_>>()
        };
        let sent = list(sends, input, |span| span.len);
        let received = list(receives, output, |span| span.len);
        write!(out, "{pattern:?}(")?;
        match pattern {
            Barrier => return out.write_str(")"),
            AllGatherV => {
                let places = list(receives, output, |span| span.offset);
                write!(out, "send count {}, receive counts {received:?} at {places:?}", sent[0])
            }
            ReduceScatterV => {
                let places = list(sends, input, |span| span.offset);
                write!(out, "send counts {sent:?} at {places:?}, receive count {}", received[0])
            }
            AlltoAllV | AlltoAllVC => write!(out, "send counts {sent:?}, receive counts {received:?}"),
            _ => write!(out, "count {count}"),
        }?;
        write!(out, ", {input}")?;
        if output != input {
            write!(out, " into {output}")?;
        }
        if let Some(op) = self.op {
            write!(out, ", {op}")?;
        }
        if let Some(root) = self.root {
            write!(out, ", root {root}")?;
        }
        if let Some(offset) = self.window_offset {
            write!(out, ", at byte {offset} of the window")?;
        }
        out.write_str(")")
    }
}
