//! The caller's pointers. Each knows its parameter's name, so a null is rejected by name.
//!
//! The caller vouches that a pointer is null or valid for as many elements as the function's other
//! arguments say, so the lengths given to these methods must come from that contract. Nothing here
//! relies on alignment.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::NonNull;

use crate::{Code, Rejection, Reply};

/// `const T *`.
pub struct In<T> {
    pointer: *const T,
    name: &'static str,
}

/// `T *`, which the function writes, and may read.
pub struct Out<T>(In<T>);

/// An [`Out`] that is not null.
pub struct Slot<T> {
    pointer: NonNull<T>,
}

/// `const char *`, terminated.
#[derive(Clone, Copy)]
pub struct Text(In<c_char>);

macro_rules! copy_whatever_the_target {
    ($($pointer:ident),*) => {$(
        impl<T> Clone for $pointer<T> {
            fn clone(&self) -> Self {
                *self
            }
        }
        impl<T> Copy for $pointer<T> {}
    )*};
}
copy_whatever_the_target!(In, Out, Slot);

impl<T> In<T> {
    /// # Safety
    /// See the module's contract.
    #[inline]
    pub unsafe fn new(pointer: *const T, name: &'static str) -> Self {
        Self { pointer, name }
    }

    pub fn as_ptr(self) -> *const T {
        self.pointer
    }

    pub fn is_null(self) -> bool {
        self.pointer.is_null()
    }

    /// For a `void *` whose real type the contract gives.
    pub fn cast<U>(self) -> In<U> {
        In { pointer: self.pointer.cast(), name: self.name }
    }

    #[inline]
    fn non_null(self) -> Reply<NonNull<T>> {
        NonNull::new(self.pointer.cast_mut()).ok_or_else(|| Rejection::null(self.name))
    }

    /// Checks that the pointer is not null, and that `count` elements could lie behind it.
    fn array(self, count: usize) -> Reply<NonNull<T>> {
        const ADDRESS_SPACE: usize = 1 << 47;
        let pointer = self.non_null()?;
        if count.saturating_mul(size_of::<T>()) >= ADDRESS_SPACE {
            return Err(Rejection::because(Code::TooLong, format!("{} cannot have {count} elements", self.name)));
        }
        Ok(pointer)
    }
}

impl<T: Copy> In<T> {
    #[inline]
    pub fn read(self) -> Reply<T> {
        // SAFETY: not null, so readable by the contract.
        self.non_null().map(|pointer| unsafe { pointer.read_unaligned() })
    }

    pub fn optional(self) -> Option<T> {
        if self.is_null() { None } else { self.read().ok() }
    }

    /// Copies an array. An empty one may be null.
    pub fn to_vec(self, count: usize) -> Reply<Vec<T>> {
        let mut items = Vec::<T>::new();
        if count > 0 {
            let pointer = self.array(count)?;
            items.try_reserve_exact(count).map_err(|_| {
                Rejection::because(Code::TooLong, format!("no memory for the {count} elements of {}", self.name))
            })?;
            // SAFETY: the source holds `count` elements by the contract, and there is room for them.
            unsafe {
                pointer.cast::<u8>().as_ptr().copy_to_nonoverlapping(items.as_mut_ptr().cast(), count * size_of::<T>());
                items.set_len(count);
            }
        }
        Ok(items)
    }
}

impl<T> Out<T> {
    /// # Safety
    /// See the module's contract.
    #[inline]
    pub unsafe fn new(pointer: *mut T, name: &'static str) -> Self {
        Self(In { pointer, name })
    }

    pub fn as_ptr(self) -> *mut T {
        self.0.pointer.cast_mut()
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// For a `void *` whose real type the contract gives.
    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    /// For a parameter that is only read, though the vendor does not declare it `const`.
    pub fn input(self) -> In<T> {
        self.0
    }

    #[inline]
    pub fn required(self) -> Reply<Slot<T>> {
        self.0.non_null().map(|pointer| Slot { pointer })
    }

    /// Stores `value` unless the pointer is null.
    pub fn set_optional(self, value: T) {
        if let Some(pointer) = NonNull::new(self.as_ptr()) {
            Slot { pointer }.set(value);
        }
    }
}

impl Out<c_char> {
    /// For a string that is only read, though the vendor does not declare it `const`.
    pub fn text(self) -> Text {
        Text(self.0)
    }
}

impl<T> Slot<T> {
    #[inline]
    pub fn set(self, value: T) {
        // SAFETY: writable by the contract.
        unsafe { self.pointer.write_unaligned(value) }
    }

    /// Stores `values` from element `start` of the array on.
    pub fn set_slice(self, start: usize, values: &[T])
    where
        T: Copy,
    {
        // SAFETY: the caller's array has room by the contract.
        unsafe { self.pointer.add(start).cast::<u8>().as_ptr().copy_from(values.as_ptr().cast(), size_of_val(values)) }
    }
}

impl Slot<c_char> {
    /// Stores as much of `text` as fits in `capacity` with a terminator, and says whether all of it did.
    pub fn set_text(self, capacity: usize, text: &[u8]) -> bool {
        let Some(room) = capacity.checked_sub(1) else { return false };
        let kept = &text[..text.len().min(room)];
        let bytes = Slot { pointer: self.pointer.cast::<u8>() };
        bytes.set_slice(0, kept);
        bytes.set_slice(kept.len(), &[0]);
        kept.len() == text.len()
    }
}

impl Text {
    /// # Safety
    /// `pointer` is null, or a terminated string that outlives this value.
    pub unsafe fn new(pointer: *const c_char, name: &'static str) -> Self {
        Self(In { pointer, name })
    }

    pub fn as_ptr(self) -> *const c_char {
        self.0.pointer
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn c_str(&self) -> Reply<&CStr> {
        // SAFETY: not null, so terminated by the contract.
        self.0.non_null().map(|pointer| unsafe { CStr::from_ptr(pointer.as_ptr()) })
    }

    /// The bytes before the terminator, in no particular encoding.
    pub fn bytes(&self) -> Reply<&[u8]> {
        self.c_str().map(CStr::to_bytes)
    }

    /// The text, with invalid UTF-8 replaced.
    pub fn lossy(&self) -> Reply<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    pub fn path(&self) -> Reply<&Path> {
        Ok(Path::new(OsStr::from_bytes(self.bytes()?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_to_fit_and_terminated() {
        let mut buffer = [0x55u8; 6];
        // SAFETY: the buffer outlives the slot.
        let slot = unsafe { Out::<c_char>::new(buffer.as_mut_ptr().cast(), "name") }.required().unwrap();
        assert!(!slot.set_text(0, b"abc"));
        assert!(!slot.set_text(4, b"abcd"));
        assert_eq!(buffer, *b"abc\0UU");
    }

    #[test]
    fn nulls_and_impossible_lengths_are_rejected_by_name() {
        // SAFETY: one is null, and the other is not read.
        let (null, huge) = unsafe { (In::<u64>::new(std::ptr::null(), "sizes"), In::new(&7u64, "sizes")) };
        assert_eq!(null.read().unwrap_err().message(), "sizes is null");
        assert_eq!(null.to_vec(0).unwrap(), [0u64; 0]);
        assert_eq!(huge.to_vec(usize::MAX).unwrap_err().code(), Code::TooLong);
    }
}
