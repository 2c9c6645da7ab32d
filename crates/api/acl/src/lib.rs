//! The ACL runtime API: entry points, argument checks and the vendor's codes.
//!
//! | Modules | Hold |
//! | --- | --- |
//! | `base`, `rt`, `allocator`, `pool`, `op`, `op_compiler` | the functions of the vendor's headers |
//! | `control` | ACL's share of `npushim.h` |
//! | `unlisted` | exports that no header declares |
//! | `event`, `kernel`, `memory_kind`, `sharing`, `transfer`, `config`, `callback` | what those functions have in common |
//! | `abi`, `prelude` | the C types and constants, and the usual imports |
//!
//! A row imports only from itself and the rows below, but for `control` and `unlisted`, which call entry points of `rt`.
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
