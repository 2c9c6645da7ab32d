//! Pointers to one value.

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::any_bits::AnyBits;
use crate::rejection::{Rejection, Reply};

/// `const T *`.
pub struct In<'call, T> {
    pointer: *const T,
    name: &'static str,
    call: PhantomData<&'call ()>,
}

/// `T *`, which the function writes, and may read.
pub struct Out<'call, T>(In<'call, T>, PhantomData<*mut T>);

/// An [`Out`] that is not null.
pub struct Slot<'call, T> {
    pointer: *mut T,
    call: PhantomData<&'call ()>,
}

macro_rules! copy_whatever_the_target {
    ($($pointer:ident),*) => {$(
        impl<T> Clone for $pointer<'_, T> {
            fn clone(&self) -> Self {
                *self
            }
        }
        impl<T> Copy for $pointer<'_, T> {}
    )*};
}
pub(super) use copy_whatever_the_target;
copy_whatever_the_target!(In, Out, Slot);

impl<'call, T> In<'call, T> {
    /// # Safety
    /// For as long as `'call`, `pointer` is null or a `T` can be read there.
    #[inline]
    pub unsafe fn new(pointer: *const T, name: &'static str) -> Self {
        Self { pointer, name, call: PhantomData }
    }

    pub fn as_ptr(self) -> *const T {
        self.pointer
    }

    pub fn is_null(self) -> bool {
        self.pointer.is_null()
    }

    /// The parameter's name.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// For a pointer whose real type another argument decides.
    ///
    /// # Safety
    /// The caller's contract puts a `U` there.
    pub unsafe fn cast<U>(self) -> In<'call, U> {
        In { pointer: self.pointer.cast(), name: self.name, call: PhantomData }
    }

    #[inline]
    pub(super) fn non_null(self) -> Reply<NonNull<T>> {
        match NonNull::new(self.pointer.cast_mut()) {
            Some(pointer) => Ok(pointer),
            None => Err(Rejection::null(self.name)),
        }
    }
}

impl<T: AnyBits> In<'_, T> {
    #[inline]
    pub fn read(self) -> Reply<T> {
        // SAFETY: not null, so readable by the contract of `new`.
        Ok(unsafe { self.non_null()?.read_unaligned() })
    }

    pub fn optional(self) -> Option<T> {
        if self.is_null() { None } else { self.read().ok() }
    }
}

impl<'call, T> Out<'call, T> {
    /// # Safety
    /// For as long as `'call`, `pointer` is null or a `T` can be read and written there.
    #[inline]
    pub unsafe fn new(pointer: *mut T, name: &'static str) -> Self {
        Self(In { pointer, name, call: PhantomData }, PhantomData)
    }

    pub fn as_ptr(self) -> *mut T {
        self.0.pointer.cast_mut()
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// For a pointer whose real type another argument decides.
    ///
    /// # Safety
    /// The caller's contract has room for a `U` there.
    pub unsafe fn cast<U>(self) -> Out<'call, U> {
        // SAFETY: the same contract.
        unsafe { Out::new(self.as_ptr().cast(), self.0.name) }
    }

    /// For a parameter that is read before it is written.
    pub fn input(self) -> In<'call, T> {
        self.0
    }

    #[inline]
    pub fn required(self) -> Reply<Slot<'call, T>> {
        Ok(Slot { pointer: self.0.non_null()?.as_ptr(), call: PhantomData })
    }

    /// Stores `value` unless the pointer is null.
    pub fn set_optional(self, value: T) {
        if !self.is_null() {
            Slot { pointer: self.as_ptr(), call: PhantomData }.set(value);
        }
    }
}

impl<T> Slot<'_, T> {
    #[inline]
    pub fn set(self, value: T) {
        // SAFETY: not null, so writable by the contract of `Out::new`.
        unsafe { self.pointer.write_unaligned(value) }
    }

    /// For a result that a later call stores.
    ///
    /// # Safety
    /// The API obliges the program to keep the place until the last use of the result.
    pub unsafe fn keep(self) -> Slot<'static, T> {
        Slot { pointer: self.pointer, call: PhantomData }
    }
}
