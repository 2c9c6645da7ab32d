//! The types that may come from C, which can put any bits in them.

use std::ffi::c_void;

use sim::memory::Addr;

/// Derive this for a C struct, union or open enum. The derive checks each field.
///
/// # Safety
/// Any bits are a value of the type.
#[diagnostic::on_unimplemented(note = "derive `AnyBits` for a C type, and use `CBool` for a `bool` in memory")]
pub unsafe trait AnyBits: Copy {
    /// Whether it is, or holds, a floating-point number.
    const HAS_FLOAT: bool = false;
}

/// What an entry point can take by value.
#[diagnostic::on_unimplemented(note = "derive `AnyBits` for a C type that is passed by value")]
pub trait ByValue {
    /// Whether it may come in registers for floating-point arguments.
    const HAS_FLOAT: bool;
}

impl<T: AnyBits> ByValue for T {
    const HAS_FLOAT: bool = T::HAS_FLOAT;
}

/// The calling convention makes it 0 or 1.
impl ByValue for bool {
    const HAS_FLOAT: bool = false;
}

/// The `entry` macro calls this while compiling.
pub const fn refuse_hidden_float(has_one: bool) {
    assert!(!has_one, "an export cannot carry a float inside a struct or behind an alias; write `f32` or `f64`");
}

/// A `bool` in the caller's memory, where it may be any byte.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CBool(u8);

impl From<CBool> for bool {
    fn from(flag: CBool) -> Self {
        flag.0 != 0
    }
}

impl From<bool> for CBool {
    fn from(flag: bool) -> Self {
        Self(flag.into())
    }
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        // SAFETY: an integer, or a wrapper of one.
        unsafe impl AnyBits for $type {}
    )*};
}
integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, Addr, CBool);

// SAFETY: any bits are a number or a NaN.
unsafe impl AnyBits for f32 {
    const HAS_FLOAT: bool = true;
}

// SAFETY: as for `f32`.
unsafe impl AnyBits for f64 {
    const HAS_FLOAT: bool = true;
}

// SAFETY: a thin raw pointer may hold any address.
unsafe impl<T> AnyBits for *const T {}

// SAFETY: as for `*const T`.
unsafe impl<T> AnyBits for *mut T {}

// SAFETY: an array has no bits but its elements'.
unsafe impl<T: AnyBits, const N: usize> AnyBits for [T; N] {
    const HAS_FLOAT: bool = T::HAS_FLOAT;
}

macro_rules! function_pointers {
    ($(($($parameter:ident),*)),*) => {$(
        // SAFETY: null is `None`, and it takes `unsafe` to call any other address.
        unsafe impl<R, $($parameter),*> AnyBits for Option<unsafe extern "C" fn($($parameter),*) -> R> {}
    )*};
}
function_pointers!((), (A), (A, B), (A, B, C), (A, B, C, D), (A, B, C, D, E), (A, B, C, D, E, F));

const _: () = assert!(size_of::<Addr>() == size_of::<*mut c_void>());
