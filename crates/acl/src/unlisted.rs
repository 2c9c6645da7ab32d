//! Exports that no generated header declares.

use ascend::Api;
use check::stderr::say;
use ffi::{Api as _, process};
use options::Backend;

use crate::prelude::*;
use crate::rt::device::{aclrtResetDevice, aclrtSetDevice};

/// What `aclAppLog` calls once `app_log.c` has formatted the text. Stable Rust cannot define a variadic.
#[entry(internal, local)]
pub fn app_log(level: aclLogLevel, function: Text, file: Text, line: u32, text: Text) -> Reply {
    if process::options()?.backend == Backend::Vendor {
        type AppLog = unsafe extern "C" fn(aclLogLevel, *const c_char, *const c_char, u32, *const c_char, ...);
        let address = Api::sdk().symbol("aclAppLog")?;
        // SAFETY: this is the vendor's signature, and the format matches its one argument.
        unsafe {
            let vendor = std::mem::transmute::<*mut c_void, AppLog>(address);
            vendor(level, function.as_ptr(), file.as_ptr(), line, c"%s".as_ptr(), text.as_ptr());
        }
        return Ok(());
    }
    // The vendor writes to log files, from the level in this variable on.
    let lowest = std::env::var("ASCEND_GLOBAL_LOG_LEVEL").ok().and_then(|level| level.trim().parse().ok());
    let name = ["debug", "info", "warning", "error"].get(level.0 as usize);
    if let Some(name) = name.filter(|_| level.0 >= lowest.unwrap_or(aclLogLevel::ACL_ERROR.0)) {
        let [function, file, text] = [function, file, text].map(|text| text.lossy().unwrap_or_default());
        say(&format!("application log ({name}) {file}:{line} {function}: {text}"));
    }
    Ok(())
}

fn require_910() -> Reply {
    let name = ascend::hardware()?.soc.name;
    ensure!(name.starts_with("Ascend910"), code ACL_ERROR_API_NOT_SUPPORT, "only Ascend910 SoCs have this call, not {name}");
    Ok(())
}

#[entry(ascendcl)]
pub fn aclrtSetDeviceWithoutTsdVXX(deviceId: i32) -> Reply {
    require_910().and_then(|()| aclrtSetDevice(deviceId))
}

#[entry(ascendcl)]
pub fn aclrtResetDeviceWithoutTsdVXX(deviceId: i32) -> Reply {
    require_910().and_then(|()| aclrtResetDevice(deviceId))
}
