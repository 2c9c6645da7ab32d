//! Raw copies and reductions of bytes that other ranks use too. The protocol gives each byte one writer at a time, and
//! no reader meanwhile. A program that races with its own collective gets unspecified bytes, as from a device.

use std::marker::PhantomData;

use dtype::Reduction;
use sim::memory::{Bytes, long_copy};

/// One item for each rank. A small group's need no allocation.
pub type PerRank<T> = smallvec::SmallVec<[T; 4]>;

/// Small enough to stay in the first-level cache between being computed and being copied.
const BLOCK: usize = 4096;

#[derive(Clone, Copy)]
pub struct ByteView<'a> {
    start: *mut u8,
    len: usize,
    mapped: PhantomData<&'a Bytes>,
}

impl<'a> ByteView<'a> {
    pub const EMPTY: Self = Self { start: std::ptr::dangling_mut(), len: 0, mapped: PhantomData };

    #[inline]
    pub fn of(bytes: &'a Bytes) -> Self {
        Self { start: bytes.as_ptr(), len: bytes.size(), mapped: PhantomData }
    }

    pub fn of_slice(bytes: &'a mut [u8]) -> Self {
        Self { start: bytes.as_mut_ptr(), len: bytes.len(), mapped: PhantomData }
    }

    pub fn len(self) -> usize {
        self.len
    }

    pub fn append_to(self, bytes: &mut Vec<u8>) {
        bytes.reserve(self.len);
        // SAFETY: the range is mapped, and the vector has room for it.
        unsafe {
            bytes.as_mut_ptr().add(bytes.len()).copy_from_nonoverlapping(self.start, self.len);
            bytes.set_len(bytes.len() + self.len);
        }
    }

    #[inline]
    pub fn part(self, offset: usize, len: usize) -> Self {
        assert!(offset <= self.len && len <= self.len - offset, "an access leaves its buffer");
        Self { start: self.start.wrapping_add(offset), len, ..self }
    }

    #[inline]
    pub fn copy_from(self, source: ByteView) {
        assert_eq!(self.len, source.len);
        if self.start != source.start {
            // SAFETY: both ranges are mapped.
            unsafe { self.start.copy_from(source.start, self.len) }
        }
    }

    /// As [`Self::copy_from`], for one block of a target of `total` bytes, which may be too large for the caches.
    #[inline]
    pub fn copy_block_from(self, source: ByteView, total: usize) {
        if total < long_copy::SHORTEST || self.len < BLOCK || self.start == source.start {
            return self.copy_from(source);
        }
        assert_eq!(self.len, source.len);
        // SAFETY: both ranges are mapped, and long enough.
        unsafe { long_copy::copy(self.start, source.start, self.len) }
    }
}

/// Stores the reduction of `sources` in each of `targets`. A target may be one of the sources.
pub fn reduce<'a>(reduction: &Reduction, sources: &[ByteView], targets: &[ByteView<'a>]) {
    #[repr(align(64))]
    struct Aligned([u8; BLOCK]);

    let from = reduction.input().size();
    let to = reduction.output().size();
    // Sizes are powers of two, and a division would show in a small collective's time.
    let count = sources[0].len >> from.ilog2();
    let step = BLOCK >> to.ilog2();
    let mut inputs = PerRank::new();
    // The result goes straight into the first target, unless that holds input.
    let is_apart = |source: &ByteView| {
        source.start.wrapping_add(source.len) <= targets[0].start
            || targets[0].start.wrapping_add(targets[0].len) <= source.start
    };
    let mut scratch = if sources.iter().all(is_apart) { None } else { Some(Aligned([0; BLOCK])) };
    let scratch =
        scratch.as_mut().map(|bytes| ByteView { start: bytes.0.as_mut_ptr(), len: BLOCK, mapped: PhantomData });
    for first in (0..).map(|block| block * step).take_while(|&first| first < count) {
        let elements = step.min(count - first);
        let place = |target: &ByteView<'a>| target.part(first * to, elements * to);
        let result = scratch.map_or_else(|| place(&targets[0]), |scratch| scratch.part(0, elements * to));
        for source in sources {
            let block = source.part(first * from, elements * from);
            // SAFETY: the range is mapped, and the slice is gone before a target that may overlap it is written.
            inputs.push(unsafe { std::slice::from_raw_parts(block.start, block.len) });
        }
        // SAFETY: the range is mapped, and overlaps no input.
        reduction.reduce(unsafe { std::slice::from_raw_parts_mut(result.start, result.len) }, &inputs);
        inputs.clear();
        targets.iter().for_each(|target| place(target).copy_from(result));
    }
}
