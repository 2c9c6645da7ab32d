//! What describes a Houmo model: tensor layouts, manifests and recordings. Nothing here touches a device.
#![forbid(unsafe_code)]

pub mod cast;
pub mod dump;
mod element;
mod error;
mod info;
pub mod locate;
pub mod manifest;
mod npy;
mod plane;
mod quant;

pub use element::{Element, Format};
pub use error::Error;
pub use info::Info;
pub use manifest::{Direction, Manifest, Port};
pub use plane::Plane;
pub use quant::Quant;
