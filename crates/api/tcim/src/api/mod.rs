//! The C ABI, `npushim/tcim.h`. After the types in `abi`, the header follows the order of the file names.
#![allow(non_camel_case_types)]

mod base;
mod buffer;
mod control;
mod devices;
mod info;
mod logging;
mod module;
mod resizer;
mod stand_in;
mod stream;
mod tensor;
