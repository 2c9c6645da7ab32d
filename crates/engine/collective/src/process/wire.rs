//! Messages on a connected socket: a length, then JSON, and perhaps a file.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sim::host::socket;

/// The largest real message lists what 96 ranks of one process each need of 1,024 others, in about 12 MiB.
const MAX_BYTES: usize = 64 << 20;

fn check_length(len: usize) -> io::Result<()> {
    if len > MAX_BYTES {
        let message = format!("a message of {len} bytes is longer than the limit of {} MiB", MAX_BYTES >> 20);
        return Err(io::Error::new(ErrorKind::InvalidData, message));
    }
    Ok(())
}

pub fn send(connection: &UnixStream, message: &impl Serialize, file: Option<BorrowedFd>) -> io::Result<()> {
    let text = serde_json::to_vec(message)?;
    check_length(text.len())?;
    socket::send(connection, &[&(text.len() as u32).to_ne_bytes(), text.as_slice()].concat(), file)
}

pub fn receive<T: DeserializeOwned>(mut connection: &UnixStream) -> io::Result<(T, Option<File>)> {
    let mut length = [0; 4];
    let (read, file) = socket::receive(connection, &mut length)?;
    if read < length.len() {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    let len = u32::from_ne_bytes(length) as usize;
    check_length(len)?;
    let mut text = vec![0; len];
    connection.read_exact(&mut text)?;
    Ok((serde_json::from_slice(&text)?, file))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What the receiver makes of these bytes from a sender that then hangs up.
    fn receive_bytes(len: u32, text: &[u8]) -> Result<Vec<u32>, ErrorKind> {
        let (sender, receiver) = UnixStream::pair().unwrap();
        socket::send(&sender, &[&len.to_ne_bytes(), text].concat(), None).unwrap();
        drop(sender);
        receive(&receiver).map(|(message, _)| message).map_err(|error| error.kind())
    }

    #[test]
    fn a_length_past_the_limit_is_refused_before_the_text_is_read() {
        assert_eq!(receive_bytes(5, b"[1,2]"), Ok(vec![1, 2]));
        assert_eq!(receive_bytes(64 << 20, b"[1,2]"), Err(ErrorKind::UnexpectedEof));
        assert_eq!(receive_bytes((64 << 20) + 1, b"[1,2]"), Err(ErrorKind::InvalidData));
        assert_eq!(receive_bytes(u32::MAX, b""), Err(ErrorKind::InvalidData));
    }
}
