//! A single operator's declaration, and its view of one call.

use ops::{Error, Plan, Result, Tensor, TensorMut, ensure};

use super::attributes::Attributes;

pub struct Operator {
    pub name: &'static str,
    /// Their names, with spaces between. One that ends in `?` may be left out.
    pub inputs: &'static str,
    pub outputs: &'static str,
    pub plan: fn(&Call) -> Plan,
}

pub struct Given {
    pub name: &'static str,
    pub tensor: TensorMut,
    pub is_on_device: bool,
}

pub struct Call<'a> {
    pub tensors: &'a [Given],
    pub attributes: &'a Attributes,
}

impl Call<'_> {
    pub fn optional(&self, name: &str) -> Option<TensorMut> {
        self.tensors.iter().find(|given| given.name == name).map(|given| given.tensor.clone())
    }

    pub fn output(&self, name: &str) -> TensorMut {
        self.optional(name).expect("a call without it was refused")
    }

    pub fn input(&self, name: &str) -> Tensor {
        self.output(name).into()
    }

    /// The values of an input that decides shapes.
    pub fn constants(&self, name: &str) -> Result<Vec<i64>> {
        let tensor = self.input(name);
        if self.tensors.iter().any(|given| given.name == name && given.is_on_device) {
            return Err(Error::Unsupported(format!("this operator with {name} in device memory")));
        }
        ensure!(!tensor.dtype().is_float(), "{name} is {}, and must hold integers", tensor.dtype());
        Ok(tensor.to_vec())
    }
}
