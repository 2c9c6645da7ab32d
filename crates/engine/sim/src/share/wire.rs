//! The messages between importer and exporter, and the importer's side of the exchange.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::sync::Arc;
use std::time::Duration;

use super::exports::{ShareError, SharedExtent, Token};
use crate::host::fork::ClosedInChild;
use crate::host::socket;
use crate::memory::{Extent, FileRange};

/// A stopped exporter must not hang its importers for ever.
const TIMEOUT: Duration = Duration::from_secs(30);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

const GRANTED: u64 = 0;
const UNKNOWN: u64 = 1;
const NOT_ALLOWED: u64 = 2;

/// The status, the storage's offset and size, the extent's offset and size, and the note.
type Answer = [[u8; 8]; 9];

/// Never zero.
pub fn random() -> io::Result<u32> {
    Ok((socket::random()? as u32).max(1))
}

pub fn address(exporter: u32) -> io::Result<SocketAddr> {
    socket::address(&format!("{exporter:08x}"))
}

pub fn answer(connection: &UnixStream, outcome: &Result<SharedExtent, ShareError>) -> io::Result<()> {
    let mut words = [0; 9];
    let mut file = None;
    match outcome {
        Ok(SharedExtent { extent: Extent { storage, offset, len }, note }) => {
            words[..5].copy_from_slice(&[
                GRANTED,
                storage.offset(),
                storage.size() as u64,
                *offset as u64,
                *len as u64,
            ]);
            words[5..].copy_from_slice(&note.map(u64::from));
            file = Some(storage.file());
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
    socket::peer(&connection).ok_or(ShareError::Unknown)?;
    connection.set_read_timeout(Some(TIMEOUT))?;
    socket::send(&connection, &token.0.to_ne_bytes(), None)?;

    let mut answer = Answer::default();
    let (_, file) = socket::receive(&connection, answer.as_flattened_mut())?;
    let [status, start, size, offset, len, note @ ..] = answer.map(u64::from_ne_bytes);
    match (status, file) {
        (GRANTED, Some(file)) => {
            let storage = Arc::new(FileRange::foreign(
                file.into(),
                start,
                size as usize,
                ImportConnection(ClosedInChild::new(connection)),
            ));
            let extent = Extent { storage, offset: offset as usize, len: len as usize };
            Ok(SharedExtent { extent, note: note.map(|word| word as u32) })
        }
        (NOT_ALLOWED, _) => Err(ShareError::NotAllowed(std::process::id())),
        _ => Err(ShareError::Unknown),
    }
}

/// The exporter keeps the bytes while this connection is open.
struct ImportConnection(ClosedInChild<UnixStream>);

impl Drop for ImportConnection {
    /// Waits for the exporter to let go, so that its next look at free memory is exact.
    fn drop(&mut self) {
        _ = self.0.set_read_timeout(Some(CLOSE_TIMEOUT));
        _ = self.0.shutdown(Shutdown::Write);
        _ = (&*self.0).read(&mut [0]);
    }
}
