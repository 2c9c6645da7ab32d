//! The C ABI, `npushim/tcim.h`. The header follows the order of the file names.
#![allow(non_camel_case_types)]

mod base;
mod devices;
mod logging;

pub use base::*;
pub use logging::tcim_log_handler;
