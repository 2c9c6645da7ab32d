//! The vendor's base types and codes.
#![allow(non_camel_case_types)]

mod base;
mod codes;
pub mod hccl;
mod runtime_codes;
mod stream_flags;

pub use base::*;
pub use codes::*;
pub use runtime_codes::*;
pub use stream_flags::*;
