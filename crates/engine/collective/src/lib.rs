//! Collectives and transfers between the threads and processes of one host. It knows no vendor's names or codes.
//!
//! Ranks find each other once, on an abstract socket (`rendezvous`), and share a segment of memory from then on
//! (`segment`). Each puts its call and the location of its buffers there, and works directly on the others' buffers
//! (`protocol`, `transfer`). A rank that waits for long looks for a dead peer (`wait`), and for a cycle of ranks that
//! wait for each other (`deadlock`).
#![deny(unsafe_code)]

mod algorithm;
mod barrier;
mod buffer;
mod call;
mod deadlock;
mod error;
mod fingerprint;
#[allow(unsafe_code)]
mod futex;
mod group;
mod link;
mod operation;
mod pending;
mod process;
mod protocol;
mod queued;
mod rendezvous;
mod round;
#[allow(unsafe_code)]
mod segment;
mod transfer;
#[allow(unsafe_code)]
mod view;
mod wait;
mod window;

pub use call::{CollectiveCall, CollectivePattern, Span};
pub use error::{Cause, GroupError, OperationError};
pub use fingerprint::fingerprint;
pub use group::{Group, GroupSettings, RankPlacement};
pub use operation::{Collective, Operation, Transfer, TransferDirection};
pub use process::{Process, ProcessId};
pub use queued::QueuedOperation;
pub use rendezvous::JoinRequest;
pub use wait::Caller;
