//! How a process is named among its peers, and the address of its sockets.

use std::io;
use std::os::unix::net::SocketAddr;

use serde::{Deserialize, Serialize};
use sim::host::socket;

/// Unlike a pid it is never reused, and means the same in every PID namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProcessId(pub u64);

impl ProcessId {
    pub(super) fn address(self) -> io::Result<SocketAddr> {
        socket::address(&format!("process/{:016x}", self.0))
    }
}
