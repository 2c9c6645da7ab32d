//! ACL's share of `npushim.h`.

mod kernels;
mod memory;
mod offline_models;
mod streams;
