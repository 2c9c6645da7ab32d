//! What nearly every entry point and operator uses.

pub use std::ffi::{c_char, c_int, c_void};

pub use ascend::abi::{aclDataType, aclFormat, aclrtStream};
pub use entry_macro::operator;
pub use ffi::{Addr, In, Key, Out, Rejection, Reply, Text, entry};
pub use ops::copy::copy;
pub use ops::elementwise::{Formula, map, map_as};
pub use ops::index::INDEX_TYPES;
pub use ops::{DType, Error, Job, Number, Plan, Real, Result, Scalar, Tensor, ensure, formula, promote};
pub use ops::{with_number, with_real};

pub use crate::abi::*;
use crate::codes::ACLNN_ERR_PARAM_INVALID;

// The types of operators' parameters. `Option` of one may be null. `Const` and `Mut` change only the prototype.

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

pub fn invalid(message: impl Into<String>) -> Rejection {
    Rejection::new(ACLNN_ERR_PARAM_INVALID, message)
}

pub fn refusal(error: Error) -> Rejection {
    match error {
        Error::Invalid(message) => invalid(message),
        Error::Unsupported(_) => Rejection::because(ffi::Code::Unsupported, error.to_string()),
    }
}

pub fn key<T>(handle: *const T) -> Key {
    Key::of(handle.cast_mut().cast())
}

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
