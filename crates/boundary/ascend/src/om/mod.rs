//! Offline models: the `.om` files of our `atc`, and those of the vendor's compiler.
//!
//! Both kinds have the vendor's `container`. Ours hold a [`Description`] and an ONNX model. Of the vendor's, only the
//! description can be read, from the `graph`.

mod attributes;
mod container;
mod description;
mod file;
mod graph;
mod names;

pub use container::Source;
pub use description::{
    AIPP_INPUT, Description, GEAR_INPUT, GearKind, Gears, Image, Precision, Role, Tensor, dense_size, extents,
};
pub use file::{Om, write};
pub use names::Names;
