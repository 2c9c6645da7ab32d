//! The functions of `aclnn/acl_meta.h`.

mod executor;
pub(crate) mod tensor;
mod values;
