//! The entry points of `acl_dvpp.h`.

mod channel;
mod configs;
mod descriptions;
mod files;
mod memory;
mod unsupported;
mod video_decoding;
mod video_encoding;
mod vpc;
mod vpc_batch;
