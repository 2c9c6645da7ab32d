//! `npushim/operator_abi.h`. Generated functions are kept in files, so a change of `npushim_operator` needs a new
//! `input::operator::package::FORMAT`.
#![allow(non_camel_case_types)]

use std::ffi::c_void;

use crate::abi::aclOpExecutor;

/// The two phases of a generated function. `site` is where its call returns to.
#[repr(C)]
pub struct npushim_operator {
    /// Each argument is a pointer, an integer, or the bits of a `double`.
    pub plan: unsafe extern "C" fn(
        function: *const npushim_operator,
        arguments: *const u64,
        workspace_size: *mut u64,
        executor: *mut *mut aclOpExecutor,
        site: *const c_void,
    ) -> i32,
    pub launch: unsafe extern "C" fn(
        function: *const npushim_operator,
        workspace: *mut c_void,
        workspace_size: u64,
        executor: *mut aclOpExecutor,
        stream: *mut c_void,
        site: *const c_void,
    ) -> i32,
}
