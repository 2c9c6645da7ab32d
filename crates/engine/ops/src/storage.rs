//! The bytes behind tensors. Views alias each other and other threads may write meanwhile, as on a device, so
//! elements are only ever copied in and out, and no reference to one is made.
#![allow(unsafe_code)]

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::any::Any;
use std::ops::Range;
use std::sync::OnceLock;

use zerocopy::{FromBytes, IntoBytes};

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
    Absent,
    Foreign {
        start: usize,
        is_writable: bool,
        _owner: Box<dyn Any + Send + Sync>,
    },
    /// Allocated at first use, so that planning costs nothing.
    Own(OnceLock<usize>),
}

impl Storage {
    fn new(name: &'static str, len: usize, bytes: Bytes) -> Self {
        Self { name, number: None, len, bytes, final_shape: OnceLock::new() }
    }

    pub fn absent(name: &'static str, number: usize) -> Self {
        Self { name, number: Some(number), len: 0, bytes: Bytes::Absent, final_shape: OnceLock::new() }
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
        let is_read_only = matches!(self.bytes, Bytes::Foreign { is_writable: false, .. });
        assert!(!is_read_only, "{} was written by a job that does not declare it", self.name);
    }

    #[inline]
    pub fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(match &self.bytes {
            Bytes::Absent => panic!("{} was touched during planning, or by a job that does not declare it", self.name),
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

    #[inline]
    fn run<E>(&self, first: isize, stride: isize, len: usize) -> *mut E {
        let last = first + (len as isize - 1) * stride;
        self.checked(first, first.min(last)..first.max(last) + 1)
    }

    /// Fills `into`, which is not empty, from the elements at `first`, `first + stride` and so on.
    #[inline(always)]
    pub fn load<E: FromBytes, T: Copy>(&self, first: isize, stride: isize, into: &mut [T], convert: impl Fn(E) -> T) {
        let start = self.run::<E>(first, stride, into.len());
        // SAFETY: `run` checked the ends, and any bits are an `E`.
        let at = |step: isize| convert(unsafe { start.offset(step).read_unaligned() });
        match stride {
            1 => into.iter_mut().enumerate().for_each(|(index, slot)| *slot = at(index as isize)),
            _ => into.iter_mut().enumerate().for_each(|(index, slot)| *slot = at(index as isize * stride)),
        }
    }

    /// The reverse of [`load`](Self::load).
    #[inline(always)]
    pub fn store<E: IntoBytes, T: Copy>(&self, first: isize, stride: isize, from: &[T], convert: impl Fn(T) -> E) {
        self.expect_writable();
        let start = self.run::<E>(first, stride, from.len());
        // SAFETY: `run` checked the ends, and an `E` has no padding to leave uninitialized.
        let put = |step: isize, value| unsafe { start.offset(step).write_unaligned(convert(value)) };
        match stride {
            1 => from.iter().enumerate().for_each(|(index, &value)| put(index as isize, value)),
            _ => from.iter().enumerate().for_each(|(index, &value)| put(index as isize * stride, value)),
        }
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
