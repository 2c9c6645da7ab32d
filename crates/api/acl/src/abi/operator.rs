//! Types of the graph engine's single operators.

use std::ffi::{c_int, c_void};

use ascend::abi::aclError;
use ffi::pointer::AnyBits;
use open_enum::open_enum;

use super::tensor::aclTensorDesc;

pub const ACL_COMPILE_FLAG_BIN_SELECTOR: c_int = 1;

pub struct aclopAttr;
pub struct aclopHandle;
pub struct aclopKernelDesc;

pub type aclDataDeallocator = Option<unsafe extern "C" fn(data: *mut c_void, length: usize)>;
pub type aclopCompileFunc = Option<
    unsafe extern "C" fn(
        numInputs: c_int,
        inputDesc: *const *const aclTensorDesc,
        numOutputs: c_int,
        outputDesc: *const *const aclTensorDesc,
        opAttr: *const aclopAttr,
        kernelDesc: *mut aclopKernelDesc,
    ) -> aclError,
>;

#[open_enum]
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBits)]
pub enum aclopEngineType {
    ACL_ENGINE_SYS = 0,
    ACL_ENGINE_AICORE = 1,
    ACL_ENGINE_VECTOR = 2,
}
