//! The functions of `acl_base_rt.h`.

mod capability;
mod data_buffer;
mod elements;

pub(crate) use data_buffer::{aclUpdateDataBuffer, buffer_contents};
pub(crate) use elements::aclDataTypeSize;
