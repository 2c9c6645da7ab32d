//! What nearly every entry point and operator uses.

pub use std::ffi::{c_char, c_int, c_void};

use ascend::abi::ACL_ERROR_RT_MEMORY_ALLOCATION;
pub use ascend::abi::{aclDataType, aclFormat, aclrtStream};
pub use entry_macro::operator;
pub use ffi::{Addr, In, Key, Out, Rejection, Reply, Text, entry};
pub use ops::copy::copy;
pub use ops::elementwise::{Formula, map, map_as};
pub use ops::index::INDEX_TYPES;
pub use ops::{DType, Error, Job, Number, Plan, Real, Result, Scalar, Tensor, ensure, formula, promote};
pub use ops::{with_number, with_real};

pub(crate) use crate::Api;
pub use crate::abi::*;
use crate::codes::ACLNN_ERR_PARAM_INVALID;
pub use crate::parameters::*;

pub fn invalid(message: impl Into<String>) -> Rejection {
    Rejection::new(ACLNN_ERR_PARAM_INVALID, message)
}

pub fn refusal(error: Error) -> Rejection {
    match error {
        Error::Invalid(message) => invalid(message),
        Error::Unsupported(_) => Rejection::because(ffi::Code::Unsupported, error.to_string()),
        Error::NoMemory(_) => Rejection::new(ACL_ERROR_RT_MEMORY_ALLOCATION, error.to_string()),
    }
}

pub fn key<T>(handle: *const T) -> Key {
    Key::of(handle.cast_mut().cast())
}
