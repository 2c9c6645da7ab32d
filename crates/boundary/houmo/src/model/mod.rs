//! What describes a Houmo model: tensor layouts, manifests, dumps, and its link to an ONNX file. Nothing here touches a device.
#![forbid(unsafe_code)]

pub mod cast;
pub mod draft;
pub mod dump;
pub mod dump_writer;
pub mod element;
mod format;
mod golden;
pub mod image;
mod info;
mod link;
pub mod manifest;
mod onnx_ports;
mod port;
mod port_table;
mod quant;

pub use format::Format;
pub use info::Info;
pub use link::Link;
pub use manifest::Manifest;
pub use model::{ModelError, Plane, PortDirection};
pub use port::Port;
pub use quant::Quant;
