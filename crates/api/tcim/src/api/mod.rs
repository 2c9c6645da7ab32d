//! The C ABI, `npushim/tcim.h`. The header follows the order of the file names.
#![allow(non_camel_case_types)]

mod base;
mod buffer;
mod control;
mod devices;
mod info;
mod logging;
mod module;
mod stand_in;
mod stream;
mod tensor;

pub use base::*;
pub use logging::tcim_log_handler;
pub use stand_in::{npushim_model_run, npushim_model_tensor};
