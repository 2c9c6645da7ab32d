//! Houmo's device management API, `hm_sys.h`.
#![deny(unsafe_code)]
#![allow(non_camel_case_types)]

pub mod api;
mod conventions;
