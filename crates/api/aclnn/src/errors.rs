//! The codes that an operator's errors become.

use ascend::abi::ACL_ERROR_RT_MEMORY_ALLOCATION;
use ffi::Rejection;
use ops::Error;

use crate::codes::ACLNN_ERR_PARAM_INVALID;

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
