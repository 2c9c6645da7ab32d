//! Keys and values, wherever they lie.

use crate::{Result, Tensor, ensure};

/// Keys or values.
pub struct Stored {
    /// One for all sequences, or one for each. They are `[batch or blocks, heads, rows, size]`, where the size may be
    /// split over several dimensions.
    pub(super) tensors: Vec<Tensor>,
    /// An int8 element stands for `(element + offset) * scale`. These broadcast to `[sequences, heads, keys, size]`.
    pub scale: Option<Tensor>,
    pub offset: Option<Tensor>,
}

impl Stored {
    pub fn new(tensors: Vec<Tensor>) -> Result<Self> {
        ensure!(!tensors.is_empty(), "the list of keys or of values is empty");
        Ok(Self { tensors, scale: None, offset: None })
    }

    pub fn first(&self) -> &Tensor {
        &self.tensors[0]
    }

    pub fn heads(&self) -> usize {
        self.first().shape()[1]
    }

    pub fn size(&self) -> usize {
        self.first().shape()[3..].iter().product()
    }

    /// The tensor that holds a sequence.
    pub(super) fn of(&self, number: usize) -> &Tensor {
        self.tensors.get(number).unwrap_or(self.first())
    }

    /// How many rows there are for a sequence, or in a block.
    pub fn rows(&self, number: usize) -> usize {
        self.of(number).shape()[2]
    }

    pub(super) fn list<'a>(&'a mut self, inputs: &mut Vec<&'a mut Tensor>) {
        inputs.extend(&mut self.tensors);
        inputs.extend(&mut self.scale);
        inputs.extend(&mut self.offset);
    }
}
