//! A Chrome trace file that many processes add to, and that is whole JSON after every event.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::libc;
use sim::host::descriptor::Descriptor;

const HEAD: &str = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";
const TAIL: &str = "\n]}\n";

/// The byte that is locked while an event is added.
const WRITING: i64 = 0;
/// The byte that every process which traces holds a shared lock on.
const PRESENT: i64 = 1;

pub struct TraceFile {
    path: PathBuf,
    file: Descriptor<File>,
}

impl TraceFile {
    /// Empties the file, unless it is to be `continued` or another process is tracing into it. Refuses one that holds
    /// anything but a trace of ours.
    pub fn open(path: &Path, continued: bool) -> io::Result<Self> {
        let kept = Descriptor::new(File::options().read(true).write(true).create(true).truncate(false).open(path)?)?;
        let file = kept.get()?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        locked(file, || {
            let len = file.metadata()?.len();
            let is_empty = len == 0;
            let has_at = |text: &str, offset| {
                let mut found = vec![0; text.len()];
                file.read_exact_at(&mut found, offset).is_ok() && found == text.as_bytes()
            };
            let is_trace = has_at(HEAD, 0) && has_at(TAIL, len - TAIL.len() as u64);
            if !is_empty && !is_trace {
                return Err(io::Error::other(
                    "the file holds something other than a trace; remove it, or name another",
                ));
            }
            let is_alone = lock(file, PRESENT, libc::F_WRLCK, false).is_ok();
            if (is_alone && !continued) || is_empty {
                file.set_len(0)?;
                file.write_all_at([HEAD, TAIL].concat().as_bytes(), 0)?;
            }
            lock(file, PRESENT, libc::F_RDLCK, true)
        })?;
        Ok(Self { path: std::path::absolute(path)?, file: kept })
    }

    /// Puts `events` in place of the closing brackets, in one write. The lock is the process's, hence `&mut`.
    pub fn append(&mut self, events: &[String]) -> io::Result<()> {
        let file = match self.file.get() {
            Ok(file) => file,
            Err(_) => {
                *self = Self::open(&self.path, true)?;
                self.file.get()?
            }
        };
        locked(file, || {
            let end = file.metadata()?.len().saturating_sub(TAIL.len() as u64);
            let comma = if end > HEAD.len() as u64 { "," } else { "" };
            let text = format!("{comma}\n{}{TAIL}", events.join(",\n"));
            file.write_all_at(text.as_bytes(), end).inspect_err(|_| {
                // A full disk must not spoil what is there.
                _ = file.set_len(end).and_then(|()| file.write_all_at(TAIL.as_bytes(), end));
            })
        })
    }
}

fn lock(file: &File, byte: i64, kind: i32, wait: bool) -> io::Result<()> {
    let range = libc::flock { l_type: kind as _, l_whence: libc::SEEK_SET as _, l_start: byte, l_len: 1, l_pid: 0 };
    loop {
        match fcntl(file, if wait { FcntlArg::F_SETLKW(&range) } else { FcntlArg::F_SETLK(&range) }) {
            Err(Errno::EINTR) => {}
            outcome => return Ok(outcome.map(drop)?),
        }
    }
}

fn locked(file: &File, change: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    lock(file, WRITING, libc::F_WRLCK, true)?;
    let outcome = change();
    lock(file, WRITING, libc::F_UNLCK, false).and(outcome)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn the_file_is_whole_json_at_every_step() {
        let temporary = tempfile::NamedTempFile::new().unwrap();
        let path = temporary.path();
        let events = || serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap()["traceEvents"].clone();
        let mut file = TraceFile::open(path, true).unwrap();
        assert_eq!(events(), json!([]));
        file.append(&["1".into(), "2".into()]).unwrap();
        TraceFile::open(path, true).unwrap().append(&["3".into()]).unwrap();
        assert_eq!(events(), json!([1, 2, 3]));
        TraceFile::open(path, false).unwrap();
        assert_eq!(events(), json!([]));
    }
}
