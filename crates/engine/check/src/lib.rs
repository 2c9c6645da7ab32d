//! The tools that watch a program run on the simulator, or disturb it.
//!
//! - Findings are mistakes that hardware lets through, or answers with a hang or much later. The [`Checker`] makes
//!   them from the simulator's events, and the [`Reporter`] writes them, less the [`Suppressions`].
//! - [`fault`] injects failures by the user's rules.
//! - [`trace`] writes the timeline.
//! - [`stderr`] and [`stack`] serve all three, with messages and call stacks.
#![forbid(unsafe_code)]

pub mod access;
mod advice;
mod checker;
mod deadlock;
mod deep;
pub mod fault;
mod finding;
mod json_lines;
mod pending;
mod report;
mod reporter;
pub mod stack;
pub mod stderr;
mod suppressions;
mod sweeper;
mod tally;
mod timed_mutex;
pub mod trace;

pub use advice::{Advice, Advisor};
pub use checker::Checker;
pub use finding::{Finding, FindingKind, Severity};
pub use report::ensure_report;
pub use reporter::{Note, Reporter};
pub use suppressions::Suppressions;
pub use tally::FAILED_STATUS;
