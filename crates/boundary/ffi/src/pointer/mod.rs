//! The caller's pointers, as safe types. Each lives no longer than the call, and knows its parameter's name, so that
//! a null is rejected by name. Nothing here relies on alignment.
//!
//! | Declared | C sees | The body gets |
//! | --- | --- | --- |
//! | [`In<T>`], [`MutIn<T>`] | `const T *`, `T *` | one value to read |
//! | [`Out<T>`] | `T *` | one value to write, or to read first |
//! | `#[count(n)]` [`InArray<T>`], [`MutInArray<T>`] | `const T *`, `T *` | `n` values to read |
//! | `#[count(n)]` [`OutArray<T>`] | `T *` | room for `n` values |
//! | [`Text`], [`MutText`] | `const char *`, `char *` | a terminated string |
//!
//! A count is the C contract: any integer expression over the other parameters. A body cannot name a longer one.
//! [`Void<T>`] is a `T` that C declares as `void`, and [`CBool`] is a `bool` behind a pointer.
//!
//! A pointer cannot outlive its call:
//!
//! ```compile_fail
//! fn keep(result: ffi::pointer::Out<i32>) -> ffi::pointer::Out<'static, i32> { result }
//! ```
//!
//! Only a type of which [any bits](AnyBits) are a value can be read:
//!
//! ```compile_fail
//! fn read(flag: ffi::pointer::In<bool>) -> ffi::Reply<bool> { flag.read() }
//! ```
//!
//! The export counts floating-point parameters by their spelling, so one that is hidden does not compile:
//!
//! ```compile_fail,E0080
//! use ffi::pointer::{ByValue, refuse_hidden_float};
//! const _: () = refuse_hidden_float(<std::ffi::c_float as ByValue>::HAS_FLOAT);
//! ```

mod any_bits;
mod array;
mod text;
mod value;

pub use any_bits::{AnyBits, ByValue, CBool, refuse_hidden_float};
pub use array::{InArray, OutArray, Slots};
pub use entry_macro::AnyBits;
pub use text::Text;
pub use value::{In, Out, Slot};

/// An [`In`] that the vendor does not declare `const`.
pub type MutIn<'call, T> = In<'call, T>;
/// An [`InArray`] that the vendor does not declare `const`.
pub type MutInArray<'call, T> = InArray<'call, T>;
/// A [`Text`] that the vendor does not declare `const`.
pub type MutText<'call> = Text<'call>;
/// The real type behind a `void *`.
pub type Void<T> = T;
