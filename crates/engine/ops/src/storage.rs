//! The bytes behind tensors. Views alias each other, and a faulty program's other streams may write meanwhile, as on a
//! device. So elements are copied in and out, or lent only to code that does arithmetic on them.
#![allow(unsafe_code)]

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::any::Any;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::patch::{self, Patch};
use crate::scratch::exhausted;

pub struct Storage {
    /// What error messages call it.
    pub name: &'static str,
    /// How a job tells its caller which placeholder it means.
    pub number: Option<usize>,
    len: usize,
    bytes: Bytes,
    /// The true shape of a result whose size depends on the data.
    pub final_shape: OnceLock<Vec<usize>>,
}

enum Bytes {
    /// A placeholder's: null, but for the time of a [`Loan`].
    Lent {
        start: AtomicUsize,
        is_writable: AtomicBool,
    },
    Foreign {
        start: usize,
        is_writable: bool,
        _owner: Box<dyn Any + Send + Sync>,
    },
    /// Allocated at first use, so that planning costs nothing.
    Own(OnceLock<usize>),
}

/// While this lives, a placeholder has bytes.
pub struct Loan<'a, O> {
    start: &'a AtomicUsize,
    _owner: O,
}

impl<O> Drop for Loan<'_, O> {
    fn drop(&mut self) {
        self.start.store(0, Relaxed);
    }
}

impl Storage {
    fn new(name: &'static str, len: usize, bytes: Bytes) -> Self {
        Self { name, number: None, len, bytes, final_shape: OnceLock::new() }
    }

    pub fn absent(name: &'static str, number: usize, len: usize) -> Self {
        let bytes = Bytes::Lent { start: AtomicUsize::new(0), is_writable: AtomicBool::new(false) };
        Self { name, number: Some(number), len, bytes, final_shape: OnceLock::new() }
    }

    /// # Safety
    /// As for [`Self::foreign`], and until the loan ends, this thread and its helpers alone touch the elements.
    pub unsafe fn lend<O>(&self, bytes: *mut u8, len: usize, may_write: bool, owner: O) -> Loan<'_, O> {
        let Bytes::Lent { start, is_writable } = &self.bytes else { panic!("{} is no placeholder", self.name) };
        assert!(len >= self.len, "{} is lent too few bytes", self.name);
        is_writable.store(may_write, Relaxed);
        start.store(bytes.expose_provenance(), Relaxed);
        Loan { start, _owner: owner }
    }

    pub fn zeroed(name: &'static str, len: usize) -> Self {
        Self::new(name, len, Bytes::Own(OnceLock::new()))
    }

    /// # Safety
    /// `len` bytes from `start` are readable, and writable if so marked, while `owner` lives.
    pub unsafe fn foreign(
        name: &'static str,
        start: *mut u8,
        len: usize,
        is_writable: bool,
        owner: Box<dyn Any + Send + Sync>,
    ) -> Self {
        Self::new(name, len, Bytes::Foreign { start: start.expose_provenance(), is_writable, _owner: owner })
    }

    fn allocation(&self) -> Layout {
        Layout::from_size_align(self.len.max(1), align_of::<f64>()).unwrap_or_else(|_| exhausted(self.len))
    }

    #[inline]
    pub fn expect_writable(&self) {
        let is_writable = match &self.bytes {
            Bytes::Lent { is_writable, .. } => is_writable.load(Relaxed),
            Bytes::Foreign { is_writable, .. } => *is_writable,
            Bytes::Own(_) => true,
        };
        assert!(is_writable, "{} was written by a job that does not declare it", self.name);
    }

    #[inline]
    pub fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(match &self.bytes {
            Bytes::Lent { start, .. } => match start.load(Relaxed) {
                0 => panic!("{} was touched during planning, or by a job that does not declare it", self.name),
                start => start,
            },
            Bytes::Foreign { start, .. } => *start,
            Bytes::Own(start) => *start.get_or_init(|| {
                // SAFETY: the size is not 0.
                let start = unsafe { alloc_zeroed(self.allocation()) };
                if start.is_null() { exhausted(self.len) } else { start.expose_provenance() }
            }),
        })
    }

    /// The address of element `first`, once all of `span` is known to be inside.
    #[inline]
    pub fn checked<E>(&self, first: isize, span: Range<isize>) -> *mut E {
        assert!(span.start >= 0 && span.end as usize <= self.len / size_of::<E>(), "an access leaves {}", self.name);
        self.start().cast::<E>().wrapping_offset(first)
    }

    /// The address of the first element of `patch`, once all are known to be inside.
    #[inline]
    pub fn locate(&self, patch: Patch, size: usize) -> *mut u8 {
        let span = patch.span();
        let size = size as isize;
        self.checked(patch.first * size, span.start * size..span.end * size)
    }

    /// Copies the elements of `patch`, which have `size` bytes.
    pub fn gather(&self, patch: Patch, size: usize, into: &mut [u8]) {
        assert!(into.len() == patch.count() * size);
        // SAFETY: both hold the patch.
        unsafe { patch::copy(size, self.locate(patch, size), patch, into.as_mut_ptr(), patch.packed()) }
    }

    /// The reverse of [`gather`](Self::gather).
    pub fn scatter(&self, patch: Patch, size: usize, from: &[u8]) {
        self.expect_writable();
        assert!(from.len() == patch.count() * size);
        // SAFETY: both hold the patch.
        unsafe { patch::copy(size, from.as_ptr(), patch.packed(), self.locate(patch, size), patch) }
    }

    /// Copies between patches of one shape.
    pub fn copy_to(&self, source: Patch, size: usize, other: &Self, target: Patch) {
        other.expect_writable();
        assert!(source.len == target.len && source.rows == target.rows);
        // SAFETY: each storage holds its patch.
        unsafe { patch::copy(size, self.locate(source, size), source, other.locate(target, size), target) }
    }

    /// Copies the element at each of `positions`.
    /// They count from the start of `among`. It stops at one that is outside, and says whether there was none.
    #[must_use]
    pub fn pick(&self, among: Range<usize>, positions: &[isize], size: usize, into: &mut [u8]) -> bool {
        assert!(into.len() == positions.len() * size);
        let start = self.locate(Patch::run(among.start as isize, among.len()), size);
        // SAFETY: the storage has those elements, and `into` one for each position.
        unsafe { patch::pick(size, start, among.len(), positions, into.as_mut_ptr()) }
    }

    /// Lends the bytes of `len` elements from `first` to a conversion.
    #[inline]
    pub fn with_bytes(&self, first: isize, len: usize, size: usize, convert: &mut dyn FnMut(&[u8])) {
        // SAFETY: they are inside, and a conversion touches no other storage.
        convert(unsafe { std::slice::from_raw_parts(self.locate(Patch::run(first, len), size), len * size) });
    }

    #[inline]
    pub fn with_bytes_mut(&self, first: isize, len: usize, size: usize, convert: &mut dyn FnMut(&mut [u8])) {
        self.expect_writable();
        // SAFETY: as above.
        convert(unsafe { std::slice::from_raw_parts_mut(self.locate(Patch::run(first, len), size), len * size) });
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if matches!(&self.bytes, Bytes::Own(start) if start.get().is_some()) {
            // SAFETY: `start` allocated it so, and no tensor is left that could use it.
            unsafe { dealloc(self.start(), self.allocation()) }
        }
    }
}
