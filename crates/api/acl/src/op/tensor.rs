//! Tensor descriptions.

use std::ffi::c_int;

use crate::prelude::*;

/// Only what a getter can show: the storage's shape and format, the name and the placement are for the engine.
#[derive(Clone)]
struct Description {
    data_type: aclDataType,
    format: aclFormat,
    dims: Vec<i64>,
}

static DESCRIPTIONS: Objects<Description, aclTensorDesc> = Objects::new("desc", ACL_ERROR_RT_INVALID_HANDLE);

/// Describes a tensor, or returns NULL.
#[entry(ascendcl)]
pub fn aclCreateTensorDesc(
    dataType: aclDataType,
    numDims: c_int,
    #[count(numDims)] dims: InArray<i64>,
    format: aclFormat,
) -> Reply<*mut aclTensorDesc> {
    Ok(DESCRIPTIONS.insert(Description { data_type: dataType, format, dims: dims.to_vec()? }))
}

/// Destroys the description, which may be NULL.
#[entry(ascendcl)]
pub fn aclDestroyTensorDesc(desc: *const aclTensorDesc) {
    if let Err(rejection) = DESCRIPTIONS.remove(desc) {
        ffi::process::report_rejected(&rejection);
    }
}

/// The element type, or `ACL_DT_UNDEFINED`.
#[entry(ascendcl)]
pub fn aclGetTensorDescType(desc: *const aclTensorDesc) -> Reply<aclDataType> {
    DESCRIPTIONS.get(desc).map(|description| description.data_type)
}

/// The format, or `ACL_FORMAT_UNDEFINED`.
#[entry(ascendcl)]
pub fn aclGetTensorDescFormat(desc: *const aclTensorDesc) -> Reply<aclFormat> {
    DESCRIPTIONS.get(desc).map(|description| description.format)
}

/// The rank, or 0.
#[entry(ascendcl)]
pub fn aclGetTensorDescNumDims(desc: *const aclTensorDesc) -> usize {
    DESCRIPTIONS.get(desc).inspect_err(ffi::process::report_rejected).map_or(0, |description| description.dims.len())
}

/// The size of dimension `index`.
#[entry(ascendcl)]
pub fn aclGetTensorDescDimV2(desc: *const aclTensorDesc, index: usize, dimSize: Out<i64>) -> Reply {
    let dims = DESCRIPTIONS.get(desc)?.dims;
    let size = dims.get(index).ok_or_else(|| invalid(format!("index is {index}, and the rank is {}", dims.len())))?;
    dimSize.required()?.set(*size);
    Ok(())
}

/// Names the tensor for the graph engine.
#[entry(ascendcl)]
pub fn aclSetTensorDescName(desc: *mut aclTensorDesc, name: Text) {
    _ = (desc, name);
}

/// Gives the graph engine the storage's format.
#[entry(ascendcl)]
pub fn aclSetTensorFormat(desc: *mut aclTensorDesc, format: aclFormat) -> Reply {
    _ = format;
    DESCRIPTIONS.get(desc).map(drop)
}

/// Gives the graph engine the storage's shape.
#[entry(ascendcl)]
pub fn aclSetTensorShape(desc: *mut aclTensorDesc, numDims: c_int, #[count(numDims)] dims: InArray<i64>) -> Reply {
    DESCRIPTIONS.get(desc)?;
    dims.to_vec().map(drop)
}

/// Tells the graph engine where the data lies.
#[entry(ascendcl)]
pub fn aclSetTensorPlaceMent(desc: *mut aclTensorDesc, memType: aclMemType) -> Reply {
    _ = memType;
    DESCRIPTIONS.get(desc).map(drop)
}
