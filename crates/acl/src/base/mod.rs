//! The functions of `acl_base_rt.h`.

use std::ffi::c_char;

use ffi::{Reply, entry};

/// The SoC's name, such as "Ascend910B3", or NULL on failure.
#[entry(ascendcl)]
pub fn aclrtGetSocName() -> Reply<*const c_char> {
    Ok(ascend::soc_name()?.as_ptr())
}
