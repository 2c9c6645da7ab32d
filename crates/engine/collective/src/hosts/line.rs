//! The admitted connection between a rank and the root, and what they say on it: a length, then JSON.

use std::io::{self, ErrorKind};
use std::time::Duration;

use network::Contact;
use network::interface::HostId;
use network::socket::{Check, Socket};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::GroupError;
use crate::group::RankPlacement;
use crate::process::ProcessId;

/// Each keeps two sockets for every other, and its call must fit in a frame.
pub const MAX_RANKS: u32 = 4096;
/// A roster takes about 400 bytes for each rank, and its server's name.
const MAX_BYTES: usize = 16 << 20;
const LENGTH: usize = size_of::<u32>();

#[derive(Clone, Serialize, Deserialize)]
pub struct Hello {
    pub size: u32,
    pub place: RankPlacement,
    pub host: HostId,
    pub process: ProcessId,
    pub contact: Contact,
    /// The group's, for messages.
    pub name: String,
    pub timeout: Duration,
}

#[derive(Serialize, Deserialize)]
pub struct Roster {
    pub id: u64,
    pub ranks: Vec<Hello>,
}

/// Either end may send an error in place of what comes next.
pub type Said<T> = Result<T, GroupError>;

pub struct Line {
    pub socket: Socket,
    heard: Vec<u8>,
}

pub fn encode<T: Serialize>(said: Result<&T, &GroupError>) -> io::Result<Vec<u8>> {
    let text = serde_json::to_vec(&said)?;
    Ok([&(text.len() as u32).to_le_bytes()[..], &text].concat())
}

impl Line {
    pub fn new(socket: Socket) -> Self {
        Self { socket, heard: Vec::new() }
    }

    pub fn say<T: Serialize>(&self, said: Result<&T, &GroupError>, check: Check) -> io::Result<()> {
        self.socket.send(&encode(said)?, check)
    }

    /// `None` until a whole message has come.
    pub fn hear<T: DeserializeOwned>(&mut self) -> io::Result<Option<Said<T>>> {
        self.socket.fill(&mut self.heard, LENGTH)?;
        let Some(length) = self.heard.first_chunk() else { return Ok(None) };
        let len = u32::from_le_bytes(*length) as usize;
        if len > MAX_BYTES {
            return Err(ErrorKind::InvalidData.into());
        }
        if !self.socket.fill(&mut self.heard, LENGTH + len)? {
            return Ok(None);
        }
        Ok(Some(serde_json::from_slice(&std::mem::take(&mut self.heard)[LENGTH..])?))
    }
}
