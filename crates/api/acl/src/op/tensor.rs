//! Tensor descriptions.

use std::ffi::{CString, c_int};

use crate::base::aclDataTypeSize;
use crate::prelude::*;

/// The one dimension of a tensor whose rank is not known.
const ANY_RANK: [i64; 1] = [-2];
const UNKNOWN_RANK: usize = usize::MAX - 1;

/// Only what a getter can show or a simulated operator needs.
#[derive(Clone)]
struct Description {
    data_type: aclDataType,
    format: aclFormat,
    storage_format: Option<aclFormat>,
    dims: Vec<i64>,
    storage_dims: Vec<i64>,
    is_on_host: bool,
    ranges: Vec<aclTensorRange>,
    name: CString,
    /// Where a model's run had the tensor.
    address: Addr,
    /// Those after it, if it stands for a list.
    rest: Arc<[OwnedDescription]>,
}

/// A description that a dataset or a list destroys.
pub(crate) struct OwnedDescription(Key);

impl OwnedDescription {
    fn holding(description: Description) -> Self {
        Self(Key::of(DESCRIPTIONS.insert(description).cast()))
    }

    /// One of a model's tensors, as a run has it.
    pub fn new(tensor: &ascend::om::Tensor, dims: Vec<i64>, address: Addr) -> Self {
        Self::holding(Description {
            address,
            ..Description::new(aclDataType(tensor.data_type), dims, aclFormat(tensor.format))
        })
    }

    pub fn copy_of(desc: *const aclTensorDesc) -> Reply<Self> {
        DESCRIPTIONS.get(desc).map(Self::holding)
    }

    pub fn handle(&self) -> *mut aclTensorDesc {
        self.0.handle().cast()
    }

    /// Gives the program the first, which then owns the rest.
    pub fn into_list(all: Vec<Self>) -> *mut aclTensorDesc {
        let mut all = all.into_iter();
        let Some(first) = all.next().map(std::mem::ManuallyDrop::new) else { return std::ptr::null_mut() };
        let rest = all.collect();
        _ = DESCRIPTIONS.with(first.handle(), |description| description.rest = rest);
        first.handle()
    }
}

impl Drop for OwnedDescription {
    fn drop(&mut self) {
        aclDestroyTensorDesc(self.handle());
    }
}

pub(crate) fn dims_of(desc: *const aclTensorDesc) -> Reply<Vec<i64>> {
    DESCRIPTIONS.with(desc, |description| description.dims.clone())
}

impl Description {
    fn new(data_type: aclDataType, dims: Vec<i64>, format: aclFormat) -> Self {
        let (storage_dims, is_on_host, ranges, name, address, rest) = Default::default();
        Self { data_type, format, storage_format: None, dims, storage_dims, is_on_host, ranges, name, address, rest }
    }

    /// 0 if a dimension is not known, or the product overflows.
    fn count(&self) -> usize {
        self.dims.iter().try_fold(1usize, |count, &size| count.checked_mul(size.try_into().ok()?)).unwrap_or(0)
    }
}

static DESCRIPTIONS: Objects<Description, aclTensorDesc> =
    Objects::new("desc", ACL_ERROR_RT_INVALID_HANDLE).destroyed_by("aclDestroyTensorDesc").called("tensor description");

/// How a tensor lies in memory.
pub(super) struct StoredForm {
    pub data_type: aclDataType,
    pub origin: aclFormat,
    pub format: aclFormat,
    pub dims: Vec<i64>,
    pub storage_dims: Vec<i64>,
    pub is_on_host: bool,
}

pub(super) fn stored_form(desc: *const aclTensorDesc) -> Reply<StoredForm> {
    let Description { data_type, format, storage_format, dims, storage_dims, is_on_host, .. } =
        DESCRIPTIONS.get(desc)?;
    Ok(StoredForm {
        data_type,
        origin: format,
        format: storage_format.unwrap_or(format),
        dims,
        storage_dims,
        is_on_host,
    })
}

/// Describes a tensor, or returns NULL.
#[entry(ascendcl)]
pub fn aclCreateTensorDesc(
    dataType: aclDataType,
    numDims: c_int,
    #[count(numDims)] dims: InArray<i64>,
    format: aclFormat,
) -> Reply<*mut aclTensorDesc> {
    Ok(DESCRIPTIONS.insert(Description::new(dataType, dims.to_vec()?, format)))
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

/// The rank, or `ACL_UNKNOWN_RANK`, or 0.
#[entry(ascendcl)]
pub fn aclGetTensorDescNumDims(desc: *const aclTensorDesc) -> usize {
    let rank = |description: &mut Description| {
        if description.dims == ANY_RANK { UNKNOWN_RANK } else { description.dims.len() }
    };
    DESCRIPTIONS.with(desc, rank).inspect_err(ffi::process::report_rejected).unwrap_or(0)
}

/// The number of elements, or 0 if that is not known.
#[entry(ascendcl)]
pub fn aclGetTensorDescElementCount(desc: *const aclTensorDesc) -> Reply<usize> {
    DESCRIPTIONS.with(desc, |description| description.count())
}

/// The bytes of the elements, or 0 if that is not known.
#[entry(ascendcl)]
pub fn aclGetTensorDescSize(desc: *const aclTensorDesc) -> Reply<usize> {
    DESCRIPTIONS.with(desc, |it| it.count().checked_mul(aclDataTypeSize(it.data_type)).unwrap_or(0))
}

/// The size of dimension `index`, or -1.
#[deprecated = "use aclGetTensorDescDimV2"]
#[entry(ascendcl)]
pub fn aclGetTensorDescDim(desc: *const aclTensorDesc, index: usize) -> i64 {
    let size = DESCRIPTIONS.with(desc, |description| description.dims.get(index).copied());
    size.inspect_err(ffi::process::report_rejected).ok().flatten().unwrap_or(-1)
}

/// Gives each dimension the range of its sizes.
#[entry(ascendcl)]
pub fn aclSetTensorShapeRange(
    desc: *mut aclTensorDesc,
    dimsCount: usize,
    #[count(dimsCount)] dimsRange: MutInArray<aclTensorRange>,
) -> Reply {
    DESCRIPTIONS.with(desc, |description| {
        let rank = description.dims.len();
        let fits = dimsCount == rank || description.dims == ANY_RANK;
        ensure!(fits, invalid, "dimsCount is {dimsCount}, and the rank is {rank}");
        dimsRange.to_vec().map(|ranges| description.ranges = ranges)
    })?
}

/// The range that `aclSetTensorShapeRange` gave dimension `index`.
#[entry(ascendcl)]
pub fn aclGetTensorDescDimRange(
    desc: *const aclTensorDesc,
    index: usize,
    dimRangeNum: usize,
    #[count(dimRangeNum)] dimRange: OutArray<i64>,
) -> Reply {
    let range = DESCRIPTIONS.with(desc, |description| description.ranges.get(index).copied())?;
    let out = dimRange.required()?;
    ensure!(out.capacity() >= 2, invalid, "dimRangeNum is {dimRangeNum}, and a range has 2 numbers");
    out.set(&range.ok_or_else(|| invalid(format!("dimension {index} has no range")))?);
    Ok(())
}

/// Gives the graph engine the ranges of the values.
#[entry(ascendcl)]
pub fn aclSetTensorValueRange(
    desc: *mut aclTensorDesc,
    valueCount: usize,
    #[count(valueCount)] valueRange: MutInArray<aclTensorRange>,
) -> Reply {
    DESCRIPTIONS.get(desc)?;
    valueRange.to_vec().map(drop)
}

/// The size of dimension `index`.
#[entry(ascendcl)]
pub fn aclGetTensorDescDimV2(desc: *const aclTensorDesc, index: usize, dimSize: Out<i64>) -> Reply {
    let dims = DESCRIPTIONS.get(desc)?.dims;
    let size = dims.get(index).ok_or_else(|| invalid(format!("index is {index}, and the rank is {}", dims.len())))?;
    dimSize.required()?.set(*size);
    Ok(())
}

/// Names the tensor.
#[entry(ascendcl)]
pub fn aclSetTensorDescName(desc: *mut aclTensorDesc, name: Text) {
    _ = name.c_str().and_then(|name| DESCRIPTIONS.with(desc, |description| description.name = name.to_owned()));
}

/// The name, or "". It is valid until the tensor is renamed or destroyed.
#[entry(ascendcl)]
pub fn aclGetTensorDescName(desc: *mut aclTensorDesc) -> *const c_char {
    let name = DESCRIPTIONS.with(desc, |description| description.name.as_ptr());
    name.inspect_err(ffi::process::report_rejected).unwrap_or(c"".as_ptr())
}

/// Gives the graph engine the storage's format.
#[entry(ascendcl)]
pub fn aclSetTensorFormat(desc: *mut aclTensorDesc, format: aclFormat) -> Reply {
    DESCRIPTIONS.with(desc, |description| description.storage_format = Some(format))
}

/// Gives the graph engine the storage's shape.
#[entry(ascendcl)]
pub fn aclSetTensorShape(desc: *mut aclTensorDesc, numDims: c_int, #[count(numDims)] dims: InArray<i64>) -> Reply {
    DESCRIPTIONS.with(desc, |description| dims.to_vec().map(|dims| description.storage_dims = dims))?
}

/// Tells the graph engine where the data lies.
#[entry(ascendcl)]
pub fn aclSetTensorPlaceMent(desc: *mut aclTensorDesc, memType: aclMemType) -> Reply {
    DESCRIPTIONS.with(desc, |description| description.is_on_host = memType != aclMemType::ACL_MEMTYPE_DEVICE)
}

/// As `aclSetTensorFormat`.
#[deprecated = "use aclSetTensorFormat"]
#[entry(ascendcl)]
pub fn aclSetTensorStorageFormat(desc: *mut aclTensorDesc, format: aclFormat) -> Reply {
    aclSetTensorFormat(desc, format)
}

/// As `aclSetTensorShape`.
#[deprecated = "use aclSetTensorShape"]
#[entry(ascendcl)]
pub fn aclSetTensorStorageShape(
    desc: *mut aclTensorDesc,
    numDims: c_int,
    #[count(numDims)] dims: InArray<i64>,
) -> Reply {
    aclSetTensorShape(desc, numDims, dims)
}

/// Replaces the format that the tensor was described with.
#[entry(ascendcl)]
pub fn aclSetTensorOriginFormat(desc: *mut aclTensorDesc, format: aclFormat) -> Reply {
    DESCRIPTIONS.with(desc, |description| description.format = format)
}

/// Replaces the shape that the tensor was described with.
#[entry(ascendcl)]
pub fn aclSetTensorOriginShape(
    desc: *mut aclTensorDesc,
    numDims: c_int,
    #[count(numDims)] dims: InArray<i64>,
) -> Reply {
    let dims = dims.to_vec()?;
    DESCRIPTIONS.with(desc, |description| description.dims = dims)
}

/// Tells the graph engine which of an operator's lists of inputs the tensor is in.
#[entry(ascendcl)]
pub fn aclSetTensorDynamicInput(desc: *mut aclTensorDesc, dynamicInputName: Text) -> Reply {
    DESCRIPTIONS.get(desc)?;
    dynamicInputName.bytes().map(drop)
}

/// Tells the graph engine that the tensor is a constant.
#[entry(ascendcl)]
pub fn aclSetTensorConst(desc: *mut aclTensorDesc, dataBuffer: Addr, length: usize) -> Reply {
    DESCRIPTIONS.get(desc)?;
    non_null(dataBuffer.is_null(), "dataBuffer")?;
    ensure!(length > 0, invalid, "length is 0");
    Ok(())
}

#[entry(ascendcl, unsupported)]
pub fn aclTransTensorDescFormat(
    srcDesc: *const aclTensorDesc,
    dstFormat: aclFormat,
    dstDesc: *mut *mut aclTensorDesc,
) -> Reply;

/// A member of a list that `aclmdlCreateAndGetOpDesc` gave, or NULL.
#[entry(ascendcl)]
pub fn aclGetTensorDescByIndex(desc: *mut aclTensorDesc, index: usize) -> Reply<*mut aclTensorDesc> {
    let member =
        |first: &mut Description| index.checked_sub(1).map_or(Some(desc), |at| Some(first.rest.get(at)?.handle()));
    DESCRIPTIONS
        .with(desc, member)?
        .ok_or_else(|| invalid(format!("index is {index}, which is past the end of the list")))
}

/// The device address of such a member, and otherwise NULL.
#[entry(ascendcl)]
pub fn aclGetTensorDescAddress(desc: *const aclTensorDesc) -> Reply<*mut c_void> {
    DESCRIPTIONS.with(desc, |description| description.address.as_ptr())
}
