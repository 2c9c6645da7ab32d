//! Generational handles: a stale, foreign or doubly freed one is found out, never dereferenced.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering};

use check::{Finding, FindingKind, Severity};
use sim::Call;

use crate::rejection::Rejection;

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
    /// Earlier generations than this may have gone with their owner.
    orphans_below: usize,
}

/// How many destroyed objects of one kind a finding can show the calls of.
const REMEMBERED: usize = 4096;

struct Destroyed {
    key: Key,
    made_by: Call,
    destroyed_by: Call,
    /// It went with its owner, as a stream does with its device's reset.
    is_orphan: bool,
}

/// The objects of one kind. The owner provides the lock, and is usually an [`Objects`](crate::Objects).
pub struct Handles<T> {
    /// Differs between tables. It fills the top byte, so no user-space pointer is a handle.
    table: usize,
    rows: Vec<Row<T>>,
    vacant: Vec<usize>,
    /// The newest first.
    destroyed: VecDeque<Destroyed>,
}

impl<T> Handles<T> {
    pub const fn new() -> Self {
        Self { table: 0, rows: Vec::new(), vacant: Vec::new(), destroyed: VecDeque::new() }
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
            self.rows.push(Row { generation: 0, value: None, made_by, orphans_below: 0 });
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
        self.take(handle, false)
    }

    fn take(&mut self, handle: Handle, is_orphan: bool) -> Option<T> {
        let index = self.index(handle)?;
        let row = &mut self.rows[index];
        let value = row.value.take()?;
        row.generation = (row.generation + 1) % GENERATIONS;
        if is_orphan {
            row.orphans_below = row.generation;
        }
        self.vacant.push(index);
        self.destroyed.truncate(REMEMBERED - 1);
        let destroyed_by = Call::current();
        self.destroyed.push_front(Destroyed { key: Key::of(handle), made_by: row.made_by, destroyed_by, is_orphan });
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

    /// Removes and returns the values that `picks` is true of, which go with their owner.
    pub fn remove_all(&mut self, picks: impl Fn(&T) -> bool) -> Vec<T> {
        let handles: Vec<_> = self.iter().filter(|(_, value)| picks(value)).map(|(handle, _)| handle).collect();
        handles.into_iter().filter_map(|handle| self.take(handle, true)).collect()
    }

    /// Makes `rejection` a finding too, if the program has destroyed `handle`, its parameter `name`.
    ///
    /// A handle that went with its owner is spared, since destructors release such after a reset.
    #[cold]
    pub fn blame(&self, handle: Handle, name: &str, rejection: Rejection) -> Rejection {
        self.blame_unless_spared(handle, name, rejection, true)
    }

    /// As [`Self::blame`], for a use that is no clean-up.
    #[cold]
    pub fn blame_even_orphan(&self, handle: Handle, name: &str, rejection: Rejection) -> Rejection {
        self.blame_unless_spared(handle, name, rejection, false)
    }

    fn blame_unless_spared(&self, handle: Handle, name: &str, rejection: Rejection, spares_orphans: bool) -> Rejection {
        let bits = handle.addr() >> ALIGNMENT_BITS;
        let generation = (bits >> INDEX_BITS) % GENERATIONS;
        let is_ours =
            handle.addr().is_multiple_of(1 << ALIGNMENT_BITS) && bits >> (INDEX_BITS + GENERATION_BITS) == self.table;
        let row = self.rows.get(bits % (1 << INDEX_BITS)).filter(|row| is_ours && generation < row.generation);
        let Some(row) = row else { return rejection };
        let past = self.destroyed.iter().find(|past| past.key == Key::of(handle));
        if spares_orphans && past.map_or(generation < row.orphans_below, |past| past.is_orphan) {
            return rejection;
        }
        let message = format!("{name} {handle:p} was destroyed before");
        let finding = Finding::new(FindingKind::DestroyedHandle, Severity::Error, Call::current().name, message);
        let mut finding = finding.whatever_the_numbers().here("used");
        if let Some(past) = past {
            finding = finding.with("destroyed", past.destroyed_by, None).with("created", past.made_by, None);
        }
        rejection.with_finding(finding.fixed_by("destroy it once, after its last use".to_owned()))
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
    fn only_a_handle_that_the_program_destroyed_is_blamed() {
        let mut table = Handles::new();
        let orphan = table.insert('a');
        table.remove_all(|_| true);
        let destroyed = table.insert('b');
        table.remove(destroyed);
        let live = table.insert('c');
        for _ in 0..2 {
            let is_blamed = |handle| table.blame(handle, "it", Rejection::new(1, "")).finding().is_some();
            let wild = destroyed.wrapping_byte_add(1);
            assert_eq!([destroyed, orphan, live, wild].map(is_blamed), [true, false, false, false]);
            assert!(table.blame_even_orphan(orphan, "it", Rejection::new(1, "")).finding().is_some());
            // The verdict outlasts the memory of the calls.
            table.destroyed.clear();
        }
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
