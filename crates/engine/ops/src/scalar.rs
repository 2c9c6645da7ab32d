//! Plain numbers among an operator's arguments.

use std::ops::Deref;

use crate::{DType, Number, Tensor, TensorMut};

/// A plain number. It is also a tensor of no dimensions, so it can be any operand of an elementwise operator.
#[derive(Clone)]
pub struct Scalar(Tensor);

impl Scalar {
    pub fn new<T: Number>(dtype: DType, value: T) -> Self {
        let tensor = TensorMut::scalar_zero(dtype);
        tensor.write(0, &[value]);
        Self(tensor.into())
    }

    /// From one element's bytes, in the host's order.
    pub fn from_bytes(dtype: DType, bytes: &[u8]) -> Self {
        let tensor = TensorMut::scalar_zero(dtype);
        tensor.write_bytes(0, bytes);
        Self(tensor.into())
    }

    pub fn get<T: Number>(&self) -> T {
        let mut value = [T::ZERO];
        self.read(0, &mut value);
        value[0]
    }
}

impl<T: Number> From<T> for Scalar {
    fn from(value: T) -> Self {
        Self::new(T::DTYPE, value)
    }
}

impl Deref for Scalar {
    type Target = Tensor;

    fn deref(&self) -> &Tensor {
        &self.0
    }
}
