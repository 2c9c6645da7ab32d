//! Images in the host's memory: their planes and colours, the layouts that they are stored in, and their files.

mod colour;
mod exif;
mod image;
pub mod jpeg;
mod layout;
mod plane;
pub mod png;

pub use colour::Matrix;
pub use image::{Border, Colours, Image};
pub use layout::Layout;
pub use plane::{Edge, Filter, Size};
