//! What the Ascend APIs share.
//!
//! From the bottom up: the vendor's types (`abi`) and error text; the machine's devices, and what the program has set
//! on them (`settings`); contexts and streams; the `runtime` that owns those; and graph `capture`. `mc2` stands apart,
//! with the tiling blobs of fused operators, and so do `om` and `aipp`, with the files of offline models.
#![deny(unsafe_code)]

pub mod abi;
mod advice;
pub mod aipp;
mod api;
pub mod capture;
mod context;
mod device;
pub mod elements;
pub mod error_state;
pub mod exception;
pub mod failure;
pub mod groups;
mod hardware;
pub mod inspection;
pub mod kernel_fault;
pub mod mc2;
pub mod om;
mod resource;
mod runtime;
mod settings;
mod stream;
mod vendor;

pub use advice::ADVICE;
pub use api::Api;
pub use context::Context;
pub use device::{Device, visible_devices};
pub use hardware::{hardware, require, soc_name};
pub use resource::{Permit, Resource, Resources};
pub use runtime::{Numbering, Runtime, running_runtime, runtime, started_runtime};
pub use settings::{CoreLimits, DeviceSettings, RuntimeSettings, runtime_settings};
pub use stream::{CallbackMode, Stream, StreamSettings, last_task_id};
