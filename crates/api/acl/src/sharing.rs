//! What IPC memory, shareable handles, IPC events and shared notifies have in common.

use sim::share::{ShareError, SharedExtent, Token};
use sim::stream::Cell;

use crate::prelude::*;

const KEY_PREFIX: &str = "npushim-";

/// What is exported. It goes in the note, so that a key for one kind does not open as another.
#[derive(Clone, Copy, Debug)]
pub enum ExportKind {
    Memory = 1,
    Physical,
    Event,
    Notify,
}

fn refusal(error: ShareError) -> Rejection {
    let code = match error {
        ShareError::Unknown => ACL_ERROR_RT_PARAM_INVALID,
        ShareError::NotAllowed(_) => ACL_ERROR_RT_NO_PERMISSION,
        ShareError::System(_) => ACL_ERROR_RT_DRV_INTERNAL_ERROR,
        ShareError::Memory(error) => return failure::memory(error),
    };
    Rejection::new(code, format!("the key or handle cannot be used: {error}"))
}

/// An offer to other processes, which ends when this is dropped.
pub struct IpcExport {
    runtime: &'static Runtime,
    pub token: Token,
}

impl IpcExport {
    pub fn new(kind: ExportKind, extent: sim::memory::Extent, details: [u32; 3], listed_only: bool) -> Reply<Self> {
        let runtime = runtime()?;
        let [first, second, third] = details;
        let shared = SharedExtent { extent, note: [kind as u32, first, second, third] };
        Ok(Self { runtime, token: runtime.sim.shares.export(shared, listed_only).map_err(refusal)? })
    }

    pub fn of_cell(kind: ExportKind, cell: &Cell, listed_only: bool) -> Reply<Self> {
        Self::new(kind, runtime()?.sim.streams.share(cell).map_err(failure::memory)?, [0; 3], listed_only)
    }
}

impl Drop for IpcExport {
    fn drop(&mut self) {
        self.runtime.sim.shares.revoke(self.token);
    }
}

pub fn import(kind: ExportKind, token: Token) -> Reply<SharedExtent> {
    let shared = runtime()?.sim.shares.import(token).map_err(refusal)?;
    ensure!(shared.note[0] == kind as u32, bad_value, "the key or handle is for another kind of object than {kind:?}");
    Ok(shared)
}

pub fn import_cell(kind: ExportKind, token: Token) -> Reply<Cell> {
    Cell::attach(import(kind, token)?.extent).map_err(failure::memory)
}

/// Adds processes to an export's allow-list.
pub fn allow(token: Token, pids: InArray<i32>) -> Reply {
    non_null(pids.is_null(), "pid")?;
    let pids = pids.to_vec()?;
    ensure!(!pids.is_empty(), invalid, "the list of processes is empty");
    runtime()?.sim.shares.allow(token, &pids).map_err(refusal)
}

/// Checks that a buffer of `len` bytes can hold a key.
pub fn check_key_room(len: usize) -> Reply {
    let needed = key_text(Token(0)).len() + 1;
    ensure!(len >= needed, bad_value, "len is {len}, too short for a key; give 65 bytes");
    Ok(())
}

pub fn key_text(token: Token) -> String {
    format!("{KEY_PREFIX}{:016x}", token.0)
}

pub fn parse_key(key: Text) -> Reply<Token> {
    let text = key.lossy()?;
    let token = text.strip_prefix(KEY_PREFIX).and_then(|digits| u64::from_str_radix(digits, 16).ok());
    token.map(Token).ok_or_else(|| bad_value(format!("{:?} is not a key that an export wrote", format!("{text:.80}"))))
}
