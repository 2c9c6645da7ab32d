//! What the values of operators' arguments mean, where several operators agree.

use std::borrow::Borrow;
use std::ops::Deref;

use ascend::abi::aclDataType;
use ops::{DType, Error, Result, Tensor, TensorMut, ensure};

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
    let dtype = ascend::elements::from_acl(number).filter(|&dtype| ops::computes_with(dtype));
    dtype.ok_or_else(|| Error::Unsupported(format!("operators on {number:?}")))
}

/// Every mode is computed in full precision, which is more exact than a device.
pub fn check_cube_math(mode: i8) -> Result {
    ensure!((0..=4).contains(&mode), "cubeMathType is {mode}, and must be 0 to 4");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_that_operators_do_not_compute_with_is_refused_by_the_vendors_name() {
        assert_eq!(element_type(aclDataType::ACL_BF16).unwrap(), DType::Bf16);
        for (number, name) in [(10, "UINT64"), (13, "STRING"), (16, "COMPLEX64"), (29, "INT4"), (35, "FLOAT8_E5M2")] {
            let message = element_type(aclDataType(number)).unwrap_err().to_string();
            assert_eq!(message, format!("npushim does not simulate operators on ACL_{name}"));
        }
    }
}
