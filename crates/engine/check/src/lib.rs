//! The tools that watch a program run on the simulator, or disturb it.
//!
//! - Findings are mistakes that hardware lets through, or answers with a hang or much later. The [`Checker`] makes
//!   them from the simulator's events, and the [`Reporter`] writes them, less the [`Suppressions`].
//!   Written, a finding is a [`record`]. [`leaks`], [`holders`] and [`stopped`] describe the state of a moment.
//! - [`fault`] injects failures by the user's rules.
//! - [`trace`] writes the timeline, and [`recording`] keeps what the HTML page shows.
//! - [`stderr`] and [`stack`] serve all of them, with messages and call stacks.
#![forbid(unsafe_code)]

pub mod access;
mod advice;
pub mod annotation;
mod checker;
mod deadlock;
mod deep;
pub mod fault;
mod finding;
mod frame;
pub mod holders;
mod json_lines;
mod kernel_use;
mod late_symbols;
pub mod leaks;
mod note;
mod origin;
mod pending;
mod pools;
mod python_stack;
pub mod record;
pub mod recording;
mod report;
mod reporter;
mod source_root;
pub mod stack;
pub mod stderr;
pub mod stopped;
mod suppressions;
mod sweeper;
mod tally;
mod tensors;
mod test_case;
mod timed_mutex;
pub mod torch;
pub mod trace;

pub use advice::{Advice, Advisor};
pub use checker::Checker;
pub use finding::{Finding, FindingKind, Severity};
pub use kernel_use::KernelUse;
pub use note::{Note, TestNote};
pub use origin::Origin;
pub use python_stack::PythonStack;
pub use report::{Document, ensure_report};
pub use reporter::{Reporter, Written};
pub use source_root::SourceRoot;
pub use suppressions::Suppressions;
pub use tally::FAILED_STATUS;
pub use tensors::GraphTensors;
pub use test_case::TestFailure;
