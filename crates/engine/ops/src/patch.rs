//! Moving elements between rectangles in memory, as they are.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;

use dtype::cpu::keep_scalar;

/// `rows` runs of `len` elements, none of which is 0. Everything counts elements.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub first: isize,
    pub stride: isize,
    pub len: usize,
    /// From one run to the next.
    pub pitch: isize,
    pub rows: usize,
}

impl Patch {
    pub fn run(first: isize, len: usize) -> Self {
        Self { first, stride: 1, len, pitch: 0, rows: 1 }
    }

    pub fn count(self) -> usize {
        self.rows * self.len
    }

    /// Where a run starts.
    pub fn row(self, row: usize) -> isize {
        self.first + row as isize * self.pitch
    }

    /// The same elements, one after another.
    pub fn packed(self) -> Self {
        Self { first: 0, stride: 1, pitch: self.len as isize, ..self }
    }

    /// From the lowest position to just past the highest.
    pub fn span(self) -> Range<isize> {
        let across = (self.len as isize - 1) * self.stride;
        let down = (self.rows as isize - 1) * self.pitch;
        self.first + across.min(0) + down.min(0)..self.first + across.max(0) + down.max(0) + 1
    }

    /// The first elements of this patch's first run, in the shape of `other`.
    pub fn shaped_like(self, other: Self) -> Self {
        Self { len: other.len, rows: other.rows, pitch: other.len as isize * self.stride, ..self }
    }

    fn transposed(self) -> Self {
        Self { stride: self.pitch, len: self.rows, pitch: self.stride, rows: self.len, ..self }
    }

    /// Whether neighbours in memory are in different runs.
    fn is_transposed(self) -> bool {
        self.rows > 1 && self.pitch != 0 && self.pitch.abs() < self.stride.abs()
    }
}

/// Calls `$function` for an integer of `$size` bytes, with the arguments.
macro_rules! by_size {
    ($size:expr, $function:ident $arguments:tt) => {
        match $size {
            1 => $function::<u8> $arguments,
            2 => $function::<u16> $arguments,
            4 => $function::<u32> $arguments,
            8 => $function::<u64> $arguments,
            16 => $function::<u128> $arguments,
            size => unreachable!("no element has {size} bytes"),
        }
    };
}

/// Copies between patches of one shape, whose elements have `size` bytes.
///
/// # Safety
/// `from` and `to` are the first elements of the patches, which are accessible.
pub unsafe fn copy(size: usize, from: *const u8, mut source: Patch, to: *mut u8, mut target: Patch) {
    if target.is_transposed() {
        (source, target) = (source.transposed(), target.transposed());
    }
    let bytes = source.len * size;
    // SAFETY: the caller's promise.
    unsafe {
        if source.stride == 1 && target.stride == 1 && bytes >= 16 {
            for row in 0..source.rows as isize {
                let row = row * size as isize;
                to.offset(row * target.pitch).copy_from(from.offset(row * source.pitch), bytes);
            }
        } else if source.is_transposed() && source.rows >= 4 && source.len > 8 {
            transpose(size, from, source, to, target);
        } else {
            by_size!(size, copy_elements(from.cast(), source, to.cast(), target));
        }
    }
}

/// Copies tile by tile through a buffer, so that each cache line is used up at once. Runs that are a power of 2 apart
/// would otherwise push each other out of the cache.
///
/// # Safety
/// As for [`copy`].
#[inline(never)]
unsafe fn transpose(size: usize, from: *const u8, source: Patch, to: *mut u8, target: Patch) {
    const WIDTH: usize = 64;
    const BYTES: usize = 256;
    let mut buffer = MaybeUninit::<[[u8; BYTES]; WIDTH]>::uninit();
    let buffer = buffer.as_mut_ptr().cast::<u8>();
    for row in (0..source.rows).step_by(BYTES / size) {
        for column in (0..source.len).step_by(WIDTH) {
            let (rows, len) = ((BYTES / size).min(source.rows - row), WIDTH.min(source.len - column));
            let corner = |patch: Patch| (row as isize * patch.pitch + column as isize * patch.stride) * size as isize;
            let columns = Patch { rows, len, ..source }.transposed();
            let (held, tile) = (columns.packed(), Patch { rows, len, ..target });
            // SAFETY: the tile is a part of both patches, and the buffer has room for it.
            unsafe {
                copy(size, from.offset(corner(source)), columns, buffer, held);
                by_size!(size, copy_elements(buffer.cast(), held.transposed(), to.offset(corner(target)).cast(), tile));
            }
        }
    }
}

/// # Safety
/// As for [`copy`].
#[inline(never)]
unsafe fn copy_elements<E: Copy>(from: *const E, source: Patch, to: *mut E, target: Patch) {
    const GROUP: usize = 8;
    let len = source.len as isize;
    for row in 0..source.rows as isize {
        // SAFETY: every row and column below is one of the patches'.
        let (from, to) = unsafe { (from.offset(row * source.pitch), to.offset(row * target.pitch)) };
        // SAFETY: as above.
        let get = |column: isize| unsafe { from.offset(column * source.stride).read_unaligned() };
        // SAFETY: as above.
        let put =
            |column: isize, group: [E; GROUP]| unsafe { to.offset(column).cast::<[E; GROUP]>().write_unaligned(group) };
        let grouped = if target.stride == 1 { len - len % GROUP as isize } else { 0 };
        if source.stride == 0 {
            let group = [get(0); GROUP];
            (0..grouped / GROUP as isize).for_each(|index| put(index * GROUP as isize, group));
        } else {
            for column in (0..grouped).step_by(GROUP) {
                put(column, std::array::from_fn(|step| get(column + step as isize)));
                keep_scalar();
            }
        }
        for column in grouped..len {
            // SAFETY: as above.
            unsafe { to.offset(column * target.stride).write_unaligned(get(column)) };
            keep_scalar();
        }
    }
}

/// Copies the element at each of `positions` from `start`, one after another, and says whether all were below `count`.
///
/// # Safety
/// `count` elements at `start`, and one for each position at `to`, are accessible.
pub unsafe fn pick(size: usize, start: *const u8, count: usize, positions: &[isize], to: *mut u8) -> bool {
    unsafe fn pick<E>(start: *const E, count: usize, positions: &[isize], to: *mut E) -> bool {
        for (index, &position) in positions.iter().enumerate() {
            if position as usize >= count {
                return false;
            }
            // SAFETY: the caller's promise.
            unsafe { to.add(index).write_unaligned(start.offset(position).read_unaligned()) }
        }
        true
    }
    // SAFETY: the caller's promise.
    unsafe { by_size!(size, pick(start.cast(), count, positions, to.cast())) }
}
