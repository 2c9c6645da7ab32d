//! A model's inputs and outputs.

use std::fmt;

use dtype::DType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum PortDirection {
    Input,
    Output,
}

impl PortDirection {
    pub const BOTH: [Self; 2] = [Self::Input, Self::Output];
}

/// One of a model's inputs or outputs, with no padding.
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    pub direction: PortDirection,
    pub name: String,
    pub element: DType,
    /// `None` is an extent that differs between runs.
    pub shape: Vec<Option<usize>>,
    /// An input that the model updates in place, such as a KV cache. Recordings ignore it.
    pub state: bool,
    /// A recording may hold an image's bytes in any shape.
    pub is_image: bool,
}

impl Port {
    /// Inputs and outputs together.
    pub const MAX_COUNT: usize = 4096;

    /// `None` if an extent is open.
    pub fn fixed_shape(&self) -> Option<Vec<usize>> {
        self.shape.iter().copied().collect()
    }

    pub fn allows(&self, shape: &[usize]) -> bool {
        self.shape.len() == shape.len()
            && std::iter::zip(&self.shape, shape).all(|(ours, &given)| ours.is_none_or(|ours| ours == given))
    }

    /// The type and shape, for messages.
    pub fn brief(&self) -> String {
        let extents = self.shape.iter().map(|extent| extent.map_or("?".into(), |extent| extent.to_string()));
        format!("{} [{}]", self.element, extents.collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Port {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.direction, input::quote(&self.name))
    }
}
