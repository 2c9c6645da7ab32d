//! The calls of `hccl_comm.h`, which make and manage communicators.

mod create;
mod manage;
mod settings;
mod zero_copy;
