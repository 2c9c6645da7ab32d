//! The functions of `aclnn/acl_meta.h`.

mod executor;
mod tensor;
mod values;
