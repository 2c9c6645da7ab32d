//! Plain numbers among an operator's arguments.

use std::ops::Deref;

use crate::{DType, Number, Tensor, TensorMut};

/// A plain number. It is also a tensor of no dimensions, so it can be any operand of an elementwise operator.
/// Of a complex number, that tensor is the real part.
#[derive(Clone)]
pub struct Scalar(Tensor, Option<Tensor>);

impl Scalar {
    pub fn new<T: Number>(dtype: DType, value: T) -> Self {
        let tensor = TensorMut::scalar_zero(dtype);
        tensor.write(0, &[value]);
        Self(tensor.into(), None)
    }

    /// From one element's bytes, in the host's order.
    pub fn from_bytes(dtype: DType, bytes: &[u8]) -> Self {
        let tensor = TensorMut::scalar_zero(dtype);
        tensor.write_bytes(0, bytes);
        Self(tensor.into(), None)
    }

    pub fn complex(real: Self, imaginary: Self) -> Self {
        Self(real.0, Some(imaginary.0))
    }

    pub fn is_complex(&self) -> bool {
        self.1.is_some()
    }

    pub fn imaginary(&self) -> Self {
        self.1.clone().map_or_else(|| Self::new(self.dtype(), 0), |part| Self(part, None))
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
