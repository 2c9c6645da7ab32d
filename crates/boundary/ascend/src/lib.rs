//! What the Ascend APIs share: base types, error text, and the thread's context with its streams.
#![deny(unsafe_code)]

pub mod abi;
mod advice;
mod api;
pub mod capture;
mod context;
mod device;
pub mod elements;
pub mod error_state;
pub mod failure;
pub mod groups;
mod hardware;
pub mod mc2;
mod runtime;
mod stream;

pub use advice::ADVICE;
pub use api::Api;
pub use context::Context;
pub use device::{Device, visible_devices};
pub use hardware::{hardware, require, soc_name};
pub use runtime::{Permit, Resource, Runtime, runtime, started_runtime};
pub use stream::{Callbacks, Stream, StreamSettings, last_task_id};
