//! Findings: mistakes that hardware lets through, or answers with a hang or much later.
#![forbid(unsafe_code)]

pub mod access;
mod advice;
mod checker;
mod deadlock;
mod deep;
pub mod fault;
mod finding;
mod pending;
mod reporter;
pub mod stack;
pub mod stderr;
mod suppressions;
pub mod trace;

pub use checker::Checker;
pub use finding::{Finding, Kind, Severity};
pub use reporter::{Reporter, append_line};
pub use suppressions::Suppressions;
