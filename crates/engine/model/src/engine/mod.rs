//! ONNX Runtime, which is opened at its first use.

mod library;
mod lifetime;
mod session;

pub use library::{Engine, open};
pub(crate) use session::Session;
