//! `libascend_dump.so`: the tensors and the shapes of aclnn operators, in files or through a callback.

mod config;
mod format;
mod functions;
mod session;

pub(crate) use config::DumpConfig;
pub(crate) use session::{change, start_with_runtime};
