//! What users give npushim, read within limits and shown without harm to a terminal. It knows no device or vendor.
//!
//! - [`options`]: the options of a run, as environment variables. [`job`]: the id of a job.
//! - [`ignored`]: the options and variables that do nothing.
//! - [`mod@file`]: from a path to bytes or text.
//! - [`document`], [`rules`] and [`json`]: the formats. They are TOML, one rule a line, and the vendors' JSON.
//! - [`library`]: finding the vendors' shared libraries, and what they need.
//! - [`operator`]: the files of a package of custom operators.
//! - [`room`]: refusing a file that the process has no memory for.
//! - [`Size`], [`duration`], [`Pattern`] and [`name`]: the values in them.
//! - [`ensure`]: refusing an argument.
//! - [`show`] and [`Mistake`]: a user's text inside our messages.
//! - `testing`, behind the feature of that name: resaved and damaged files, for the tests of readers.
#![forbid(unsafe_code)]

pub mod document;
pub mod duration;
mod ensure;
pub mod file;
pub mod ignored;
pub mod job;
pub mod json;
pub mod kernel_binary;
pub mod library;
mod mistake;
pub mod name;
pub mod operator;
pub mod options;
mod pattern;
pub mod room;
pub mod rules;
pub mod show;
mod size;
#[cfg(feature = "testing")]
pub mod testing;

pub use ensure::Invalid;
pub use mistake::Mistake;
pub use pattern::Pattern;
pub use show::quote;
pub use size::Size;
