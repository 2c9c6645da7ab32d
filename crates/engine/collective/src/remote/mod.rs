//! The ranks of a group that are on other hosts.
//!
//! What a rank writes to its segment, it also sends to each of them (`message`). They write it to a mirror of their
//! own (`inbox`), so the protocols read every rank alike. Buffers are not sent: their readers ask for them piece by
//! piece. A group and those split from it share one set of connections (`router`).

mod inbox;
mod message;
mod ranks;
mod router;

pub use inbox::{AHEAD, Offer, Piece};
pub use message::{Message, Source};
pub use ranks::RemoteRanks;
pub use router::Connections;
