//! `libacl_op_compiler.so`, which PyTorch falls back on for an operator that `libopapi.so` lacks.

mod abi;
mod compiler;
