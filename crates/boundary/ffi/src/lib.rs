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
//! Pointer parameters are the types of [`pointer`]; [`Addr`] is a `void *` that may be device memory. The function
//! returns `Reply` (the API's status code), `Reply<T>` (a [`Returned`] value), a plain value, or nothing. A type named
//! `Api`, which implements [`Api`], must be in scope.
//!
//! | Modules | May touch |
//! | --- | --- |
//! | `pointer`, `handles`, `objects`, `rejection` | only what they are given |
//! | `process`, `card_rule`, `leaks`, `lockstep`, `test_case`, `torch`, `exit` | the process's one set of options, its simulator and its findings |
//! | `vendor`, `stand_in` | other libraries, which they load |
//! | `call`, `entries`, `guard`, `api`, `arch` | the way from an export to a body |

mod api;
mod arch;
#[doc(hidden)]
pub mod call;
pub mod card_rule;
mod entries;
mod exit;
mod guard;
mod handles;
mod leaks;
pub mod lockstep;
pub mod objects;
pub mod pointer;
pub mod process;
mod rejection;
pub mod stand_in;
pub mod test_case;
pub mod torch;
pub mod vendor;

pub use api::{Api, Returned, Status};
pub use check::Advice;
pub use entry_macro::entry;
pub use handles::{Handle, Handles, Key};
pub use objects::Objects;
pub use rejection::{Code, Rejection, Reply};
pub use sim::memory::Addr;

/// An [`Addr`] that C declares as `const void *`.
pub type ConstAddr = Addr;

/// The entry point that this thread is in.
#[inline]
pub fn current_call() -> sim::Call {
    sim::Call::current()
}
