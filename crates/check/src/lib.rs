//! Findings: mistakes that hardware lets through, or answers with a hang or much later.
#![forbid(unsafe_code)]

mod finding;
mod reporter;
pub mod stderr;

pub use finding::{Finding, Kind, Severity};
pub use reporter::Reporter;
