//! What describes a Houmo model: tensor layouts, manifests and recordings. Nothing here touches a device.
#![forbid(unsafe_code)]

pub mod cast;
mod digest;
pub mod dump;
pub mod dump_manifest;
pub mod dump_writer;
pub mod element;
mod error;
mod format;
mod info;
pub mod locate;
pub mod manifest;
mod npy;
mod plane;
mod port;
mod quant;
mod recording;

pub use error::ModelError;
pub use format::Format;
pub use info::Info;
pub use manifest::Manifest;
pub use plane::Plane;
pub use port::{Port, PortDirection};
pub use quant::Quant;
pub use recording::Recordings;
