//! The single operators that are simulated. Another one needs only a row and its plan.

use ascend::elements::from_acl;
use ops::{Error, Plan, TensorMut};

use super::attributes::Attributes;
use crate::prelude::*;

pub struct Operator {
    pub name: &'static str,
    /// Their names.
    pub inputs: &'static [&'static str],
    pub outputs: &'static [&'static str],
    /// It gets the inputs, and then the outputs.
    pub plan: fn(&[TensorMut], &Attributes) -> Plan,
}

pub const OPERATORS: &[Operator] = &[Operator { name: "Cast", inputs: &["x"], outputs: &["y"], plan: cast }];

fn cast(tensors: &[TensorMut], attributes: &Attributes) -> Plan {
    let (x, y) = (&tensors[0], &tensors[1]);
    let wanted = attributes.integer("dst_type").and_then(|number| from_acl(aclDataType(number.try_into().ok()?)));
    y.expect_dtype(&[wanted.ok_or_else(|| Error::Invalid("the attribute dst_type must name a type".to_owned()))?])?;
    y.expect_shape(x.shape())?;
    ops::copy::copy(x, y)
}
