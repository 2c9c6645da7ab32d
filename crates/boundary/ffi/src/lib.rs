//! The C boundary that every API crate shares.
//!
//! An entry point is a plain function under [`entry`]:
//!
//! ```text
//! /// This comment goes in the header.
//! #[entry(ascendcl)]
//! pub fn aclrtGetDevice(deviceId: Out<i32>) -> Reply {
//!     deviceId.required()?.set(current_device()?);
//!     Ok(())
//! }
//! ```
//!
//! | Attribute | Simulator | Vendor backend |
//! | --- | --- | --- |
//! | `#[entry(LIBRARY)]` | the body | forwarded |
//! | `#[entry(LIBRARY, pure)]` | the body, which needs no machine and works after `fork` | forwarded |
//! | `#[entry(LIBRARY, unsupported)]` | "not supported", or a body that words the refusal | forwarded |
//! | `#[entry(LIBRARY, local)]` | the body | the body, which may call `NAME::vendor()` |
//! | `#[entry]`, for our own C ABI | the body | the body |
//!
//! Pointer parameters are [`Out`], [`In`] and [`Text`]; [`Addr`] is a `void *` that may be device memory. The function returns `Reply` (the API's status
//! code), `Reply<T>` (a [`Returned`] value), a plain value, or nothing. A type named `Api`,
//! which implements [`Api`], must be in scope.

mod arch;
pub mod argument;
mod dispatch;
mod handles;
mod host_access;
mod pointer;
pub mod process;
mod rejection;
mod settings;
pub mod vendor;
mod watch;

pub use dispatch::{Api, Entry, Returned, Service, Status, current_call, dispatch};
pub use entry_macro::entry;
pub use handles::{Handle, Handles, Key};
pub use pointer::{In, Out, Slot, Text};
pub use rejection::{Code, Rejection, Reply};
pub use sim::memory::Addr;

/// An [`Addr`] that C declares as `const void *`.
pub type ConstAddr = Addr;
