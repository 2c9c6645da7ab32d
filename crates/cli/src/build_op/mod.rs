//! `npushim build-op`, and the vendor's tools that are covers of it.
//!
//! `host` compiles `op_host` into one library, and `described` reads its definitions back. From those, `api` generates
//! the two-phase functions and `kernels` has `bisheng` compile each combination. `jobs` runs what is out of date, and
//! `package` puts the results in place.

mod api;
mod command;
mod covers;
mod described;
mod host;
mod jobs;
mod kernels;
mod msopgen;
mod older;
mod package;
mod tiling_header;

pub use command::BuildOp;
pub use covers::as_subcommand;
pub use described::Describe;
pub use msopgen::Msopgen;
pub use older::{OpBuild, Opc};
