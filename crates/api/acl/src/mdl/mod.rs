//! Offline models: the functions of `acl_mdl.h`.
//!
//! A `program` is what a file gives: a description, and what computes its outputs. `loaded` adds what it has on a
//! device. `execute` checks a call, and queues a `run` on the program's `buffer`s. The other files have entry points.

mod aipp;
mod aipp_info;
mod buffer;
mod config;
mod dataset;
mod describe;
mod execute;
mod failed_task;
mod gears;
mod load;
mod loaded;
mod overlap;
mod program;
mod run;
mod unsupported;
