//! What ranks of different hosts tell each other, and its bytes: a payload, which comes first so that it is aligned,
//! then the group's id and the message in postcard's format, then the payload's length. Admission has compared versions.

use dtype::DType;
use network::Frame;
use serde::{Deserialize, Serialize};

use crate::call::CollectiveCall;
use crate::error::GroupError;
use crate::operation::TransferDirection;
use crate::segment::{PAYLOAD, SlotKind};
use crate::view::ByteView;

/// A buffer that a peer may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Source {
    Input,
    /// The output, while it holds the sum of this host's ranks and those before.
    PartialSum,
    /// The output of an AllReduce.
    Result,
    /// That of a send to this rank.
    SentTo(u32),
}

/// A call slot. Its copy of the input is the payload.
#[derive(Debug, Serialize, Deserialize)]
pub struct PostedCall {
    pub slot: SlotKind,
    pub words: [u64; CollectiveCall::WORDS],
    pub lists: Vec<u64>,
    pub flags: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    /// The sender's first collective.
    Link {
        call: PostedCall,
        buffer_megabytes: u32,
    },
    /// Its first transfer in one direction.
    LinkPair {
        direction: TransferDirection,
        message: [u64; 2],
        buffer_megabytes: u32,
    },
    /// It has come to a barrier. The first of a collective has the call.
    Arrive {
        barrier: u64,
        call: Option<PostedCall>,
    },
    /// It has a send for the receiver.
    Posted {
        message: [u64; 2],
    },
    /// It has read the receiver's send.
    Taken,
    Read {
        ticket: u64,
        source: Source,
        offset: usize,
        len: usize,
    },
    /// The payload answers a `Read`.
    Data {
        ticket: u64,
    },
    /// It has passed this barrier, so every rank has come to it.
    Passed {
        barrier: u64,
    },
    /// The collectives have ended, perhaps at a barrier that the sender had come to.
    FailCollectives {
        at_barrier: Option<u64>,
        error: GroupError,
    },
    FailPair {
        direction: TransferDirection,
        error: GroupError,
    },
    Deadlocked {
        error: GroupError,
    },
    Left,
    /// The payload is a question for the receiver's process.
    Query {
        ticket: u64,
    },
    Answer {
        ticket: u64,
    },
}

impl Message {
    /// `None` if it is too long for a frame.
    pub fn encode(&self, group: u64, payload: ByteView) -> Option<Frame> {
        let mut frame = Frame::with_capacity(payload.len() + Frame::MAX - Frame::DATA);
        payload.append_to(&mut frame);
        *frame = postcard::to_extend(&(group, self), std::mem::take(&mut *frame)).ok()?;
        frame.extend((payload.len() as u32).to_le_bytes());
        (frame.len() <= Frame::MAX).then_some(frame)
    }

    /// Gives the group's id and the message, and leaves the payload in `frame`.
    pub fn decode(frame: &mut Vec<u8>) -> Option<(u64, Self)> {
        let (rest, len) = frame.split_last_chunk()?;
        let len = u32::from_le_bytes(*len) as usize;
        let (decoded, left_over) = postcard::take_from_bytes(rest.get(len..)?).ok()?;
        if !left_over.is_empty() {
            return None;
        }
        frame.truncate(len);
        Some(decoded)
    }

    /// Whether its numbers can be used as indexes and lengths in a group of `ranks`.
    pub fn is_valid(&self, ranks: usize, payload: usize) -> bool {
        match self {
            Self::Link { call, .. } | Self::Arrive { call: Some(call), .. } => {
                payload <= PAYLOAD && CollectiveCall::list_words(call.words, ranks) == Some(call.lists.len())
            }
            Self::LinkPair { message: [_, element], .. } | Self::Posted { message: [_, element] } => {
                *element < DType::ALL.len() as u64
            }
            Self::Read { offset, len, .. } => *len <= Frame::DATA && offset.checked_add(*len).is_some(),
            _ => true,
        }
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::call::CollectivePattern;
    use crate::error::Cause;

    /// The frames of a rank in a group of two.
    pub fn samples() -> Vec<Vec<u8>> {
        let call = |pattern: CollectivePattern, slot| PostedCall {
            slot,
            words: CollectiveCall::new(pattern, 2, DType::F32).to_words(),
            lists: if pattern.is_listed() { vec![4; 8] } else { Vec::new() },
            flags: 1,
        };
        let error = || GroupError::new(Cause::Timeout, "late");
        let messages = [
            Message::Link { call: call(CollectivePattern::AlltoAllV, SlotKind::Link), buffer_megabytes: 200 },
            Message::LinkPair { direction: TransferDirection::Send, message: [3, 1], buffer_megabytes: 200 },
            Message::Arrive { barrier: 1, call: Some(call(CollectivePattern::AllReduce, SlotKind::Odd)) },
            Message::Posted { message: [3, 1] },
            Message::Taken,
            Message::Read { ticket: 1, source: Source::Input, offset: 8, len: 16 },
            Message::Data { ticket: 1 },
            Message::Passed { barrier: 1 },
            Message::FailCollectives { at_barrier: Some(1), error: error() },
            Message::FailPair { direction: TransferDirection::Receive, error: error() },
            Message::Deadlocked { error: error() },
            Message::Left,
        ];
        messages.iter().map(|message| message.encode(9, ByteView::of_slice(&mut [5; 8])).unwrap().to_vec()).collect()
    }

    /// If this changes, so must the version that admission compares.
    #[test]
    fn the_bytes_of_a_message() {
        let read = Message::Read { ticket: 300, source: Source::SentTo(2), offset: 1, len: 3 };
        let mut frame = read.encode(9, ByteView::of_slice(&mut [7, 8])).unwrap();
        assert_eq!(*frame, [7, 8, 9, 5, 0xac, 2, 3, 2, 1, 3, 2, 0, 0, 0]);
        assert!(matches!(Message::decode(&mut frame), Some((9, Message::Read { ticket: 300, len: 3, .. }))));
        assert_eq!(*frame, [7, 8]);
    }

    #[test]
    fn a_frame_holds_a_whole_piece_and_no_more() {
        let data = |len| Message::Data { ticket: u64::MAX }.encode(u64::MAX, ByteView::of_slice(&mut vec![0; len]));
        assert!(data(Frame::DATA).is_some() && data(Frame::MAX).is_none());
    }
}
