//! The `hccl_tiling_*` C ABI. `AscendC::Mc2CcTilingConfig`, in `native/`, is a facade over it.
//! `kit` is the core's share of the host API around that class, whose C++ is in `native/kit/`.
//!
//! A configuration is a plain value in the caller's memory, so it takes no lock and does not mind a `fork`.

mod abi;
mod api;
mod config;
mod findings;
mod kit;
mod soc;

use api::Api;
