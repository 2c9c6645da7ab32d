//! Scalars, arrays and lists.

use crate::descriptors::*;
use crate::prelude::*;

/// How many bytes are read of a scalar. Of a type that no operator takes, one shows that the pointer is not null.
fn scalar_size(number: aclDataType) -> usize {
    match complex_part(number) {
        Some(part) => 2 * part.size(),
        None if number == aclDataType::ACL_UINT64 => size_of::<u64>(),
        None => element_type(number).map_or(1, DType::size),
    }
}

/// Copies one value of `dataType`. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateScalar(
    #[count(scalar_size(dataType))] value: MutInArray<Void<u8>>,
    dataType: aclDataType,
) -> Reply<*mut aclScalar> {
    let bytes = value.to_vec()?;
    if let Some(part) = complex_part(dataType) {
        let (real, imaginary) = bytes.split_at(part.size());
        return Ok(
            SCALARS.insert(Ok(Scalar::complex(Scalar::from_bytes(part, real), Scalar::from_bytes(part, imaginary))))
        );
    }
    let scalar = match element_type(dataType) {
        Ok(dtype) => Ok(Scalar::from_bytes(dtype, &bytes)),
        Err(_) if dataType == aclDataType::ACL_UINT64 => {
            let value = u64::from_ne_bytes(std::array::from_fn(|index| bytes[index]));
            Ok(i64::try_from(value).map_or_else(|_| Scalar::from(value as f64), Scalar::from))
        }
        Err(error) => Err(refusal(error)),
    };
    Ok(SCALARS.insert(scalar))
}

/// Releases a scalar. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyScalar(scalar: *const aclScalar) -> Reply {
    destroy(&SCALARS, scalar, "scalar").map(drop)
}

/// Copies `size` values. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateIntArray(#[count(size)] value: InArray<i64>, size: u64) -> Reply<*mut aclIntArray> {
    Ok(INT_ARRAYS.insert(value.to_vec()?))
}

/// Releases an array. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyIntArray(array: *const aclIntArray) -> Reply {
    destroy(&INT_ARRAYS, array, "array").map(drop)
}

/// The number of values.
#[entry(nnopbase)]
pub fn aclGetIntArraySize(array: *const aclIntArray, size: Out<u64>) -> Reply {
    size.required()?.set(INT_ARRAYS.with_named(array, "array", |items| items.len() as u64)?);
    Ok(())
}

/// Copies `size` values. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateFloatArray(#[count(size)] value: InArray<f32>, size: u64) -> Reply<*mut aclFloatArray> {
    Ok(FLOAT_ARRAYS.insert(value.to_vec()?))
}

/// Releases an array. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyFloatArray(array: *const aclFloatArray) -> Reply {
    destroy(&FLOAT_ARRAYS, array, "array").map(drop)
}

/// The number of values.
#[entry(nnopbase)]
pub fn aclGetFloatArraySize(array: *const aclFloatArray, size: Out<u64>) -> Reply {
    size.required()?.set(FLOAT_ARRAYS.with_named(array, "array", |items| items.len() as u64)?);
    Ok(())
}

/// Copies `size` values. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateBoolArray(#[count(size)] value: InArray<CBool>, size: u64) -> Reply<*mut aclBoolArray> {
    Ok(BOOL_ARRAYS.insert(value.to_vec()?.into_iter().map(bool::from).collect()))
}

/// Releases an array. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyBoolArray(array: *const aclBoolArray) -> Reply {
    destroy(&BOOL_ARRAYS, array, "array").map(drop)
}

/// The number of values.
#[entry(nnopbase)]
pub fn aclGetBoolArraySize(array: *const aclBoolArray, size: Out<u64>) -> Reply {
    size.required()?.set(BOOL_ARRAYS.with_named(array, "array", |items| items.len() as u64)?);
    Ok(())
}

/// Makes a list that owns its `size` members. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateTensorList(#[count(size)] value: InArray<*const aclTensor>, size: u64) -> Reply<*mut aclTensorList> {
    Ok(TENSOR_LISTS.insert(value.to_vec()?.into_iter().map(key).collect()))
}

/// Releases a list and its members. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyTensorList(array: *const aclTensorList) -> Reply {
    destroy(&TENSOR_LISTS, array, "array").and_then(|members| destroy_members(&TENSORS, &members.unwrap_or_default()))
}

/// The number of members.
#[entry(nnopbase)]
pub fn aclGetTensorListSize(tensorList: *const aclTensorList, size: Out<u64>) -> Reply {
    size.required()?.set(TENSOR_LISTS.with(tensorList, |items| items.len() as u64)?);
    Ok(())
}

/// Makes a list that owns its `size` members. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateScalarList(#[count(size)] value: InArray<*const aclScalar>, size: u64) -> Reply<*mut aclScalarList> {
    Ok(SCALAR_LISTS.insert(value.to_vec()?.into_iter().map(key).collect()))
}

/// Releases a list and its members. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyScalarList(array: *const aclScalarList) -> Reply {
    destroy(&SCALAR_LISTS, array, "array").and_then(|members| destroy_members(&SCALARS, &members.unwrap_or_default()))
}

/// The number of members.
#[entry(nnopbase)]
pub fn aclGetScalarListSize(scalarList: *const aclScalarList, size: Out<u64>) -> Reply {
    size.required()?.set(SCALAR_LISTS.with(scalarList, |items| items.len() as u64)?);
    Ok(())
}
