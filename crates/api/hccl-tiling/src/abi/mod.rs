//! `npushim/hccl_tiling.h`.
#![allow(non_camel_case_types)]

mod config;
mod configure;
mod fill;
mod inspect;

pub use config::hccl_tiling_config;
