//! Tensor descriptors.

use libloading::os::unix::Library;

use crate::descriptors::{TENSORS, TensorDescriptor, row_major_strides};
use crate::prelude::*;

fn describe(
    view: (In<i64>, u64),
    dtype: aclDataType,
    strides: In<i64>,
    offset: i64,
    format: aclFormat,
    storage: (In<i64>, u64),
    data: Addr,
) -> Reply<TensorDescriptor> {
    let (shape, storage_shape) = (view.0.to_vec(view.1 as usize)?, storage.0.to_vec(storage.1 as usize)?);
    let strides = if strides.is_null() { row_major_strides(&shape) } else { strides.to_vec(shape.len())? };
    Ok(TensorDescriptor { shape, strides, offset, dtype, format, storage_shape, data })
}

/// Describes a tensor whose element `i` is `offset + sum(i[k] * stride[k])` elements past `tensorData`.
/// A null `stride` is row-major. The arrays are copied. Returns null on failure.
#[entry(nnopbase)]
pub fn aclCreateTensor(
    viewDims: In<i64>,
    viewDimsNum: u64,
    dataType: aclDataType,
    stride: In<i64>,
    offset: i64,
    format: aclFormat,
    storageDims: In<i64>,
    storageDimsNum: u64,
    tensorData: Addr,
) -> Reply<*mut aclTensor> {
    let (view, storage) = ((viewDims, viewDimsNum), (storageDims, storageDimsNum));
    Ok(TENSORS.insert(describe(view, dataType, stride, offset, format, storage, tensorData)?))
}

/// Makes `tensor` describe something else. The arguments are those of `aclCreateTensor`.
#[entry(nnopbase)]
pub fn aclInitTensor(
    tensor: *mut aclTensor,
    viewDims: In<i64>,
    viewDimsNum: u64,
    dataType: aclDataType,
    stride: In<i64>,
    offset: i64,
    format: aclFormat,
    storageDims: In<i64>,
    storageDimsNum: u64,
    tensorDataAddr: Addr,
) -> Reply {
    let (view, storage) = ((viewDims, viewDimsNum), (storageDims, storageDimsNum));
    let new = describe(view, dataType, stride, offset, format, storage, tensorDataAddr)?;
    TENSORS.with(tensor, "tensor", |tensor| *tensor = new)
}

/// Releases the descriptor, not the memory. Null is allowed.
#[entry(nnopbase)]
pub fn aclDestroyTensor(tensor: *const aclTensor) -> Reply {
    TENSORS.destroy(tensor, "tensor").map(drop)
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

fn hand_out(values: &[i64], array: Out<*mut i64>, count: Out<u64>) -> Reply {
    let (array, count) = (array.required()?, count.required()?);
    let copy = new_array(size_of_val(values));
    // SAFETY: it is null, or has room for the values.
    unsafe { Out::new(copy, "the memory for the result") }.required()?.set_slice(0, values);
    array.set(copy);
    count.set(values.len() as u64);
    Ok(())
}

/// The shape, in an array that the caller releases with `delete[]`.
#[entry(nnopbase)]
pub fn aclGetViewShape(tensor: *const aclTensor, viewDims: Out<*mut i64>, viewDimsNum: Out<u64>) -> Reply {
    hand_out(&TENSORS.get(tensor, "tensor")?.shape, viewDims, viewDimsNum)
}

/// The storage's shape, in an array that the caller releases with `delete[]`.
#[entry(nnopbase)]
pub fn aclGetStorageShape(tensor: *const aclTensor, storageDims: Out<*mut i64>, storageDimsNum: Out<u64>) -> Reply {
    hand_out(&TENSORS.get(tensor, "tensor")?.storage_shape, storageDims, storageDimsNum)
}

/// The strides, in an array that the caller releases with `delete[]`.
#[entry(nnopbase)]
pub fn aclGetViewStrides(tensor: *const aclTensor, stridesValue: Out<*mut i64>, stridesNum: Out<u64>) -> Reply {
    hand_out(&TENSORS.get(tensor, "tensor")?.strides, stridesValue, stridesNum)
}

/// The offset of the first element, in elements.
#[entry(nnopbase)]
pub fn aclGetViewOffset(tensor: *const aclTensor, offset: Out<i64>) -> Reply {
    offset.required()?.set(TENSORS.get(tensor, "tensor")?.offset);
    Ok(())
}

/// The format that the tensor was created with.
#[entry(nnopbase)]
pub fn aclGetFormat(tensor: *const aclTensor, format: Out<aclFormat>) -> Reply {
    format.required()?.set(TENSORS.get(tensor, "tensor")?.format);
    Ok(())
}

/// The type of the elements.
#[entry(nnopbase)]
pub fn aclGetDataType(tensor: *const aclTensor, dataType: Out<aclDataType>) -> Reply {
    dataType.required()?.set(TENSORS.get(tensor, "tensor")?.dtype);
    Ok(())
}

/// The address of the storage.
#[entry(nnopbase)]
pub fn aclGetRawTensorAddr(tensor: *const aclTensor, addr: Out<Addr>) -> Reply {
    addr.required()?.set(TENSORS.get(tensor, "tensor")?.data);
    Ok(())
}

/// Changes the address of the storage, for operators that are planned from now on.
#[entry(nnopbase)]
pub fn aclSetRawTensorAddr(tensor: *mut aclTensor, addr: Addr) -> Reply {
    TENSORS.with(tensor, "tensor", |tensor| tensor.data = addr)
}

#[entry(nnopbase, unsupported)]
pub fn aclDumpOpTensors(
    opType: Text,
    opName: Text,
    tensors: Out<*mut aclTensor>,
    inputTensorNum: usize,
    outputTensorNum: usize,
    stream: aclrtStream,
) -> Reply;
