//! The table of what this process exports, and who may import it. It touches no socket.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::net::UnixListener;
use std::sync::Arc;

use crate::host::descriptor::Descriptor;
use crate::memory::{Extent, MemoryError};

/// Names one export on this host. It is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Token(pub u64);

impl Token {
    /// The number in the name of the exporter's socket.
    pub(super) fn exporter(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

#[derive(Clone)]
pub struct SharedExtent {
    pub extent: Extent,
    /// What the exporter says of the bytes, in its own terms.
    pub note: [u32; 4],
}

#[derive(Debug, thiserror::Error)]
pub enum ShareError {
    #[error("it names nothing that is exported: it is mistyped, or its owner has closed it or exited")]
    Unknown,
    #[error("its owner has not put process {0} on the allow-list")]
    NotAllowed(u32),
    #[error("cannot reach the other process: {0}")]
    System(#[from] io::Error),
    #[error(transparent)]
    Memory(#[from] MemoryError),
}

pub(super) struct Export {
    pub shared: SharedExtent,
    /// `None` lets any process of the user import it.
    pub allowed: Option<Vec<i32>>,
}

#[derive(Default)]
pub(super) struct ExportTable {
    /// Our socket and the number in its name, once we listen.
    pub listener: Option<(Arc<Descriptor<UnixListener>>, u32)>,
    pub exports: BTreeMap<Token, Export>,
    /// What others were using when we lost sight of them: at exit, or because the program closed the socket.
    pub in_use_for_ever: Vec<SharedExtent>,
}

impl ExportTable {
    /// The export, if process `pid` may have it.
    pub fn get(&self, token: Token, pid: i32) -> Result<SharedExtent, ShareError> {
        let export = self.exports.get(&token).ok_or(ShareError::Unknown)?;
        let is_listed = export.allowed.as_ref().is_none_or(|pids| pids.contains(&pid));
        if !is_listed && pid as u32 != std::process::id() {
            return Err(ShareError::NotAllowed(pid as u32));
        }
        Ok(export.shared.clone())
    }
}
