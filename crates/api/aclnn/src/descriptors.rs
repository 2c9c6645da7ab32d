//! The objects behind the API's handles.

use ascend::abi::{aclDataType, aclFormat};
use ffi::{Addr, Key, Objects, Reply};
use ops::Scalar;

use crate::abi::*;
use crate::codes::ACLNN_ERR_PARAM_INVALID;

pub static TENSORS: Objects<TensorDescriptor, aclTensor> =
    Objects::new("tensor", ACLNN_ERR_PARAM_INVALID).destroyed_by("aclDestroyTensor");
/// A scalar of a type that is not simulated can be made, and is refused by the operator that gets it.
pub static SCALARS: Objects<Reply<Scalar>, aclScalar> =
    Objects::new("scalar", ACLNN_ERR_PARAM_INVALID).destroyed_by("aclDestroyScalar");
pub static INT_ARRAYS: Objects<Vec<i64>, aclIntArray> =
    Objects::new("intArray", ACLNN_ERR_PARAM_INVALID).destroyed_by("aclDestroyIntArray");
pub static FLOAT_ARRAYS: Objects<Vec<f32>, aclFloatArray> =
    Objects::new("floatArray", ACLNN_ERR_PARAM_INVALID).destroyed_by("aclDestroyFloatArray");
pub static BOOL_ARRAYS: Objects<Vec<bool>, aclBoolArray> =
    Objects::new("boolArray", ACLNN_ERR_PARAM_INVALID).destroyed_by("aclDestroyBoolArray");
pub static TENSOR_LISTS: Objects<Vec<Key>, aclTensorList> =
    Objects::new("tensorList", ACLNN_ERR_PARAM_INVALID).destroyed_by("aclDestroyTensorList");
pub static SCALAR_LISTS: Objects<Vec<Key>, aclScalarList> =
    Objects::new("scalarList", ACLNN_ERR_PARAM_INVALID).destroyed_by("aclDestroyScalarList");

/// What the caller said, unchecked: operators do the checking.
#[derive(Clone)]
pub struct TensorDescriptor {
    pub shape: Vec<i64>,
    pub strides: Vec<i64>,
    pub offset: i64,
    pub dtype: aclDataType,
    pub format: aclFormat,
    pub storage_shape: Vec<i64>,
    pub data: Addr,
}

pub fn row_major_strides(shape: &[i64]) -> Vec<i64> {
    let mut strides = vec![1i64; shape.len()];
    for dim in (1..shape.len()).rev() {
        strides[dim - 1] = strides[dim].saturating_mul(shape[dim]);
    }
    strides
}

pub fn key<T>(handle: *const T) -> Key {
    Key::of(handle.cast_mut().cast())
}

/// Removes an object from its table. Null is allowed.
pub fn destroy<T: Send, C>(objects: &Objects<T, C>, handle: *const C, name: &str) -> Reply<Option<T>> {
    if handle.is_null() { Ok(None) } else { objects.remove_named(handle, name).map(Some) }
}

/// Destroys them all, even if one is gone already.
pub fn destroy_members<T: Send, C>(objects: &Objects<T, C>, members: &[Key]) -> Reply {
    let mut outcome = Ok(());
    for member in members {
        if let Err(rejection) = destroy(objects, member.handle().cast(), "a member of the list") {
            outcome = Err(rejection);
        }
    }
    outcome
}
