//! Host memory for intermediate values. The program's shapes say how much, so a lack of it must fail the job and not
//! abort the process.
//!
//! Any first touch of a temporary tensor allocates. So that not every read and write returns a `Result`, the failure
//! unwinds, without a panic's message, to the job that is running.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::{Error, Number, Result};

pub(crate) fn exhausted(bytes: usize) -> ! {
    resume_unwind(Box::new(Error::NoMemory(bytes)))
}

pub(crate) fn catch_exhaustion(work: impl FnOnce() -> Result) -> Result {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| match cause.downcast() {
        Ok(error) => Err(*error),
        Err(panic) => resume_unwind(panic),
    })
}

pub(crate) fn reserve<T>(values: &mut Vec<T>, more: usize) {
    if values.try_reserve(more).is_err() {
        exhausted((values.len() + more).saturating_mul(size_of::<T>()));
    }
}

#[inline(never)]
pub(crate) fn zeros<T: Clone + Default>(len: usize) -> Vec<T> {
    collect(len, std::iter::repeat_n(T::default(), len))
}

/// Collects at most `most` items.
pub fn collect<T>(most: usize, items: impl Iterator<Item = T>) -> Vec<T> {
    let mut values = Vec::new();
    reserve(&mut values, most);
    values.extend(items);
    values
}

/// The bytes of a cache line.
pub(crate) const LINE: usize = 64;

/// Scratch memory that grows as it is needed.
#[derive(Default)]
pub(crate) struct Buffer<T>(Vec<T>);

impl<T: Number> Buffer<T> {
    /// `len` elements of any value, from the start of a cache line.
    #[inline]
    pub fn take(&mut self, len: usize) -> &mut [T] {
        let room = len + LINE / size_of::<T>();
        if self.0.len() < room {
            self.0 = zeros(room);
        }
        let skipped = self.0.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>();
        &mut self.0[skipped..][..len]
    }
}
