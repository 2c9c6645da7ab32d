//! Generational handles: a stale, foreign or doubly freed one is found out, never dereferenced.

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering};

use sim::Call;

/// What C holds: a table's number, a generation and a row, dressed as a pointer.
pub type Handle = *mut c_void;

/// A handle that can be stored and sent between threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub usize);

impl Key {
    #[inline]
    pub fn of(handle: Handle) -> Self {
        Self(handle.expose_provenance())
    }

    #[inline]
    pub fn handle(self) -> Handle {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

const INDEX_BITS: u32 = 24;
const GENERATION_BITS: u32 = 28;
const GENERATIONS: usize = 1 << GENERATION_BITS;
/// Clients may keep flags in a pointer's low bits.
const ALIGNMENT_BITS: u32 = 4;

struct Row<T> {
    generation: usize,
    value: Option<T>,
    made_by: Call,
}

/// The objects of one kind. The owner provides the lock, and is usually an [`Objects`](crate::Objects).
pub struct Handles<T> {
    /// Differs between tables. It fills the top byte, so no user-space pointer is a handle.
    table: usize,
    rows: Vec<Row<T>>,
    vacant: Vec<usize>,
}

impl<T> Handles<T> {
    pub const fn new() -> Self {
        Self { table: 0, rows: Vec::new(), vacant: Vec::new() }
    }

    fn handle(&self, index: usize) -> Handle {
        let bits = (self.table << GENERATION_BITS | self.rows[index].generation) << INDEX_BITS | index;
        std::ptr::without_provenance_mut(bits << ALIGNMENT_BITS)
    }

    #[inline]
    fn index(&self, handle: Handle) -> Option<usize> {
        let index = handle.addr() >> ALIGNMENT_BITS & ((1 << INDEX_BITS) - 1);
        (index < self.rows.len() && self.handle(index) == handle).then_some(index)
    }

    pub fn insert(&mut self, value: T) -> Handle {
        self.insert_with(|_| value)
    }

    /// Inserts a value that knows its own handle.
    pub fn insert_with(&mut self, make: impl FnOnce(Handle) -> T) -> Handle {
        static TABLES: AtomicUsize = AtomicUsize::new(0);
        if self.table == 0 {
            self.table = 1 + TABLES.fetch_add(1, Ordering::Relaxed) % 127;
        }
        let made_by = Call::current();
        let index = self.vacant.pop().unwrap_or_else(|| {
            assert!(self.rows.len() < 1 << INDEX_BITS, "more than 16 million live objects of one kind");
            self.rows.push(Row { generation: 0, value: None, made_by });
            self.rows.len() - 1
        });
        let handle = self.handle(index);
        self.rows[index].value = Some(make(handle));
        self.rows[index].made_by = made_by;
        handle
    }

    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.rows[self.index(handle)?].value.as_ref()
    }

    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        let index = self.index(handle)?;
        self.rows[index].value.as_mut()
    }

    pub fn remove(&mut self, handle: Handle) -> Option<T> {
        let index = self.index(handle)?;
        let row = &mut self.rows[index];
        let value = row.value.take()?;
        row.generation = (row.generation + 1) % GENERATIONS;
        self.vacant.push(index);
        Some(value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        let live = self.rows.iter().enumerate();
        live.filter_map(|(index, row)| Some((self.handle(index), row.value.as_ref()?)))
    }

    /// The handles that are alive, each with the call that made it.
    pub fn origins(&self) -> impl Iterator<Item = (Key, Call)> {
        let live = self.rows.iter().enumerate().filter(|(_, row)| row.value.is_some());
        live.map(|(index, row)| (Key::of(self.handle(index)), row.made_by))
    }

    /// Removes and returns the values that `picks` is true of.
    pub fn remove_all(&mut self, picks: impl Fn(&T) -> bool) -> Vec<T> {
        let handles: Vec<_> = self.iter().filter(|(_, value)| picks(value)).map(|(handle, _)| handle).collect();
        handles.into_iter().filter_map(|handle| self.remove(handle)).collect()
    }
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reused_row_does_not_revive_its_old_handle() {
        let mut table = Handles::new();
        let old = table.insert('a');
        assert_eq!(table.remove(old), Some('a'));
        let new = table.insert('b');
        assert_eq!((table.get(old), table.get(new)), (None, Some(&'b')));
        assert_eq!(table.remove(old), None);
    }

    #[test]
    fn foreign_and_wild_handles_find_nothing() {
        let mut streams = Handles::new();
        let mut events = Handles::new();
        let stream = streams.insert(1);
        let event = events.insert(2);
        let mut local = 0u8;
        for wrong in [event, std::ptr::null_mut(), (&raw mut local).cast(), stream.wrapping_byte_add(1)] {
            assert_eq!(streams.get(wrong), None);
        }
    }
}
