//! The messages between importer and exporter, and the importer's side of the exchange.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::sync::Arc;
use std::time::Duration;

use super::exports::{ShareError, SharedExtent, Token};
use crate::host::descriptor::Descriptor;
use crate::host::socket;
use crate::memory::{Extent, FileRange};

/// A stopped exporter must not hang its importers for ever.
const TIMEOUT: Duration = Duration::from_secs(30);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

const GRANTED: u64 = 0;
const UNKNOWN: u64 = 1;
const NOT_ALLOWED: u64 = 2;

/// The status, the storage's offset and size, the extent's offset and size, the offset of the marks, and the note.
type Answer = [[u8; 8]; 10];
const NO_MARKS: u64 = u64::MAX;

/// Never zero.
pub fn random() -> io::Result<u32> {
    Ok((socket::random()? as u32).max(1))
}

pub fn address(exporter: u32) -> io::Result<SocketAddr> {
    socket::address(&format!("{exporter:08x}"))
}

pub fn answer(connection: &UnixStream, outcome: &Result<SharedExtent, ShareError>) -> io::Result<()> {
    let mut words = [0; 10];
    let mut file = None;
    match outcome {
        Ok(SharedExtent { extent: Extent { storage, offset, len }, note }) => {
            words[..6].copy_from_slice(&[
                GRANTED,
                storage.offset(),
                storage.size() as u64,
                *offset as u64,
                *len as u64,
                storage.marks_offset().unwrap_or(NO_MARKS),
            ]);
            words[6..].copy_from_slice(&note.map(u64::from));
            file = Some(storage.file().map_err(io::Error::other)?);
        }
        Err(ShareError::NotAllowed(_)) => words[0] = NOT_ALLOWED,
        Err(_) => words[0] = UNKNOWN,
    }
    let bytes: Answer = words.map(u64::to_ne_bytes);
    socket::send(connection, bytes.as_flattened(), file)
}

pub fn request(token: Token) -> Result<SharedExtent, ShareError> {
    let connection = UnixStream::connect_addr(&address(token.exporter())?).map_err(|error| match error.kind() {
        io::ErrorKind::ConnectionRefused => ShareError::Unknown,
        _ => error.into(),
    })?;
    let connection = Descriptor::new(connection)?;
    socket::peer(connection.get()?).ok_or(ShareError::Unknown)?;
    connection.get()?.set_read_timeout(Some(TIMEOUT))?;
    socket::send(connection.get()?, &token.0.to_ne_bytes(), None)?;

    let mut answer = Answer::default();
    let (_, file) = socket::receive(connection.get()?, answer.as_flattened_mut())?;
    let [status, start, size, offset, len, marks, note @ ..] = answer.map(u64::from_ne_bytes);
    match (status, file) {
        (GRANTED, Some(file)) => {
            let file = Arc::new(Descriptor::new(file)?);
            let storage = FileRange::foreign(file, start, size as usize, ImportConnection(connection));
            let storage = Arc::new(if marks == NO_MARKS { storage } else { storage.with_marks(marks)? });
            let extent = Extent { storage, offset: offset as usize, len: len as usize };
            Ok(SharedExtent { extent, note: note.map(|word| word as u32) })
        }
        (NOT_ALLOWED, _) => Err(ShareError::NotAllowed(std::process::id())),
        _ => Err(ShareError::Unknown),
    }
}

/// The exporter keeps the bytes while this connection is open.
struct ImportConnection(Descriptor<UnixStream>);

impl Drop for ImportConnection {
    /// Waits for the exporter to let go, so that its next look at free memory is exact.
    fn drop(&mut self) {
        if let Ok(mut connection) = self.0.get() {
            _ = connection.set_read_timeout(Some(CLOSE_TIMEOUT));
            _ = connection.shutdown(Shutdown::Write);
            _ = connection.read(&mut [0]);
        }
    }
}
