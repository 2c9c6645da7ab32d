//! AIPP, the unit that turns an image's bytes into a model's input.
//!
//! [`Aipp`] is what it is told to do. That comes from the text file of `--insert_op_conf`, or for dynamic AIPP from
//! bytes in device memory.

mod block;
mod file;
mod packed;
mod pixels;
mod settings;

pub use block::Block;
pub use file::read_file;
pub use packed::packed_size;
pub use pixels::Planes;
pub use settings::{Aipp, MAX_SIDE, PerImage, PixelFormat, within};
