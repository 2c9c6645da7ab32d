//! The ACL runtime API: entry points, argument checks and the vendor's codes.
//!
//! From the top down:
//!
//! - `control` is ACL's share of `npushim.h`, and `unlisted` has the exports that no header declares.
//! - `lower` has the libraries that lie below ACL on a card: the runtime proper, the driver's two and the log.
//! - `base`, `rt`, `allocator`, `pool`, `op`, `op_compiler`, `blas`, `dump`, `dvpp`, `mdl`, `prof` and `tdt` have the
//!   functions of the vendor's headers.
//! - `event`, `kernel`, `models`, `memory_kind`, `sharing`, `transfer`, `numbers`, `config` and `callback` are what those
//!   have in common.
//! - `libraries` names the vendor's libraries, `prelude` has the usual imports, and `abi` the C types and constants.
//!
//! Contexts, streams and each device's settings belong to the `ascend` crate.

pub mod abi;
mod allocator;
mod base;
mod blas;
mod callback;
mod config;
mod control;
mod dump;
mod dvpp;
mod event;
mod kernel;
mod libraries;
mod lower;
mod mdl;
mod memory_kind;
mod models;
mod numbers;
mod om_function;
mod op;
mod op_compiler;
mod pool;
mod prelude;
mod prof;
mod rt;
mod sharing;
mod tdt;
mod transfer;
mod unlisted;

// For the kernels of custom operators.
pub use kernel::kernel_work;
pub use transfer::Scratch;
