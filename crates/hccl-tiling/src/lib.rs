//! The `hccl_tiling_*` C ABI. `AscendC::Mc2CcTilingConfig`, in `cxx/`, is a facade over it.
//!
//! A configuration is a plain value in the caller's memory, so nothing here takes a lock or minds a `fork`.

mod abi;
mod api;
mod config;
mod findings;
mod soc;

use api::Api;
