//! Operators that refuse on the simulator. They are declared so that programs build, and are forwarded to a vendor.
//!
//! Before adding one, see that `torch_npu` does not look for it: given the export, it drops a fallback that works.

#[rustfmt::skip]
mod arithmetic;
#[rustfmt::skip]
mod attention;
#[rustfmt::skip]
mod collectives;
#[rustfmt::skip]
mod experts;
#[rustfmt::skip]
mod foreach;
#[rustfmt::skip]
mod indexing;
#[rustfmt::skip]
mod layers;
#[rustfmt::skip]
mod normalization;
#[rustfmt::skip]
mod products;
#[rustfmt::skip]
mod quantization;
#[rustfmt::skip]
mod vision;
