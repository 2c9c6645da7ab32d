//! The API table: every entry point and public type, one to a line. The libraries with the vendors' names, the hostile
//! tests and `npushim coverage` are made from it. docs/internals/build.md describes the format.

mod build;
mod format;

pub use build::build;
pub use format::{Function, Kind, PATH, Parameter, Status, Table};
