//! What the values of operators' arguments mean, where several operators agree.

use std::borrow::Borrow;
use std::ops::Deref;

use ascend::abi::aclDataType;
use ops::packed::{Packed, PackedMut};
use ops::{DType, Error, Job, Objection, Plan, Result, Tensor, TensorMut, ensure};

use crate::element_types::{OLDER, P310P, P910, Products};
use crate::tiling_rules::is_on;

/// An optional tensor may also be left out by giving one of shape `[0]`.
pub fn present<T: Borrow<Tensor> + Clone>(tensor: Option<impl Deref<Target = T>>) -> Option<T> {
    tensor.as_deref().filter(|&tensor| tensor.borrow().shape() != [0]).cloned()
}

/// The gradients that a backward operator's mask asks for. The others may be null.
pub fn wanted(mask: &[bool], outs: [Option<impl Deref<Target = TensorMut>>; 3]) -> Result<[Option<TensorMut>; 3]> {
    ensure!(mask.len() == outs.len(), "outputMask has {} entries, and must have {}", mask.len(), outs.len());
    let missing = mask.iter().zip(&outs).position(|(&wants, out)| wants && out.is_none());
    ensure!(missing.is_none(), "outputMask is {mask:?}, and a gradient that it asks for is null");
    Ok(std::array::from_fn(|index| outs[index].as_deref().filter(|_| mask[index]).cloned()))
}

pub fn sizes(shape: &[i64]) -> Result<Vec<usize>> {
    ensure!(shape.iter().all(|&size| size >= 0), "shape {shape:?} has a negative size");
    Ok(shape.iter().map(|&size| size as usize).collect())
}

pub fn element_type(number: aclDataType) -> Result<DType> {
    match ascend::elements::from_acl(number) {
        Some(dtype) if ops::computes_with(dtype) => Ok(dtype),
        Some(_) => Err(Error::Unsupported(format!("operators on {number:?}"))),
        None => Err(Error::Invalid(format!("{number:?} is no type that an operator takes"))),
    }
}

/// The type of each part of a complex type.
pub fn complex_part(number: aclDataType) -> Option<DType> {
    match number {
        aclDataType::ACL_COMPLEX32 => Some(DType::F16),
        aclDataType::ACL_COMPLEX64 => Some(DType::F32),
        aclDataType::ACL_COMPLEX128 => Some(DType::F64),
        _ => None,
    }
}

/// Checks an output against the argument that names its type.
pub fn expect_named_type(out: &PackedMut, number: aclDataType) -> Result {
    let is_named = ascend::elements::from_acl(number) == Some(out.dtype());
    ensure!(is_named, "{} is {}, and must be of the type that was asked for, {number:?}", out.name(), out.dtype());
    Ok(())
}

/// Which fp32 factors a card refuses, for want of a matrix unit that multiplies them.
#[derive(Clone, Copy)]
pub struct CubeRule {
    products: Products,
    /// The values of `cubeMathType` that do not let it use fp16.
    modes: &'static [i8],
}

impl CubeRule {
    pub const MATMUL: Self = Self { products: OLDER, modes: &[0, 3] };
    /// Of convolution, pooling, and products with a vector.
    pub const GENERAL: Self = Self { products: P310P | P910, modes: &[0, 3, 4] };

    /// Every mode is computed in full precision, which is more exact than a device.
    pub fn check(self, mode: i8, factors: &[&Tensor]) -> Plan {
        ensure!((0..=4).contains(&mode), "cubeMathType is {mode}, and must be 0 to 4");
        let mut job = Job::default();
        if let Some(factor) = factors.iter().find(|factor| factor.dtype() == DType::F32)
            && self.modes.contains(&mode)
            && is_on(self.products)
        {
            let reason = format!("cubeMathType is {mode}, and for the fp32 {} must be 1 or 2", factor.name());
            job = job.objecting(Objection::Argument(reason));
        }
        Ok(job)
    }
}

/// Objects unless `weight` is in FRACTAL_NZ.
pub fn insist_on_tiles(weight: &Packed) -> Job {
    let objection = || Objection::Argument(format!("{} must be in FRACTAL_NZ", weight.name()));
    if weight.is_tiled() { Job::default() } else { Job::default().objecting(objection()) }
}

/// Objects unless `tensor` has the type of `model`.
pub fn insist_on_type(job: Job, tensor: &Tensor, model: &Tensor) -> Job {
    if tensor.dtype() == model.dtype() {
        return job;
    }
    let reason =
        format!("{} is {}, and must be {} like {}", tensor.name(), tensor.dtype(), model.dtype(), model.name());
    job.objecting(Objection::Argument(reason))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_that_operators_do_not_compute_with_is_refused_by_the_vendors_name() {
        assert_eq!(element_type(aclDataType::ACL_BF16).unwrap(), DType::Bf16);
        for (number, name) in [(10, "UINT64"), (16, "COMPLEX64"), (29, "INT4"), (40, "FLOAT4_E2M1")] {
            let message = element_type(aclDataType(number)).unwrap_err().to_string();
            assert_eq!(message, format!("npushim does not simulate operators on ACL_{name}"));
        }
        for number in [-1, 13, 99] {
            assert!(matches!(element_type(aclDataType(number)), Err(Error::Invalid(_))));
        }
    }
}
