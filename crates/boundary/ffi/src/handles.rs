//! Generational handles: a stale, foreign or doubly freed one is found out, never dereferenced.

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering};

/// What C holds: a table's number, a generation and a slot, dressed as a pointer.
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

struct Slot<T> {
    generation: usize,
    value: Option<T>,
}

/// The objects of one kind. The owner provides the lock.
pub struct Handles<T> {
    /// Differs between tables. It fills the top byte, so no user-space pointer is a handle.
    table: usize,
    slots: Vec<Slot<T>>,
    vacant: Vec<usize>,
}

impl<T> Handles<T> {
    pub const fn new() -> Self {
        Self { table: 0, slots: Vec::new(), vacant: Vec::new() }
    }

    fn handle(&self, index: usize) -> Handle {
        let bits = (self.table << GENERATION_BITS | self.slots[index].generation) << INDEX_BITS | index;
        std::ptr::without_provenance_mut(bits << ALIGNMENT_BITS)
    }

    #[inline]
    fn index(&self, handle: Handle) -> Option<usize> {
        let index = handle.addr() >> ALIGNMENT_BITS & ((1 << INDEX_BITS) - 1);
        (index < self.slots.len() && self.handle(index) == handle).then_some(index)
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
        let index = self.vacant.pop().unwrap_or_else(|| {
            assert!(self.slots.len() < 1 << INDEX_BITS, "more than 16 million live objects of one kind");
            self.slots.push(Slot { generation: 0, value: None });
            self.slots.len() - 1
        });
        let handle = self.handle(index);
        self.slots[index].value = Some(make(handle));
        handle
    }

    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.slots[self.index(handle)?].value.as_ref()
    }

    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        let index = self.index(handle)?;
        self.slots[index].value.as_mut()
    }

    pub fn remove(&mut self, handle: Handle) -> Option<T> {
        let index = self.index(handle)?;
        let slot = &mut self.slots[index];
        let value = slot.value.take()?;
        slot.generation = (slot.generation + 1) % GENERATIONS;
        self.vacant.push(index);
        Some(value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        let live = self.slots.iter().enumerate();
        live.filter_map(|(index, slot)| Some((self.handle(index), slot.value.as_ref()?)))
    }

    /// Removes and returns the values that `doomed` picks.
    pub fn remove_all(&mut self, doomed: impl Fn(&T) -> bool) -> Vec<T> {
        let handles: Vec<_> = self.iter().filter(|(_, value)| doomed(value)).map(|(handle, _)| handle).collect();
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
    fn a_reused_slot_does_not_revive_its_old_handle() {
        let mut table = Handles::new();
        let old = table.insert('a');
        assert_eq!(table.remove(old), Some('a'));
        let new = table.insert('b');
        assert_eq!((table.get(old), table.get(new)), (None, Some(&'b')));
        assert_eq!(table.remove(old), None);
    }

    #[test]
    fn foreign_and_wild_handles_find_nothing() {
        let (mut streams, mut events) = (Handles::new(), Handles::new());
        let (stream, event) = (streams.insert(1), events.insert(2));
        let mut local = 0u8;
        for wrong in [event, std::ptr::null_mut(), (&raw mut local).cast(), stream.wrapping_byte_add(1)] {
            assert_eq!(streams.get(wrong), None);
        }
    }
}
