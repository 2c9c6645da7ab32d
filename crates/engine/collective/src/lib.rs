//! Collectives and transfers between the threads and processes of one host. It knows no vendor's names or codes.
//!
//! Ranks meet once, on an abstract socket, and share a board in memory from then on. Each puts its call and the
//! place of its buffers there, and works directly on the others' buffers. Whoever waits for long looks for a dead
//! peer, and for a cycle of ranks that wait for each other.
#![deny(unsafe_code)]

mod algorithm;
#[allow(unsafe_code)]
mod bell;
#[allow(unsafe_code)]
mod board;
mod buffer;
mod call;
mod deadlock;
mod error;
mod group;
mod link;
mod meeting;
mod operation;
mod process;
mod rendezvous;
mod round;
mod transfer;
mod turn;
#[allow(unsafe_code)]
mod view;
mod wait;

use std::hash::{DefaultHasher, Hash, Hasher};

pub use call::{Call, Pattern, Span};
pub use error::{Cause, Error, RunError};
pub use group::{Group, Settings};
pub use operation::{Collective, Direction, Operation, Transfer};
pub use process::{Process, ProcessId};
pub use rendezvous::{Invitation, Place};
pub use turn::Turn;
pub use wait::Caller;

/// One item for each rank. A small group's need no allocation.
type PerRank<T> = smallvec::SmallVec<[T; 4]>;

/// The same in every process that runs this version.
pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), value).hash(&mut hasher);
    hasher.finish()
}
