//! MC2 operators fuse compute with communication. Their tiling struct starts with an init blob, which points to
//! one cc blob for each communication task. This module has the blobs' layout, and what each product accepts.
#![forbid(unsafe_code)]

pub mod allocator;
mod blob;
pub mod manual;
mod names;
mod products;

pub use blob::{CcBlob, DecodeError, InitBlob, Tiling};
pub use names::quoted;
