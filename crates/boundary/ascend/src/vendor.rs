//! The vendor's runtime library, on the vendor backend.

use std::ffi::{CStr, c_char, c_void};

use ffi::vendor::{Sdk, SdkPlaces};

pub(crate) static RUNTIME: Sdk = Sdk::new(&["libacl_rt.so", "libascendcl.so"], &SdkPlaces::ASCEND);

/// Takes the vendor's error text for this thread. It loads nothing, so on the simulator there is none.
#[allow(unsafe_code)]
pub(crate) fn take_error_text() -> Option<String> {
    type GetRecentErrMsg = unsafe extern "C" fn() -> *const c_char;
    let address = RUNTIME.is_loaded().then(|| RUNTIME.symbol("aclGetRecentErrMsg"))?.ok()?;
    // SAFETY: this is the vendor's signature, and it returns null or a terminated string.
    let text = unsafe {
        let text = std::mem::transmute::<*mut c_void, GetRecentErrMsg>(address)();
        (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
    };
    text.filter(|text| !text.is_empty())
}
