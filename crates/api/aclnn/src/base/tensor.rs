//! Tensor descriptors.

use libloading::os::unix::Library;

use crate::descriptors::{TENSORS, TensorDescriptor, destroy, row_major_strides};
use crate::prelude::*;

fn describe(
    shape: InArray<i64>,
    dtype: aclDataType,
    strides: InArray<i64>,
    offset: i64,
    format: aclFormat,
    storage_shape: InArray<i64>,
    data: Addr,
) -> Reply<TensorDescriptor> {
    let shape = shape.to_vec()?;
    let storage_shape = storage_shape.to_vec()?;
    let strides = if strides.is_null() { row_major_strides(&shape) } else { strides.to_vec()? };
    Ok(TensorDescriptor { shape, strides, offset, dtype, format, storage_shape, data })
}

/// Describes a tensor whose element `i` is `offset + sum(i[k] * stride[k])` elements past `tensorData`.
/// A null `stride` is row-major. The arrays are copied. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateTensor(
    #[count(viewDimsNum)] viewDims: InArray<i64>,
    viewDimsNum: u64,
    dataType: aclDataType,
    #[count(viewDimsNum)] stride: InArray<i64>,
    offset: i64,
    format: aclFormat,
    #[count(storageDimsNum)] storageDims: InArray<i64>,
    storageDimsNum: u64,
    tensorData: Addr,
) -> Reply<*mut aclTensor> {
    Ok(TENSORS.insert(describe(viewDims, dataType, stride, offset, format, storageDims, tensorData)?))
}

/// Makes `tensor` describe something else. The arguments are those of `aclCreateTensor`.
#[entry(nnopbase)]
pub fn aclInitTensor(
    tensor: *mut aclTensor,
    #[count(viewDimsNum)] viewDims: InArray<i64>,
    viewDimsNum: u64,
    dataType: aclDataType,
    #[count(viewDimsNum)] stride: InArray<i64>,
    offset: i64,
    format: aclFormat,
    #[count(storageDimsNum)] storageDims: InArray<i64>,
    storageDimsNum: u64,
    tensorDataAddr: Addr,
) -> Reply {
    let new = describe(viewDims, dataType, stride, offset, format, storageDims, tensorDataAddr)?;
    TENSORS.with(tensor, |tensor| *tensor = new)
}

/// Releases the descriptor, not the memory. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyTensor(tensor: *const aclTensor) -> Reply {
    destroy(&TENSORS, tensor, "tensor").map(drop)
}

/// Memory that `delete[]` can release. A program without a C++ runtime gets `malloc`'s.
fn new_array(bytes: usize) -> *mut i64 {
    // SAFETY: this is the symbol and the signature of `operator new[](size_t, const std::nothrow_t &)`.
    unsafe {
        match Library::this().get::<unsafe extern "C" fn(usize, &u8) -> *mut c_void>(b"_ZnamRKSt9nothrow_t\0") {
            Ok(new) => new(bytes, &0).cast(),
            Err(_) => libc::malloc(bytes.max(1)).cast(),
        }
    }
}

pub(crate) fn hand_out(values: &[i64], array: Out<*mut i64>, count: Out<u64>) -> Reply {
    let array = array.required()?;
    let count = count.required()?;
    let copy = new_array(size_of_val(values));
    // SAFETY: it is null, or has room for the values.
    unsafe { OutArray::new(copy, values.len() as i128, "the memory for the result") }.required()?.set(values);
    array.set(copy);
    count.set(values.len() as u64);
    Ok(())
}

/// The shape, in an array that the caller releases with `delete[]`.
#[entry(nnopbase)]
pub fn aclGetViewShape(tensor: *const aclTensor, viewDims: Out<*mut i64>, viewDimsNum: Out<u64>) -> Reply {
    hand_out(&TENSORS.get(tensor)?.shape, viewDims, viewDimsNum)
}

/// The storage's shape, in an array that the caller releases with `delete[]`.
#[entry(nnopbase)]
pub fn aclGetStorageShape(tensor: *const aclTensor, storageDims: Out<*mut i64>, storageDimsNum: Out<u64>) -> Reply {
    hand_out(&TENSORS.get(tensor)?.storage_shape, storageDims, storageDimsNum)
}

/// The strides, in an array that the caller releases with `delete[]`.
#[entry(nnopbase)]
pub fn aclGetViewStrides(tensor: *const aclTensor, stridesValue: Out<*mut i64>, stridesNum: Out<u64>) -> Reply {
    hand_out(&TENSORS.get(tensor)?.strides, stridesValue, stridesNum)
}

/// The offset of the first element, in elements.
#[entry(nnopbase)]
pub fn aclGetViewOffset(tensor: *const aclTensor, offset: Out<i64>) -> Reply {
    offset.required()?.set(TENSORS.get(tensor)?.offset);
    Ok(())
}

/// The format that the tensor was created with.
#[entry(nnopbase)]
pub fn aclGetFormat(tensor: *const aclTensor, format: Out<aclFormat>) -> Reply {
    format.required()?.set(TENSORS.get(tensor)?.format);
    Ok(())
}

/// The type of the elements.
#[entry(nnopbase)]
pub fn aclGetDataType(tensor: *const aclTensor, dataType: Out<aclDataType>) -> Reply {
    dataType.required()?.set(TENSORS.get(tensor)?.dtype);
    Ok(())
}

/// The address of the storage.
#[entry(nnopbase)]
pub fn aclGetRawTensorAddr(tensor: *const aclTensor, addr: Out<Addr>) -> Reply {
    addr.required()?.set(TENSORS.get(tensor)?.data);
    Ok(())
}

/// Changes the address of the storage, for repeatable executors and for operators that are planned from now on.
#[entry(nnopbase)]
pub fn aclSetRawTensorAddr(tensor: *mut aclTensor, addr: Addr) -> Reply {
    TENSORS.with(tensor, |tensor| tensor.data = addr)
}

#[entry(nnopbase, unsupported)]
pub fn aclDumpOpTensors(
    opType: Text,
    opName: Text,
    #[count(inputTensorNum + outputTensorNum)] tensors: MutInArray<*mut aclTensor>,
    inputTensorNum: usize,
    outputTensorNum: usize,
    stream: aclrtStream,
) -> Reply;
