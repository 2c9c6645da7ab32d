//! The types of operators' parameters, and what their values mean.
//!
//! `Option` of a type may be null. `Const` and `Mut` change only the prototype.

use ascend::abi::aclDataType;
use ops::{DType, Error, Result, Scalar, Tensor, ensure};

/// `const aclTensor *`, read unless the job does not hold it.
pub type Input = Tensor;
pub type MutInput = Tensor;
/// `aclTensor *`, written unless the job does not hold it.
pub type Output = Tensor;
pub type ConstOutput = Tensor;
/// `aclTensor *`, read and then written.
pub type InOut = Tensor;
pub type ConstInOut = Tensor;
/// `const aclTensorList *`.
pub type Inputs = Vec<Tensor>;
/// `aclTensorList *`.
pub type Outputs = Vec<Tensor>;
pub type ConstOutputs = Vec<Tensor>;
/// `const aclScalarList *`.
pub type Scalars = Vec<Scalar>;
/// `const aclIntArray *`.
pub type Ints = Vec<i64>;
/// `const aclBoolArray *`.
pub type Bools = Vec<bool>;
/// `const char *`.
pub type Str = String;
pub type MutStr = String;

/// An optional tensor may also be left out by giving one of shape `[0]`.
pub fn present(tensor: Option<Tensor>) -> Option<Tensor> {
    tensor.filter(|tensor| tensor.shape() != [0])
}

/// The gradients that a backward operator's mask asks for. The others may be null.
pub fn wanted(mask: &[bool], outs: [Option<Tensor>; 3]) -> Result<[Option<Tensor>; 3]> {
    ensure!(mask.len() == outs.len(), "outputMask has {} entries, and must have {}", mask.len(), outs.len());
    let missing = mask.iter().zip(&outs).position(|(&wants, out)| wants && out.is_none());
    ensure!(missing.is_none(), "outputMask is {mask:?}, and a gradient that it asks for is null");
    Ok(std::array::from_fn(|index| outs[index].clone().filter(|_| mask[index])))
}

pub fn sizes(shape: &[i64]) -> Result<Vec<usize>> {
    ensure!(shape.iter().all(|&size| size >= 0), "shape {shape:?} has a negative size");
    Ok(shape.iter().map(|&size| size as usize).collect())
}

pub fn element_type(dtype: aclDataType) -> Result<DType> {
    Ok(match dtype {
        aclDataType::ACL_BOOL => DType::Bool,
        aclDataType::ACL_UINT8 => DType::U8,
        aclDataType::ACL_INT8 => DType::I8,
        aclDataType::ACL_UINT16 => DType::U16,
        aclDataType::ACL_INT16 => DType::I16,
        aclDataType::ACL_UINT32 => DType::U32,
        aclDataType::ACL_INT32 => DType::I32,
        aclDataType::ACL_INT64 => DType::I64,
        aclDataType::ACL_FLOAT16 => DType::F16,
        aclDataType::ACL_BF16 => DType::Bf16,
        aclDataType::ACL_FLOAT => DType::F32,
        aclDataType::ACL_DOUBLE => DType::F64,
        other => return Err(Error::Unsupported(format!("operators on {other:?}"))),
    })
}

/// Every mode is computed in full precision, which is more exact than a device.
pub fn check_cube_math(mode: i8) -> Result {
    ensure!((0..=4).contains(&mode), "cubeMathType is {mode}, and must be 0 to 4");
    Ok(())
}
