//! Reads what users write, however it was saved and within limits, and shows it without harm to a terminal.
#![forbid(unsafe_code)]

pub mod document;
pub mod file;
pub mod json;
#[cfg(feature = "mangle")]
pub mod mangle;
mod mistake;
pub mod name;
pub mod options;
pub mod pattern;
pub mod rules;
pub mod show;
mod size;

pub use mistake::Mistake;
pub use show::quote;
pub use size::Size;
