//! The bytes of one local memory of one core.

use std::ops::Range;

use crate::marks::{CLEAN, FRESH_BYTE, Mark, UNWRITTEN, unless_clean};

/// Raw pointers into a memory are as aligned as their offsets, up to this.
const ALIGNMENT: usize = 1024;

/// It costs what is used of it, and is handed from block to block.
#[derive(Default)]
pub(crate) struct LocalBytes {
    /// Never moves once it has a capacity, since the kernel holds pointers into it. It ends after the last byte used.
    storage: Vec<u8>,
    /// Where address 0 is in `storage`.
    origin: usize,
    size: usize,
    /// As far as the bytes go, or `None` unless unwritten bytes are looked for.
    marks: Option<Vec<Mark>>,
}

impl LocalBytes {
    pub fn new(size: usize, has_marks: bool) -> Self {
        Self { size, marks: has_marks.then(Vec::new), ..Self::default() }
    }

    /// Makes it as if nothing had written it.
    pub fn renew(&mut self) {
        self.storage.truncate(self.origin);
        self.marks.iter_mut().for_each(Vec::clear);
    }

    #[inline]
    fn reach(&mut self, end: usize) {
        if self.storage.len() <= self.origin + end {
            self.grow(end);
        }
    }

    #[cold]
    fn grow(&mut self, end: usize) {
        assert!(end <= self.size);
        if self.storage.capacity() == 0 {
            self.storage.reserve_exact(self.size + ALIGNMENT);
            self.origin = self.storage.as_ptr().align_offset(ALIGNMENT);
        }
        self.storage.resize(self.origin + end + 1, FRESH_BYTE);
        self.marks.iter_mut().for_each(|marks| marks.resize(end + 1, UNWRITTEN));
    }

    /// The host's address of the memory's address 0.
    pub fn base(&mut self) -> usize {
        self.reach(0);
        self.storage.as_mut_ptr().expose_provenance() + self.origin
    }

    /// The memory's address for a host pointer into it.
    pub fn address_of(&self, pointer: usize) -> Option<usize> {
        let address = pointer.checked_sub(self.storage.as_ptr().addr() + self.origin)?;
        (self.storage.capacity() > 0 && address < self.size).then_some(address)
    }

    #[inline]
    pub fn read(&mut self, range: Range<usize>) -> (&[u8], &[Mark]) {
        self.reach(range.end);
        let marks = self.marks.as_ref().map_or(&[][..], |marks| unless_clean(&marks[range.clone()]));
        (&self.storage[self.origin..][range], marks)
    }

    /// The bytes get `new` as their marks. If that is empty, they are clean.
    #[inline]
    pub fn write(&mut self, range: Range<usize>, new: &[Mark]) -> &mut [u8] {
        self.reach(range.end);
        match &mut self.marks {
            Some(marks) if new.is_empty() => marks[range.clone()].fill(CLEAN),
            Some(marks) => marks[range.clone()].copy_from_slice(new),
            None => {}
        }
        &mut self.storage[self.origin..][range]
    }
}
