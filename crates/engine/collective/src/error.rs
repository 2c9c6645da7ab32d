//! Why a group or an operation fails, and what its peers are told. The errors travel between processes as JSON.

use std::io;

use serde::{Deserialize, Serialize};
use sim::memory::{AccessError, MemoryError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// The ranks' calls differ.
    Mismatch,
    /// A rank that is needed has exited, or has left the group.
    PeerLost,
    Deadlock,
    Timeout,
    /// Another rank could not do its part, and has its own error.
    PeerFailed,
    /// The task's stream was aborted or destroyed.
    Aborted,
    /// This rank has left the group.
    Closed,
    /// The rank or the device is taken, or the ranks disagree on the group's size.
    Conflict,
    System,
}

#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct GroupError {
    pub cause: Cause,
    pub message: String,
}

impl GroupError {
    #[cold]
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into() }
    }
}

impl From<io::Error> for GroupError {
    fn from(error: io::Error) -> Self {
        let hint = if error.raw_os_error() == Some(libc::EMFILE) { "; raise `ulimit -n`" } else { "" };
        Self::new(Cause::System, format!("cannot reach the other ranks: {error}{hint}"))
    }
}

impl From<MemoryError> for GroupError {
    fn from(error: MemoryError) -> Self {
        Self::new(Cause::System, error.to_string())
    }
}

/// Why an operation failed.
#[derive(Debug, thiserror::Error)]
pub enum OperationError {
    /// One of this rank's own buffers.
    #[error(transparent)]
    Buffer(#[from] AccessError),
    #[error("the caller gave no usable buffer")]
    BadBuffer,
    #[error(transparent)]
    Group(#[from] GroupError),
}

impl OperationError {
    /// What the ranks that need `rank` are told.
    pub(crate) fn for_peers(&self, rank: &str) -> GroupError {
        match self {
            Self::Group(error) => match error.cause {
                Cause::Closed => {
                    GroupError::new(Cause::PeerLost, format!("{rank} left the group in the middle of a call"))
                }
                Cause::Aborted | Cause::System => {
                    GroupError::new(Cause::PeerFailed, format!("{rank} gave up: {error}"))
                }
                _ => error.clone(),
            },
            Self::Buffer(_) | Self::BadBuffer => {
                GroupError::new(Cause::PeerFailed, format!("{rank} could not use its buffer"))
            }
        }
    }
}

/// "rank 3", or "ranks 0, 2-5".
pub(crate) fn name_ranks(ranks: impl IntoIterator<Item = u32>) -> String {
    let mut ranks: Vec<_> = ranks.into_iter().collect();
    ranks.sort_unstable();
    ranks.dedup();
    let runs = ranks.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, second] => format!("{first}, {second}"),
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    format!("rank{} {}", if ranks.len() == 1 { "" } else { "s" }, runs.collect::<Vec<_>>().join(", "))
}
