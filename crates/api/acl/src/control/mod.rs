//! ACL's share of `npushim.h`.
#![allow(non_camel_case_types)]

mod kernels;
mod memory;
mod streams;

pub use kernels::npushim_launch;
