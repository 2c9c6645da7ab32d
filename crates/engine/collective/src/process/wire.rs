//! Messages between processes: a length, then JSON, and perhaps a file.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sim::host::socket;

pub fn send(connection: &UnixStream, message: &impl Serialize, file: Option<BorrowedFd>) -> io::Result<()> {
    let text = serde_json::to_vec(message)?;
    socket::send(connection, &[&(text.len() as u32).to_ne_bytes(), text.as_slice()].concat(), file)
}

pub fn receive<T: DeserializeOwned>(mut connection: &UnixStream) -> io::Result<(T, Option<File>)> {
    let mut length = [0; 4];
    let (read, file) = socket::receive(connection, &mut length)?;
    if read < length.len() {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    let mut text = vec![0; u32::from_ne_bytes(length) as usize];
    connection.read_exact(&mut text)?;
    Ok((serde_json::from_slice(&text)?, file))
}
