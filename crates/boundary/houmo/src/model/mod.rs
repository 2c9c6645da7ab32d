//! What describes a Houmo model: tensor layouts, manifests and recordings. Nothing here touches a device.
#![forbid(unsafe_code)]

pub mod cast;
pub mod dump;
pub mod dump_manifest;
pub mod dump_writer;
pub mod element;
mod format;
mod info;
pub mod manifest;
mod port;
mod quant;

pub use format::Format;
pub use info::Info;
pub use manifest::Manifest;
pub use model::{ModelError, Plane, PortDirection};
pub use port::Port;
pub use quant::Quant;
