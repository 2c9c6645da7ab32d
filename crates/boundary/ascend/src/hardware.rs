//! The machine's Ascend devices.

use std::ffi::{CStr, CString, c_char, c_void};

use ffi::{Api as _, Code, Rejection, Reply, process};
use input::options::Backend;
use machine::{Ascend, Feature, Product};
use once_cell::race::OnceBox;

use crate::abi::*;
use crate::api::Api;

/// The simulated devices.
#[inline]
pub fn hardware() -> Reply<&'static Ascend> {
    process::machine()?.ascend.as_ref().ok_or_else(|| {
        let message = "the machine has no Ascend device; choose a preset such as atlas-a2, or add an [ascend] table";
        Rejection::new(ACL_ERROR_RT_NO_DEVICE, message)
    })
}

/// Refuses the call on a product that lacks `feature`.
pub fn require(feature: Feature) -> Reply {
    let product = hardware()?.soc.product;
    if product.has(feature) {
        return Ok(());
    }
    let others: Vec<_> = Product::ALL.iter().filter(|other| other.has(feature)).map(|other| other.title).collect();
    let message = format!("{} lacks {feature}; these have it: {}", product.title, others.join(", "));
    Err(Rejection::new(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, message))
}

/// The SoC's name, from whichever backend is in use.
pub fn soc_name() -> Reply<&'static CStr> {
    static NAME: OnceBox<CString> = OnceBox::new();
    let name = NAME.get_or_try_init(|| match process::options()?.backend {
        Backend::Sim => Ok(Box::new(CString::new(hardware()?.soc.name).unwrap_or_default())),
        Backend::Vendor => vendor_soc_name().map(Box::new),
    });
    name.map(CString::as_c_str)
}

#[allow(unsafe_code)]
fn vendor_soc_name() -> Reply<CString> {
    type GetSocName = unsafe extern "C" fn() -> *const c_char;
    let address = Api::sdk().symbol("aclrtGetSocName")?;
    // SAFETY: this is the vendor's signature, and it returns null or a terminated string.
    let name = unsafe {
        let name = std::mem::transmute::<*mut c_void, GetSocName>(address)();
        (!name.is_null()).then(|| CStr::from_ptr(name).to_owned())
    };
    name.ok_or_else(|| Rejection::because(Code::NoVendor, "the vendor's aclrtGetSocName returned null"))
}
