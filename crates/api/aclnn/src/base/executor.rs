//! What can be done with an executor besides running it once.

use crate::codes::ACLNN_ERR_INNER_NULLPTR;
use crate::descriptors::{TENSOR_LISTS, TENSORS, key};
use crate::executor::{EXECUTORS, make_repeatable};
use crate::prelude::*;

/// These functions have a code of their own for a null handle.
fn required<T>(handle: *const T, name: &str) -> Reply {
    if handle.is_null() { Err(Rejection::new(ACLNN_ERR_INNER_NULLPTR, format!("{name} is null"))) } else { Ok(()) }
}

/// Lets the executor run any number of times, at the addresses that its tensors have then.
/// Release it with `aclDestroyAclOpExecutor`.
#[entry(nnopbase)]
pub fn aclSetAclOpExecutorRepeatable(executor: *mut aclOpExecutor) -> Reply {
    required(executor, "executor")?;
    make_repeatable(executor)
}

/// Releases an executor that is repeatable, or that never ran. Work that it queued is not affected.
#[entry(nnopbase)]
pub fn aclDestroyAclOpExecutor(executor: *mut aclOpExecutor) -> Reply {
    required(executor, "executor")?;
    EXECUTORS.remove(executor).map(drop)
}

/// The descriptor says which tensor is meant, so the index plays no part.
fn repoint(executor: *mut aclOpExecutor, _index: usize, tensor: *const aclTensor, addr: Addr) -> Reply {
    required(tensor, "tensor")?;
    TENSORS.with(tensor, |tensor| tensor.data = addr)?;
    required(executor, "executor")?;
    EXECUTORS.with(executor, |executor| executor.repoint(key(tensor), addr))
}

fn member(tensors: *const aclTensorList, index: usize) -> Reply<*const aclTensor> {
    required(tensors, "tensors")?;
    let member = TENSOR_LISTS.with_named(tensors, "tensors", |members| members.get(index).copied())?;
    let member = member.ok_or_else(|| invalid(format!("relativeIndex is {index}, and the list is not that long")))?;
    Ok(member.handle().cast_const().cast())
}

/// Gives `tensor`, number `index` of the executor's inputs, a new address for later runs.
#[entry(nnopbase)]
pub fn aclSetInputTensorAddr(executor: *mut aclOpExecutor, index: usize, tensor: *mut aclTensor, addr: Addr) -> Reply {
    repoint(executor, index, tensor, addr)
}

/// The older name of `aclSetInputTensorAddr`.
#[entry(nnopbase)]
pub fn AclSetInputTensorAddr(executor: *mut aclOpExecutor, index: usize, tensor: *mut aclTensor, addr: Addr) -> Reply {
    aclSetInputTensorAddr(executor, index, tensor, addr)
}

/// Gives a member of a list among the executor's inputs a new address, for later runs.
#[entry(nnopbase)]
pub fn aclSetDynamicInputTensorAddr(
    executor: *mut aclOpExecutor,
    irIndex: usize,
    relativeIndex: usize,
    tensors: *mut aclTensorList,
    addr: Addr,
) -> Reply {
    repoint(executor, irIndex, member(tensors, relativeIndex)?, addr)
}

/// The older name of `aclSetDynamicInputTensorAddr`.
#[entry(nnopbase)]
pub fn AclSetDynamicInputTensorAddr(
    executor: *mut aclOpExecutor,
    irIndex: usize,
    relativeIndex: usize,
    tensors: *mut aclTensorList,
    addr: Addr,
) -> Reply {
    aclSetDynamicInputTensorAddr(executor, irIndex, relativeIndex, tensors, addr)
}

/// Gives `tensor`, number `index` of the executor's outputs, a new address for later runs.
#[entry(nnopbase)]
pub fn aclSetOutputTensorAddr(executor: *mut aclOpExecutor, index: usize, tensor: *mut aclTensor, addr: Addr) -> Reply {
    repoint(executor, index, tensor, addr)
}

/// The older name of `aclSetOutputTensorAddr`.
#[entry(nnopbase)]
pub fn AclSetOutputTensorAddr(executor: *mut aclOpExecutor, index: usize, tensor: *mut aclTensor, addr: Addr) -> Reply {
    aclSetOutputTensorAddr(executor, index, tensor, addr)
}

/// Gives a member of a list among the executor's outputs a new address, for later runs.
#[entry(nnopbase)]
pub fn aclSetDynamicOutputTensorAddr(
    executor: *mut aclOpExecutor,
    irIndex: usize,
    relativeIndex: usize,
    tensors: *mut aclTensorList,
    addr: Addr,
) -> Reply {
    repoint(executor, irIndex, member(tensors, relativeIndex)?, addr)
}

/// The older name of `aclSetDynamicOutputTensorAddr`.
#[entry(nnopbase)]
pub fn AclSetDynamicOutputTensorAddr(
    executor: *mut aclOpExecutor,
    irIndex: usize,
    relativeIndex: usize,
    tensors: *mut aclTensorList,
    addr: Addr,
) -> Reply {
    aclSetDynamicOutputTensorAddr(executor, irIndex, relativeIndex, tensors, addr)
}

/// Gives `tensor`, number `index` of the executor's inputs and then outputs, a new address for later runs.
#[entry(nnopbase)]
pub fn aclSetTensorAddr(executor: *mut aclOpExecutor, index: usize, tensor: *mut aclTensor, addr: Addr) -> Reply {
    repoint(executor, index, tensor, addr)
}

/// The older name of `aclSetTensorAddr`.
#[entry(nnopbase)]
pub fn AclSetTensorAddr(executor: *mut aclOpExecutor, index: usize, tensor: *mut aclTensor, addr: Addr) -> Reply {
    aclSetTensorAddr(executor, index, tensor, addr)
}

/// Gives a member of a list among the executor's inputs and then outputs a new address, for later runs.
#[entry(nnopbase)]
pub fn aclSetDynamicTensorAddr(
    executor: *mut aclOpExecutor,
    irIndex: usize,
    relativeIndex: usize,
    tensors: *mut aclTensorList,
    addr: Addr,
) -> Reply {
    repoint(executor, irIndex, member(tensors, relativeIndex)?, addr)
}

/// The older name of `aclSetDynamicTensorAddr`.
#[entry(nnopbase)]
pub fn AclSetDynamicTensorAddr(
    executor: *mut aclOpExecutor,
    irIndex: usize,
    relativeIndex: usize,
    tensors: *mut aclTensorList,
    addr: Addr,
) -> Reply {
    aclSetDynamicTensorAddr(executor, irIndex, relativeIndex, tensors, addr)
}
