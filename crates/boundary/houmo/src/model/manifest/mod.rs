//! The manifest, which declares what a compiled model takes, gives and needs.

mod read;
mod write;

use std::fmt;
use std::path::PathBuf;

use machine::HoumoProduct;
pub use write::from_dumps;

use crate::model::Info;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output,
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Input, Self::Output];
}

impl fmt::Display for Direction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Input => "input",
            Self::Output => "output",
        })
    }
}

/// One of a model's inputs or outputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    pub direction: Direction,
    pub name: String,
    pub info: Info,
    /// The axis along which the model's devices divide it. Otherwise each has a whole copy.
    pub split: Option<usize>,
    /// An input that the model updates in place, such as a KV cache. Recordings ignore it.
    pub state: bool,
}

impl Port {
    pub fn is_written(&self) -> bool {
        self.direction == Direction::Output || self.state
    }
}

impl fmt::Display for Port {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.direction, input::quote(&self.name))
    }
}

/// Its paths are absolute.
#[derive(Clone, Debug, PartialEq)]
pub struct Manifest {
    pub path: PathBuf,
    /// Of the model's bytes, in small letters.
    pub sha256: Option<String>,
    pub product: Option<&'static HoumoProduct>,
    pub devices: usize,
    pub cores: u32,
    /// Bytes over all devices. The default is the model's own size.
    pub weights: Option<u64>,
    /// Models with the same id and size of weights have equal weights.
    pub weights_id: Option<String>,
    /// Bytes on each device.
    pub workspace: u64,
    pub version: String,
    pub custom_message: String,
    pub function: Option<String>,
    pub library: Option<PathBuf>,
    pub recordings: Vec<PathBuf>,
    /// The inputs, then the outputs.
    pub ports: Vec<Port>,
}
