//! Ascend C on the host: the cores of Atlas A2 and A3, and what each call of a kernel does there.
//!
//! `bisheng` compiles a kernel against the headers in `sdk/tikcpp/tikcfw`. They hold no arithmetic: each call becomes an
//! instruction, which is a name, some tensors and some numbers (`abi`). `program` finds the name in a family's table,
//! and that function does the work through `kernel::Step`, which checks it.
//!
//! The families are `sync`, `queues`, `scalar`, `copies`, `vector`, `cube`, `library` and `mc2`.

pub mod abi;
mod binary;
mod call;
mod chip;
mod compiled;
mod copies;
mod cube;
mod library;
mod mc2;
mod program;
mod queues;
mod registers;
mod scalar;
mod sync;
mod tiling;
mod values;
mod vector;

pub use binary::Binary;
pub use compiled::{Kernel, NPU_ARCH, Parameter};
pub use program::run;
