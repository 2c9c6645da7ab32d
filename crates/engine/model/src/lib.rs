//! What runs in place of a vendor's compiled model. It knows no device, and no vendor's types.
//!
//! A [`Model`] has [`Port`]s, and answers a run from recordings, a function, made-up outputs or an [`onnx`] file.
//! A [`Manifest`] names those, and [`CompiledModel`] finds the manifest. Only running an ONNX file needs the [`engine`].
#![deny(unsafe_code)]

mod body;
pub mod digest;
#[allow(unsafe_code)]
pub mod engine;
mod error;
pub mod locate;
pub mod manifest;
pub mod npy;
pub mod onnx;
mod plane;
mod port;
pub mod recording;
mod tensor;
pub mod wire;

pub use body::{Answer, Model};
pub use error::ModelError;
pub use locate::CompiledModel;
pub use manifest::Manifest;
pub use plane::Plane;
pub use port::{Port, PortDirection};
pub use tensor::Tensor;
