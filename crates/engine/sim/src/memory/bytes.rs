//! The simulator's access to the bytes of a region: the raw copies and fills, each checked against the region's size.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU64};

use super::mapping::Mapping;
use super::{checksum, long_copy};
use crate::host::limits::host_page;
use crate::host::read_traps;

/// A host view of a region. It stays mapped while this lives, even if the program frees the memory.
///
/// The program and other streams may use the same bytes meanwhile. That is their race, so these methods
/// hand out no references to them.
pub struct Bytes {
    start: usize,
    len: usize,
    mapping: Option<Arc<Mapping>>,
}

impl Bytes {
    /// # Safety
    /// The range is accessible for as long as `mapping` lives, or by the program's promise.
    pub(super) unsafe fn new(start: usize, len: usize, mapping: Option<Arc<Mapping>>) -> Self {
        Self { start, len, mapping }
    }

    /// The `len` bytes at `offset` in a mapping.
    ///
    /// # Safety
    /// That part of the mapping is accessible, and stays so.
    pub(super) unsafe fn within(mapping: &Arc<Mapping>, offset: usize, len: usize) -> Self {
        Self { start: mapping.start() + offset, len, mapping: Some(mapping.clone()) }
    }

    pub fn as_ptr(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.start)
    }

    pub fn size(&self) -> usize {
        self.len
    }

    #[inline]
    fn at(&self, offset: usize, len: usize) -> *mut u8 {
        assert!(offset <= self.len && len <= self.len - offset, "an access leaves its region");
        self.as_ptr().wrapping_add(offset)
    }

    /// A view of the `len` bytes at `offset`.
    pub(super) fn part(&self, offset: usize, len: usize) -> Self {
        Self { start: self.at(offset, len).expose_provenance(), len, mapping: self.mapping.clone() }
    }

    pub fn read(&self, offset: usize, into: &mut [u8]) {
        // SAFETY: `at` checks the range.
        unsafe { self.at(offset, into.len()).copy_to(into.as_mut_ptr(), into.len()) }
    }

    pub fn write(&self, offset: usize, from: &[u8]) {
        // SAFETY: `at` checks the range.
        unsafe { self.at(offset, from.len()).copy_from(from.as_ptr(), from.len()) }
    }

    pub fn to_vec(&self) -> Vec<u8> {
        let mut copy = vec![0; self.len];
        self.read(0, &mut copy);
        copy
    }

    /// A number that almost certainly changes when the bytes do.
    pub fn checksum(&self) -> u64 {
        // SAFETY: the range is accessible, and the slice ends with this call. The hash uses the values of the bytes
        // only in arithmetic, so a store of the program meanwhile just gives another number.
        let bytes = unsafe { std::slice::from_raw_parts(self.as_ptr(), self.len) };
        read_traps::bypass(self.start..self.start + self.len, || checksum::of(bytes))
    }

    /// The ranges may overlap.
    #[inline]
    pub fn copy_from(&self, offset: usize, source: &Self, source_offset: usize, len: usize) {
        let to = self.at(offset, len);
        let from = source.at(source_offset, len);
        // SAFETY: `at` has checked both ranges.
        unsafe { if len < long_copy::SHORTEST { to.copy_from(from, len) } else { long_copy::copy(to, from, len) } }
    }

    /// Repeats `pattern` over the bytes.
    pub fn fill(&self, pattern: [u8; 4]) {
        if pattern == [pattern[0]; 4] {
            return self.fill_bytes(0, self.len, pattern[0]);
        }
        let chunk = [pattern; 1024];
        let chunk = chunk.as_flattened();
        for offset in (0..self.len).step_by(chunk.len()) {
            self.write(offset, &chunk[..chunk.len().min(self.len - offset)]);
        }
    }

    fn fill_bytes(&self, offset: usize, len: usize, byte: u8) {
        // SAFETY: `at` checks the range.
        unsafe { self.at(offset, len).write_bytes(byte, len) }
    }

    /// Zeroes the bytes, and gives their whole pages back to the system where it can.
    pub(super) fn zero_sparsely(&self) {
        let head = self.len.min(self.start.next_multiple_of(host_page()) - self.start);
        let pages = (self.len - head) / host_page() * host_page();
        let punch = |mapping: &Arc<Mapping>| mapping.punch(self.start + head - mapping.start(), pages);
        let tail = if pages > 0 && self.mapping.as_ref().is_some_and(punch) { head + pages } else { head };
        self.fill_bytes(0, head, 0);
        self.fill_bytes(tail, self.len - tail, 0);
    }

    pub(super) fn atomics(&self) -> &[AtomicU8] {
        // SAFETY: the range is accessible while this lives, and atomics tolerate other writers.
        unsafe { std::slice::from_raw_parts(self.as_ptr().cast(), self.len) }
    }

    /// The first eight bytes, if they are aligned.
    pub(crate) fn word(&self) -> Option<&AtomicU64> {
        let pointer = self.at(0, size_of::<u64>()).cast::<u64>();
        // SAFETY: in range and aligned, and an atomic tolerates other writers.
        pointer.is_aligned().then(|| unsafe { AtomicU64::from_ptr(pointer) })
    }
}
