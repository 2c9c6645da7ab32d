//! The functions of `acl_base_rt.h`.

mod capability;
mod data_buffer;
mod elements;
