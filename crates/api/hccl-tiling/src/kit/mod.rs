//! The state and the tables behind the tiling host kit. Each copy of `libtiling_api.a` reaches them here.

mod abi;
mod acl_platform;
mod matmul;
mod platform;
mod registry;
pub mod scope;
