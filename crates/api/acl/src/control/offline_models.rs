//! Registering stand-ins for the vendor's compiled models.

use crate::om_function::{OmStandIn, STAND_INS};
use crate::prelude::*;

/// Supplies the `function` that the manifests of .om files call `name`, for later runs. NULL withdraws it.
#[entry]
pub fn npushim_register_om(name: Text, function: npushim_om_function, user_data: *mut c_void) -> Reply {
    let name = name.lossy()?;
    ffi::process::ready()?;
    STAND_INS.register(name, function.map(|function| OmStandIn { function, user: Key::of(user_data) }));
    Ok(())
}
