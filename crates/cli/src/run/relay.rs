//! Passes a rank's output on in whole lines, each with a label.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use nix::fcntl::{FcntlArg, OFlag, fcntl};

/// A longer line is broken, so that output with no line ends cannot use up our memory.
const LONGEST_LINE: usize = 1 << 20;

pub struct Relay {
    pipe: File,
    label: String,
    to_stderr: bool,
    unfinished: Vec<u8>,
}

impl Relay {
    pub fn new(pipe: impl Into<OwnedFd>, rank: usize, to_stderr: bool) -> io::Result<Self> {
        let pipe = File::from(pipe.into());
        fcntl(&pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        Ok(Self { pipe, label: format!("[rank {rank}] "), to_stderr, unfinished: Vec::new() })
    }

    pub fn pipe(&self) -> BorrowedFd<'_> {
        self.pipe.as_fd()
    }

    /// Passes on one pipeful, and says whether more may come. Dropping the relay when our own reader has gone gives
    /// the rank the `SIGPIPE` that it would get without us.
    pub fn pump(&mut self) -> bool {
        let mut chunk = [0; 64 << 10];
        let count = match self.pipe.read(&mut chunk) {
            Ok(count @ 1..) => count,
            Err(error) => return matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted),
            Ok(0) => return false,
        };
        let whole = chunk[..count].iter().rposition(|&byte| byte == b'\n').map(|end| self.unfinished.len() + end + 1);
        self.unfinished.extend(&chunk[..count]);
        let len = self.unfinished.len();
        self.write(whole.unwrap_or(if len >= LONGEST_LINE { len } else { 0 })).is_ok()
    }

    fn write(&mut self, len: usize) -> io::Result<()> {
        let mut text = Vec::new();
        for line in self.unfinished[..len].split_inclusive(|&byte| byte == b'\n') {
            text.extend([self.label.as_bytes(), line.strip_suffix(b"\n").unwrap_or(line), b"\n"].concat());
        }
        self.unfinished.drain(..len);
        if self.to_stderr { io::stderr().write_all(&text) } else { io::stdout().write_all(&text) }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        _ = self.write(self.unfinished.len());
    }
}
