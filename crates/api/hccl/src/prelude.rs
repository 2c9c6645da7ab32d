//! What nearly every entry point uses: the C types, the ways to refuse a call, and the runtime. It holds no state.

pub use std::ffi::{c_char, c_void};
pub use std::sync::Arc;

pub use ascend::abi::aclrtStream;
pub use ffi::pointer::{In, InArray, MutIn, MutInArray, Out, OutArray, Text, Void};
pub use ffi::{Addr, ConstAddr, Objects, Rejection, Reply, card_rule, entry};
pub use input::ensure;
pub use parking_lot::Mutex;

pub use crate::abi::*;
pub(crate) use crate::api::Api;

pub fn refuse(code: HcclResult, message: impl Into<String>) -> Rejection {
    Rejection::new(code.0, message)
}

pub fn not_supported(message: impl Into<String>) -> Rejection {
    refuse(HcclResult::HCCL_E_NOT_SUPPORT, message)
}

pub fn invalid(message: impl Into<String>) -> Rejection {
    refuse(HcclResult::HCCL_E_PARA, message)
}

/// Refuses the first of the named pointers that is null.
#[inline]
pub fn non_null<const N: usize>(pointers: [(&str, bool); N]) -> Reply {
    pointers.iter().find(|(_, is_null)| *is_null).map_or(Ok(()), |(name, _)| Err(Rejection::null(name)))
}

/// HCCL has one code for whatever the runtime below it refuses.
#[inline]
pub fn from_runtime<T>(reply: Reply<T>) -> Reply<T> {
    reply.map_err(|rejection| match rejection.code() {
        ffi::Code::Vendor(code) => {
            refuse(HcclResult::HCCL_E_RUNTIME, format!("the runtime returned {code}: {}", rejection.message()))
        }
        _ => rejection,
    })
}

#[inline]
pub fn runtime() -> Reply<&'static ascend::Runtime> {
    from_runtime(ascend::runtime())
}

/// This thread's device.
pub fn current_device() -> Reply<ascend::Device> {
    from_runtime(runtime()?.device())
}
