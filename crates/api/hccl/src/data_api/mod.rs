//! The calls of `hccl.h`, which move data.

mod checks;
mod even;
mod transfers;
mod uneven;
