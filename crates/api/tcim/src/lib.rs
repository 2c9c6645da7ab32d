//! Houmo's TCIM runtime. `api` is the C ABI, `npushim/tcim.h`; the C++ in `native/` only translates to it.
//! `hm_sys` is the driver's management API.

mod abi;
mod api;
mod backend;
mod boxes;
mod buffer;
mod conventions;
mod ctc;
pub mod hm_sys;
mod last_error;
mod log;
mod model;
mod objects;
mod outcomes;
mod reset;
mod resize;
mod run_error;
mod spoilt;
mod status;
mod stream;
mod tensor;
mod text;
mod transfer;
mod uploads;
mod vendor;
mod view;

pub use conventions::Api;
