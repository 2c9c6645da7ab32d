//! A model's inputs and outputs.

use std::fmt;

use model::{PortDirection, recording};

use crate::model::{Format, Info};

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
    /// As recordings and the engine see it.
    pub fn dense(&self) -> model::Port {
        model::Port {
            direction: self.direction,
            name: self.name.clone(),
            element: self.info.element(),
            shape: self.array_shape().into_iter().map(Some).collect(),
            state: self.state,
            is_image: self.info.format() != Format::Nd,
        }
    }

    /// An image is `[n, rows, width]`, its UV rows after its Y rows.
    pub fn array_shape(&self) -> Vec<usize> {
        match (self.info.format().subsampling(), self.info.shape()) {
            (Some([rows, columns]), &[images, _, height, width]) => {
                vec![images, height + 2 * height / (rows * columns), width]
            }
            (_, shape) => shape.to_vec(),
        }
    }

    /// The name of its file in a dump.
    pub fn file_name(&self) -> String {
        recording::file_name(self.direction, &self.name)
    }

    pub fn is_written(&self) -> bool {
        self.direction == PortDirection::Output || self.state
    }
}

impl fmt::Display for Port {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.direction, input::quote(&self.name))
    }
}
