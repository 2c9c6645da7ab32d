//! The ACL runtime API: entry points, argument checks and the vendor's codes.
//!
//! `base`, `rt`, `allocator` and `pool` each hold the functions of one header, and `control` ACL's share of
//! `npushim.h`. The other modules are what those functions have in common.

pub mod abi;
mod allocator;
mod base;
mod callback;
mod config;
mod control;
mod event;
mod kernel;
mod memory_kind;
mod objects;
mod op;
mod op_compiler;
mod pool;
mod prelude;
mod rt;
mod sharing;
mod transfer;
mod unlisted;

use ascend::Api;
