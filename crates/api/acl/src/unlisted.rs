//! Exports that no generated header declares.

use check::stderr::say;
use ffi::{Api as _, process};
use input::options::Backend;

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
        let function = function.lossy().unwrap_or_default();
        let file = file.lossy().unwrap_or_default();
        let text = text.lossy().unwrap_or_default();
        say(&format!("application log ({name}) {file}:{line} {function}: {text}"));
    }
    Ok(())
}

fn require_open_without_tsd() -> Reply {
    let soc = ascend::hardware()?.soc;
    let name = soc.name;
    ensure!(
        soc.product.has(Feature::OpenWithoutTsd),
        Rejection::with_code(ACL_ERROR_API_NOT_SUPPORT),
        "only Ascend910 SoCs have this call, not {name}"
    );
    Ok(())
}

#[entry(ascendcl)]
pub fn aclrtSetDeviceWithoutTsdVXX(deviceId: i32) -> Reply {
    require_open_without_tsd()?;
    aclrtSetDevice(deviceId)
}

#[entry(ascendcl)]
pub fn aclrtResetDeviceWithoutTsdVXX(deviceId: i32) -> Reply {
    require_open_without_tsd()?;
    aclrtResetDevice(deviceId)
}

// torch_npu binds these as it loads. They belong to the profiler and to the layer below ACL.

#[entry(ascendcl, unsupported)]
pub fn MsprofGetHashId(#[count(length)] hashInfo: InArray<c_char>, length: usize) -> Reply<u64>;

#[entry(ascendcl, unsupported)]
pub fn MsprofRegisterCallback(moduleId: u32, handle: *mut c_void) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn MsprofReportAdditionalInfo(
    nonPersistantFlag: u32,
    #[count(length)] data: MutInArray<Void<u8>>,
    length: u32,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn MsprofReportApi(nonPersistantFlag: u32, api: *const c_void) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn MsprofReportCompactInfo(
    nonPersistantFlag: u32,
    #[count(length)] data: MutInArray<Void<u8>>,
    length: u32,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn MsprofSysCycleTime() -> Reply<u64>;

#[entry(ascendcl, unsupported)]
pub fn rtDevBinaryRegister(bin: *const c_void, hdl: *mut *mut c_void) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn rtFunctionRegister(
    binHandle: *mut c_void,
    stubFunc: *const c_void,
    stubName: *const c_char,
    kernelInfoExt: *const c_void,
    funcMode: u32,
) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn rtGetC2cCtrlAddr(addr: *mut u64, len: *mut u32) -> Reply;

#[entry(ascendcl, unsupported)]
pub fn rtKernelLaunch(
    stubFunc: *const c_void,
    numBlocks: u32,
    #[count(argsSize)] args: MutInArray<Void<u8>>,
    argsSize: u32,
    smDesc: *mut c_void,
    stream: *mut c_void,
) -> Reply;
