//! A model's inputs and outputs.

use std::fmt;

use crate::model::Info;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum PortDirection {
    Input,
    Output,
}

impl PortDirection {
    pub const BOTH: [Self; 2] = [Self::Input, Self::Output];
}

/// The name of a tensor's file in a dump.
pub fn file_name_of(direction: PortDirection, name: &str) -> String {
    format!("{direction}_{}.npy", name.replace('/', "_"))
}

/// The name of a port's file in a dump.
pub fn file_name(port: &Port) -> String {
    file_name_of(port.direction, &port.name)
}

/// One of a model's inputs or outputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    pub direction: PortDirection,
    pub name: String,
    pub info: Info,
    /// The axis along which the model's devices divide it. Otherwise each has a whole copy.
    pub split: Option<usize>,
    /// An input that the model updates in place, such as a KV cache. Recordings ignore it.
    pub state: bool,
}

impl Port {
    pub fn is_written(&self) -> bool {
        self.direction == PortDirection::Output || self.state
    }
}

impl fmt::Display for Port {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.direction, input::quote(&self.name))
    }
}
