//! Houmo's TCIM runtime. `api` is the C ABI, `npushim/tcim.h`; the C++ in `native/` only translates to it.
//! `hm_sys` is the driver's management API.

mod abi;
mod api;
mod backend;
mod buffer;
mod ctc;
pub mod hm_sys;
mod log;
mod model;
mod objects;
mod reset;
mod run_error;
mod status;
mod stream;
mod tensor;
mod text;
mod transfer;
mod vendor;
mod view;

pub use status::Api;
