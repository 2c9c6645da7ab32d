//! The ACL runtime API: entry points, argument checks and the vendor's codes.
//!
//! From the top down:
//!
//! - `control` is ACL's share of `npushim.h`, and `unlisted` has the exports that no header declares.
//! - `base`, `rt`, `allocator`, `pool`, `op` and `op_compiler` have the functions of the vendor's headers.
//! - `event`, `kernel`, `memory_kind`, `sharing`, `transfer`, `config` and `callback` are what those have in common.
//! - `prelude` has the usual imports, and `abi` the C types and constants.
//!
//! Contexts, streams and each device's settings belong to the `ascend` crate.

pub mod abi;
mod allocator;
mod base;
mod callback;
mod config;
mod control;
mod event;
mod kernel;
mod memory_kind;

mod op;
mod op_compiler;
mod pool;
mod prelude;
mod rt;
mod sharing;
mod transfer;
mod unlisted;
