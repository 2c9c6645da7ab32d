//! Scalars, arrays and lists.

use crate::descriptors::*;
use crate::prelude::*;

/// Copies one value of `dataType`. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateScalar(value: Out<c_void>, dataType: aclDataType) -> Reply<*mut aclScalar> {
    let bytes = value.input().cast::<u8>();
    bytes.read()?;
    let scalar = match element_type(dataType) {
        Ok(dtype) => Ok(Scalar::from_bytes(dtype, &bytes.to_vec(dtype.size())?)),
        Err(_) if dataType == aclDataType::ACL_UINT64 => {
            let value = bytes.cast::<u64>().read()?;
            Ok(i64::try_from(value).map_or_else(|_| Scalar::from(value as f64), Scalar::from))
        }
        Err(error) => Err(refusal(error)),
    };
    Ok(SCALARS.insert(scalar))
}

/// Releases a scalar. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyScalar(scalar: *const aclScalar) -> Reply {
    SCALARS.destroy(scalar, "scalar").map(drop)
}

/// Copies `size` values. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateIntArray(value: In<i64>, size: u64) -> Reply<*mut aclIntArray> {
    Ok(INT_ARRAYS.insert(value.to_vec(size as usize)?))
}

/// Releases an array. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyIntArray(array: *const aclIntArray) -> Reply {
    INT_ARRAYS.destroy(array, "array").map(drop)
}

/// The number of values.
#[entry(nnopbase)]
pub fn aclGetIntArraySize(array: *const aclIntArray, size: Out<u64>) -> Reply {
    size.required()?.set(INT_ARRAYS.with(array, "array", |items| items.len() as u64)?);
    Ok(())
}

/// Copies `size` values. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateFloatArray(value: In<f32>, size: u64) -> Reply<*mut aclFloatArray> {
    Ok(FLOAT_ARRAYS.insert(value.to_vec(size as usize)?))
}

/// Releases an array. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyFloatArray(array: *const aclFloatArray) -> Reply {
    FLOAT_ARRAYS.destroy(array, "array").map(drop)
}

/// The number of values.
#[entry(nnopbase)]
pub fn aclGetFloatArraySize(array: *const aclFloatArray, size: Out<u64>) -> Reply {
    size.required()?.set(FLOAT_ARRAYS.with(array, "array", |items| items.len() as u64)?);
    Ok(())
}

/// Copies `size` values. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateBoolArray(value: In<bool>, size: u64) -> Reply<*mut aclBoolArray> {
    Ok(BOOL_ARRAYS.insert(value.cast::<u8>().to_vec(size as usize)?.into_iter().map(|byte| byte != 0).collect()))
}

/// Releases an array. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyBoolArray(array: *const aclBoolArray) -> Reply {
    BOOL_ARRAYS.destroy(array, "array").map(drop)
}

/// The number of values.
#[entry(nnopbase)]
pub fn aclGetBoolArraySize(array: *const aclBoolArray, size: Out<u64>) -> Reply {
    size.required()?.set(BOOL_ARRAYS.with(array, "array", |items| items.len() as u64)?);
    Ok(())
}

/// Makes a list that owns its `size` members. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateTensorList(value: In<*const aclTensor>, size: u64) -> Reply<*mut aclTensorList> {
    Ok(TENSOR_LISTS.insert(value.to_vec(size as usize)?.into_iter().map(key).collect()))
}

/// Releases a list and its members. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyTensorList(array: *const aclTensorList) -> Reply {
    TENSOR_LISTS.destroy(array, "array").and_then(|members| TENSORS.destroy_members(&members.unwrap_or_default()))
}

/// The number of members.
#[entry(nnopbase)]
pub fn aclGetTensorListSize(tensorList: *const aclTensorList, size: Out<u64>) -> Reply {
    size.required()?.set(TENSOR_LISTS.with(tensorList, "tensorList", |items| items.len() as u64)?);
    Ok(())
}

/// Makes a list that owns its `size` members. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateScalarList(value: In<*const aclScalar>, size: u64) -> Reply<*mut aclScalarList> {
    Ok(SCALAR_LISTS.insert(value.to_vec(size as usize)?.into_iter().map(key).collect()))
}

/// Releases a list and its members. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyScalarList(array: *const aclScalarList) -> Reply {
    SCALAR_LISTS.destroy(array, "array").and_then(|members| SCALARS.destroy_members(&members.unwrap_or_default()))
}

/// The number of members.
#[entry(nnopbase)]
pub fn aclGetScalarListSize(scalarList: *const aclScalarList, size: Out<u64>) -> Reply {
    size.required()?.set(SCALAR_LISTS.with(scalarList, "scalarList", |items| items.len() as u64)?);
    Ok(())
}
