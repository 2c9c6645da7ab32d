//! What the Ascend APIs share: base types, error text, and the thread's context with its streams.

pub mod abi;
mod api;
pub mod error_state;
mod hardware;

pub use api::Api;
pub use hardware::{hardware, soc_name};
