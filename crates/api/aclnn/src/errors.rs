//! The codes that an operator's errors become.

use ascend::abi::ACL_ERROR_RT_MEMORY_ALLOCATION;
use ffi::Rejection;
use ops::{Error, Objection};

use crate::codes::{ACLNN_ERR_INNER_TILING_ERROR, ACLNN_ERR_PARAM_INVALID};

pub fn invalid(message: impl Into<String>) -> Rejection {
    Rejection::new(ACLNN_ERR_PARAM_INVALID, message)
}

/// What the card named `title` answers.
pub fn objected(objection: &Objection, title: &str) -> Rejection {
    match objection {
        Objection::Argument(reason) => invalid(format!("{reason} on {title}")),
        // The vendor's first phase sees only that its kernel gave a null result.
        Objection::Kernel(reason) => Rejection::because(ffi::Code::Null, format!("{reason} on {title}")),
        Objection::Tiling(reason) => Rejection::new(ACLNN_ERR_INNER_TILING_ERROR, format!("{reason} on {title}")),
    }
}

pub fn refusal(error: Error) -> Rejection {
    match error {
        Error::Invalid(message) => invalid(message),
        Error::Unsupported(_) => Rejection::because(ffi::Code::Unsupported, error.to_string()),
        Error::NoMemory(_) => Rejection::new(ACL_ERROR_RT_MEMORY_ALLOCATION, error.to_string()),
    }
}
