//! Houmo's TCIM runtime. `api` is the C ABI, `npushim/tcim.h`; the C++ in `facade/` only translates to it.

mod api;
mod backend;
mod ctc;
mod log;
mod status;
mod text;
mod vendor;

pub use status::Api;
