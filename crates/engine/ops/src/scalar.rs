use std::ops::Deref;

use crate::{DType, Number, Tensor};

/// A plain number. It is also a tensor of no dimensions, so it can be any operand of an elementwise operator.
#[derive(Clone)]
pub struct Scalar(Tensor);

impl Scalar {
    pub fn new<T: Number>(dtype: DType, value: T) -> Self {
        let mut tensor = Tensor::of(dtype, &[], &[value]);
        tensor.is_scalar = true;
        Self(tensor)
    }

    /// From one element's bytes, in the host's order.
    pub fn from_bytes(dtype: DType, bytes: &[u8]) -> Self {
        let scalar = Self::new(dtype, 0);
        scalar.storage.store(0, 1, bytes, |byte| byte);
        scalar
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
