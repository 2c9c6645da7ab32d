//! What can be done with an executor besides running it once.

use crate::descriptors::{EXECUTORS, TENSOR_LISTS, TENSORS};
use crate::executor::Side;
use crate::prelude::*;

/// Lets the executor run any number of times. Release it with `aclDestroyAclOpExecutor`.
#[entry(nnopbase)]
pub fn aclSetAclOpExecutorRepeatable(executor: *mut aclOpExecutor) -> Reply {
    EXECUTORS.with(executor, "executor", |executor| executor.is_repeatable = true)
}

/// Releases an executor that is repeatable, or that never ran. Work that it queued is not affected.
#[entry(nnopbase)]
pub fn aclDestroyAclOpExecutor(executor: *mut aclOpExecutor) -> Reply {
    EXECUTORS.remove(executor, "executor").map(drop)
}

fn repoint(executor: *mut aclOpExecutor, side: Side, index: usize, tensor: *const aclTensor, addr: Addr) -> Reply {
    if addr.is_null() {
        return Err(Rejection::null("addr"));
    }
    TENSORS.with(tensor, "tensor", |_| ())?;
    EXECUTORS.with(executor, "executor", |executor| executor.repoint(side, index, key(tensor), addr))??;
    TENSORS.with(tensor, "tensor", |tensor| tensor.data = addr)
}

fn member(tensors: *const aclTensorList, index: usize) -> Reply<*const aclTensor> {
    let member = TENSOR_LISTS.with(tensors, "tensors", |members| members.get(index).copied())?;
    let member = member.ok_or_else(|| invalid(format!("relativeIndex is {index}, and the list is not that long")))?;
    Ok(member.handle().cast_const().cast())
}

/// Gives `tensor`, number `index` of the executor's inputs, a new address for later runs.
#[entry(nnopbase)]
pub fn aclSetInputTensorAddr(executor: *mut aclOpExecutor, index: usize, tensor: *mut aclTensor, addr: Addr) -> Reply {
    repoint(executor, Side::Inputs, index, tensor, addr)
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
    repoint(executor, Side::Inputs, irIndex, member(tensors, relativeIndex)?, addr)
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
    repoint(executor, Side::Outputs, index, tensor, addr)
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
    repoint(executor, Side::Outputs, irIndex, member(tensors, relativeIndex)?, addr)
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
    repoint(executor, Side::Both, index, tensor, addr)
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
    repoint(executor, Side::Both, irIndex, member(tensors, relativeIndex)?, addr)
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
