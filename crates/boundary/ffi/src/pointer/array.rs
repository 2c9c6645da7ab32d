//! Pointers to arrays, each with the count that its declaration gives.

use std::ffi::c_char;
use std::marker::PhantomData;

use super::any_bits::AnyBits;
use super::value::{In, copy_whatever_the_target};
use crate::rejection::{Code, Rejection, Reply};

const ADDRESS_SPACE: usize = 1 << 47;

/// `const T *` with a count.
pub struct InArray<'call, T> {
    /// Never read as one value, since the array may be empty.
    start: In<'call, T>,
    /// As C gave it. One that is negative or absurd is rejected at the first use.
    count: i128,
}

/// `T *` with a count.
pub struct OutArray<'call, T>(InArray<'call, T>, PhantomData<*mut T>);

/// An [`OutArray`] that is not null.
pub struct Slots<'call, T> {
    start: *mut T,
    capacity: usize,
    call: PhantomData<&'call ()>,
}

copy_whatever_the_target!(InArray, OutArray, Slots);

impl<T> InArray<'_, T> {
    /// # Safety
    /// For as long as the result lives, `pointer` is null or `count` elements can be read there.
    #[inline]
    pub unsafe fn new(pointer: *const T, count: i128, name: &'static str) -> Self {
        // SAFETY: only its address and name are used.
        Self { start: unsafe { In::new(pointer, name) }, count }
    }

    pub fn as_ptr(self) -> *const T {
        self.start.as_ptr()
    }

    pub fn is_null(self) -> bool {
        self.start.is_null()
    }

    /// Fails if no array can be so long.
    pub fn count(self) -> Reply<usize> {
        match usize::try_from(self.count) {
            Ok(count) if count.saturating_mul(size_of::<T>()) < ADDRESS_SPACE => Ok(count),
            _ => Err(too_long(self.start.name(), "cannot have", self.count)),
        }
    }

    /// The first `most` elements, or all if there are fewer.
    #[must_use]
    pub fn take(self, most: usize) -> Self {
        Self { count: self.count.min(most as i128), ..self }
    }
}

impl<T: AnyBits> InArray<'_, T> {
    /// Copies the array. An empty one may be null.
    pub fn to_vec(self) -> Reply<Vec<T>> {
        let mut items = Vec::<T>::new();
        if self.count == 0 {
            return Ok(items);
        }
        let start = self.start.non_null()?;
        let count = self.count()?;
        if items.try_reserve_exact(count).is_err() {
            return Err(too_long(self.start.name(), "does not fit in memory with", self.count));
        }
        // SAFETY: the source holds `count` elements by the contract of `new`, there is room for them, and any bits
        // are a `T`.
        unsafe {
            start.cast::<u8>().as_ptr().copy_to_nonoverlapping(items.as_mut_ptr().cast(), count * size_of::<T>());
            items.set_len(count);
        }
        Ok(items)
    }
}

#[cold]
fn too_long(name: &str, problem: &str, count: i128) -> Rejection {
    Rejection::because(Code::TooLong, format!("{name} {problem} {count} elements"))
}

impl<'call, T> OutArray<'call, T> {
    /// # Safety
    /// For as long as `'call`, `pointer` is null or `count` elements can be read and written there.
    #[inline]
    pub unsafe fn new(pointer: *mut T, count: i128, name: &'static str) -> Self {
        // SAFETY: the same contract.
        Self(unsafe { InArray::new(pointer, count, name) }, PhantomData)
    }

    pub fn as_ptr(self) -> *mut T {
        self.0.as_ptr().cast_mut()
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn is_empty(self) -> bool {
        self.0.count == 0
    }

    /// For a parameter that is read before it is written.
    pub fn input(self) -> InArray<'call, T> {
        self.0
    }

    /// Fails on a null. A negative count leaves no room.
    pub fn required(self) -> Reply<Slots<'call, T>> {
        let start = self.0.start.non_null()?.as_ptr();
        Ok(Slots { start, capacity: usize::try_from(self.0.count).unwrap_or(0), call: PhantomData })
    }
}

impl<T: Copy> Slots<'_, T> {
    pub fn capacity(self) -> usize {
        self.capacity
    }

    /// Stores `values` at the start of the array. See [`Self::set_at`].
    pub fn set(self, values: &[T]) {
        self.set_at(0, values);
    }

    /// Stores `values` from element `index` on.
    ///
    /// # Panics
    /// If they do not fit. A body checks the room first, since the answer to too little is the vendor's.
    pub fn set_at(self, index: usize, values: &[T]) {
        assert!(index <= self.capacity && values.len() <= self.capacity - index, "a result leaves its array");
        // SAFETY: within the array, which is writable by the contract of `OutArray::new`.
        unsafe { self.start.add(index).cast::<u8>().copy_from(values.as_ptr().cast(), size_of_val(values)) }
    }
}

impl Slots<'_, c_char> {
    /// Stores as much of `text` as fits with a terminator, and says whether all of it did.
    pub fn set_text(self, text: &[u8]) -> bool {
        let Some(room) = self.capacity.checked_sub(1) else { return false };
        let kept = &text[..text.len().min(room)];
        let bytes = Slots { start: self.start.cast::<u8>(), capacity: self.capacity, call: self.call };
        bytes.set(kept);
        bytes.set_at(kept.len(), &[0]);
        kept.len() == text.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slots<T>(buffer: &mut [T], count: i128) -> Slots<'_, T> {
        assert!(count <= buffer.len() as i128);
        // SAFETY: the buffer holds the count, and stays borrowed.
        unsafe { OutArray::new(buffer.as_mut_ptr(), count, "name") }.required().unwrap()
    }

    #[test]
    fn text_is_cut_to_fit_and_terminated() {
        let mut buffer = [0x55; 6];
        assert!(!slots(&mut buffer, 0).set_text(b"abc"));
        assert!(!slots(&mut buffer, -1).set_text(b"abc"));
        assert_eq!(buffer, [0x55; 6]);
        assert!(!slots(&mut buffer, 4).set_text(b"abcd"));
        assert_eq!(buffer.map(|unit| unit as u8), *b"abc\0UU");
    }

    #[test]
    #[should_panic = "a result leaves its array"]
    fn a_body_cannot_write_past_the_count() {
        slots(&mut [0u32; 8], 3).set_at(2, &[1, 2]);
    }

    #[test]
    fn nulls_and_impossible_counts_are_rejected_by_name() {
        let values = [7u64, 8];
        // SAFETY: a count beyond the values is one that is never read.
        let array = |pointer, count| unsafe { InArray::<u64>::new(pointer, count, "sizes") };
        assert_eq!(array(std::ptr::null(), 1).to_vec().unwrap_err().message(), "sizes is null");
        assert_eq!(array(std::ptr::null(), 0).to_vec().unwrap(), [0u64; 0]);
        assert_eq!(array(values.as_ptr(), -1).to_vec().unwrap_err().message(), "sizes cannot have -1 elements");
        assert_eq!(array(values.as_ptr(), u64::MAX.into()).to_vec().unwrap_err().code(), Code::TooLong);
        assert_eq!(array(values.as_ptr(), 2).take(1).to_vec().unwrap(), [7]);
        assert_eq!(array(values.as_ptr(), 2).take(9).to_vec().unwrap(), [7, 8]);
    }
}
