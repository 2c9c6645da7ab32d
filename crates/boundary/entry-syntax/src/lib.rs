//! Reads the declaration of an entry point. The `#[entry]` macro and the header generator both start
//! here, so an export and its prototype cannot disagree.
#![forbid(unsafe_code)]

mod boundary_types;
mod declaration;
pub mod operator;

pub use boundary_types::{AsC, Direction, Pointer, Shape};
pub use declaration::{Arguments, Declaration, Parameter, Returns, Service};
