//! Collectives and transfers between threads, processes and hosts. It knows no vendor's names or codes.
//!
//! Ranks find each other once, on an abstract socket (`rendezvous`), and share a segment of memory from then on
//! (`segment`). Each puts its call and the location of its buffers there, and works directly on the others' buffers
//! (`protocol`, `transfer`). A rank that waits for long looks for a dead peer (`wait`), and for a cycle of ranks that
//! wait for each other (`deadlock`). Kernels may also work in their peers' windows (`window`), and wait by `polling`.
//!
//! Ranks of several hosts meet over the network first (`hosts`). Each host then has a segment of its own, and each rank
//! mirrors what the ranks of the other hosts would have written there (`remote`).
#![deny(unsafe_code)]

mod algorithm;
mod algorithm_across_hosts;
mod barrier;
mod buffer;
mod call;
mod chain;
mod deadlock;
mod error;
mod fetch;
mod fingerprint;
#[allow(unsafe_code)]
mod futex;
mod group;
mod hosts;
mod join;
mod lineage;
mod lingering;
mod link;
mod operation;
mod pending;
mod polling;
mod process;
mod protocol;
mod queued;
mod remote;
mod rendezvous;
mod round;
#[allow(unsafe_code)]
mod segment;
mod transfer;
#[allow(unsafe_code)]
mod view;
mod wait;
mod window;
mod yielding;

pub use call::{CollectiveCall, CollectivePattern, Span};
pub use error::{Cause, GroupError, OperationError};
pub use fingerprint::fingerprint;
pub use group::{Group, GroupSettings, RankPlacement};
pub use hosts::{NetworkRequest, RootState, start_root};
pub use lineage::Lineage;
pub use operation::{Collective, Operation, Transfer, TransferDirection};
pub use polling::PollingKernel;
pub use process::{Process, ProcessId};
pub use queued::QueuedOperation;
pub use rendezvous::JoinRequest;
pub use wait::Caller;
