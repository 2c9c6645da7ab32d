//! `npushim/hccl_tiling.h`.
#![allow(non_camel_case_types)]

mod configure;
mod fill;
mod inspect;

pub use configure::hccl_tiling_config;
