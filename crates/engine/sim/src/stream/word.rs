//! 64-bit words that streams signal and wait for, from which notifies, events and value waits are made.
//! It reads and changes words, and knows nothing of the queues.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

use crate::memory::{AccessError, Bytes, Extent, Memory, MemoryError, Region};

/// A word that is in no allocation. It moves to shared memory when another process is to see it.
#[derive(Default)]
pub struct Cell {
    local: AtomicU64,
    shared: OnceLock<(Extent, Bytes)>,
}

impl Cell {
    /// Another process's cell.
    pub fn attach(extent: Extent) -> Result<Self, MemoryError> {
        let bytes = extent.view()?;
        Ok(Self { local: AtomicU64::new(0), shared: OnceLock::from((extent, bytes)) })
    }

    fn atomic(&self) -> &AtomicU64 {
        self.shared.get().and_then(|(_, bytes)| bytes.word()).unwrap_or(&self.local)
    }

    /// That of its [`Word`].
    pub(super) fn key(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// Whether other processes can see it.
    pub fn is_shared(&self) -> bool {
        self.shared.get().is_some()
    }

    pub fn get(&self) -> u64 {
        self.atomic().load(SeqCst)
    }

    /// Applies `update`, and returns the new value.
    pub(super) fn apply(&self, update: WordUpdate) -> u64 {
        let (Ok(old) | Err(old)) = self.atomic().fetch_update(SeqCst, SeqCst, |old| Some(update.of(old)));
        update.of(old)
    }

    /// Moves the word to shared memory, unless it is there. Nothing may change it meanwhile.
    pub(super) fn share(&self, memory: &Memory) -> Result<Extent, MemoryError> {
        if let Some((extent, _)) = self.shared.get() {
            return Ok(extent.clone());
        }
        let extent = memory.shareable(size_of::<u64>())?;
        let bytes = extent.view()?;
        bytes.write(0, &self.get().to_ne_bytes());
        _ = self.shared.set((extent.clone(), bytes));
        Ok(extent)
    }
}

#[derive(Clone)]
pub enum Word {
    Cell(Arc<Cell>),
    /// Eight aligned bytes.
    Memory(Region),
}

/// A new value from the word's old one and an operand.
#[derive(Clone, Copy)]
pub struct WordUpdate(pub fn(u64, u64) -> u64, pub u64);

/// A condition on the word's value and an operand.
#[derive(Clone, Copy)]
pub struct WordTest(pub fn(u64, u64) -> bool, pub u64);

impl WordUpdate {
    pub const fn set(value: u64) -> Self {
        Self(|_, value| value, value)
    }

    pub(super) fn of(self, old: u64) -> u64 {
        (self.0)(old, self.1)
    }
}

impl WordTest {
    pub const fn equals(value: u64) -> Self {
        Self(|word, value| word == value, value)
    }

    pub fn passes(self, word: u64) -> bool {
        (self.0)(word, self.1)
    }
}

impl Word {
    /// A number that no other word has while this one exists.
    pub fn key(&self) -> usize {
        match self {
            Self::Cell(cell) => cell.key(),
            Self::Memory(region) => region.addr().get(),
        }
    }

    pub(super) fn get(&self, memory: &Memory) -> Result<u64, AccessError> {
        self.change(memory, |_| None)
    }

    /// Replaces the value unless `change` gives `None`, and returns the old one.
    pub(super) fn change(&self, memory: &Memory, change: impl Fn(u64) -> Option<u64>) -> Result<u64, AccessError> {
        let apply = |word: &AtomicU64| word.fetch_update(SeqCst, SeqCst, &change).unwrap_or_else(|old| old);
        match self {
            Self::Cell(cell) => Ok(apply(cell.atomic())),
            Self::Memory(region) => memory.bytes(region)?.word().map(apply).ok_or(AccessError::Stray(region.addr())),
        }
    }
}
