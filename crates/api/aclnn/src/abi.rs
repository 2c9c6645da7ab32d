//! The handles' types.
#![allow(non_camel_case_types)]

pub type aclnnStatus = i32;

pub const OK: i32 = 0;

pub struct aclOpExecutor;
pub struct aclTensor;
pub struct aclScalar;
pub struct aclIntArray;
pub struct aclFloatArray;
pub struct aclBoolArray;
pub struct aclTensorList;
pub struct aclScalarList;
