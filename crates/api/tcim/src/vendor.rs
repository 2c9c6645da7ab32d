//! Calls the free functions of the vendor's library by their C++ symbols.
//!
//! `native/vendor_bridge.cpp` makes each call, in the string ABI that the symbol has.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Arc;

use ffi::vendor::{Sdk, own_library};
use ffi::{Code, Rejection, Reply};
use once_cell::race::OnceBox;
use sim::host::sanitizer;

use crate::abi::{tcim_log_handler, tcim_status};
use crate::log::Handler;

pub static SDK: Sdk = Sdk::new(&["libtcim_dev_ctrl.so", "libtcim_runtime_lite.so"], &ffi::vendor::SdkPlaces::TCIM);

const BRIDGE_FILE: &str = "libnpushim_tcim_bridge.so";
/// By string ABI, as are a function's symbols: the C++11 one, then the older.
const BRIDGE_SYMBOLS: [&str; 2] = ["npushim_tcim_bridge_cxx11", "npushim_tcim_bridge_cow"];

/// A function's signature. The bridge has the same list.
#[repr(C)]
#[derive(Clone, Copy)]
enum Signature {
    DeviceId,
    Count,
    Text,
    Texts,
    PrintStatus,
    RegisterHandler,
}

/// Arguments and results. The bridge has the same struct.
#[repr(C)]
struct BridgeCall {
    number: i64,
    backend: *const c_char,
    handler: *const tcim_log_handler,
    owner: *const Handler,
    release: unsafe extern "C" fn(owner: *const Handler),
    texts: *mut Vec<Vec<u8>>,
    add_text: unsafe extern "C" fn(texts: *mut Vec<Vec<u8>>, text: *const u8, length: usize),
}

/// Returns false if the function threw, with the exception's text added last.
type Bridge = unsafe extern "C" fn(function: *mut c_void, signature: Signature, call: *mut BridgeCall) -> bool;

struct Function {
    signature: Signature,
    symbols: [&'static str; 2],
    found: OnceBox<(usize, Bridge)>,
}

macro_rules! function {
    ($signature:ident, $cxx11:expr, $cow:expr) => {{
        static FUNCTION: Function =
            Function { signature: Signature::$signature, symbols: [$cxx11, $cow], found: OnceBox::new() };
        &FUNCTION
    }};
    // For one whose last parameter is a string.
    ($signature:ident, $stem:literal) => {
        function!(
            $signature,
            concat!($stem, "RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"),
            concat!($stem, "RKSs")
        )
    };
}

impl Function {
    fn find(&self) -> Reply<(usize, Bridge)> {
        // Unless the vendor's driver library is loaded first, its runtime would be given ours.
        _ = houmo::DRIVER.symbol("hm_sys_get_device_info");
        let [cxx11, cow] = self.symbols;
        let (address, abi) = match SDK.symbol(cxx11) {
            Err(missing) if missing.code() == Code::Unsupported && cxx11 != cow => {
                let both =
                    |_| Rejection::because(Code::Unsupported, format!("{}; nor has it {cow}", missing.message()));
                (SDK.symbol(cow).map_err(both)?, 1)
            }
            found => (found?, 0),
        };
        let bridge = own_library(BRIDGE_FILE, BRIDGE_SYMBOLS[abi])?;
        // SAFETY: the bridge defines both symbols with this signature.
        Ok((address.expose_provenance(), unsafe { std::mem::transmute::<*mut c_void, Bridge>(bridge) }))
    }

    fn call(&self, number: c_int, backend: &CStr, handler: Option<&Arc<Handler>>) -> Reply<(i64, Vec<Vec<u8>>)> {
        unsafe extern "C" fn add_text(texts: *mut Vec<Vec<u8>>, text: *const u8, length: usize) {
            // SAFETY: the bridge passes our own vector back, with the contents of a string.
            sanitizer::hidden(|| unsafe { (*texts).push(std::slice::from_raw_parts(text, length).to_vec()) });
        }
        unsafe extern "C" fn release(owner: *const Handler) {
            // SAFETY: the bridge gives back, once, the count that it was given.
            sanitizer::hidden(|| unsafe { Arc::decrement_strong_count(owner) });
        }
        let &(address, bridge) = self.found.get_or_try_init(|| self.find().map(Box::new))?;
        let mut texts = Vec::new();
        let callbacks = handler.map(|handler| handler.callbacks());
        let mut call = BridgeCall {
            number: number.into(),
            backend: backend.as_ptr(),
            handler: callbacks.as_ref().map_or(std::ptr::null(), std::ptr::from_ref),
            owner: handler.cloned().map_or(std::ptr::null(), Arc::into_raw),
            release,
            texts: &raw mut texts,
            add_text,
        };
        let function = std::ptr::with_exposed_provenance_mut(address);
        // SAFETY: the symbol's name encodes the parameters that `signature` stands for.
        if sanitizer::visible(|| unsafe { bridge(function, self.signature, &raw mut call) }) {
            return Ok((call.number, texts));
        }
        let what = String::from_utf8_lossy(&texts.pop().unwrap_or_default()).into_owned();
        Err(tcim_status::TCIM_ERR_UNDEFINED.because(format!("the vendor's library threw an exception: {what}")))
    }
}

pub fn chip_id(device: c_int, backend: &CStr) -> Reply<c_int> {
    Ok(function!(DeviceId, "_ZN4tcim15GetDeviceChipIdEi").call(device, backend, None)?.0 as c_int)
}

pub fn group_id(device: c_int, backend: &CStr) -> Reply<c_int> {
    Ok(function!(DeviceId, "_ZN4tcim16GetDeviceGroupIdEi").call(device, backend, None)?.0 as c_int)
}

pub fn device_count(backend: &CStr) -> Reply<i64> {
    Ok(function!(Count, "_ZN4tcim12GetDeviceNumE").call(0, backend, None)?.0)
}

pub fn supported_backends() -> Reply<Vec<Vec<u8>>> {
    let function = function!(Texts, "_ZN4tcim19GetSupportedBackendB5cxx11Ev", "_ZN4tcim19GetSupportedBackendEv");
    Ok(function.call(0, c"", None)?.1)
}

pub fn version() -> Reply<Vec<u8>> {
    Ok(function!(Text, "_ZN4tcim10GetVersionB5cxx11Ev", "_ZN4tcim10GetVersionEv").call(0, c"", None)?.1.concat())
}

pub fn status_name(status: tcim_status) -> Reply<Vec<u8>> {
    const SYMBOL: &str = "_ZN4tcimlsERSoRKNS_6StatusE";
    Ok(function!(PrintStatus, SYMBOL, SYMBOL).call(status.number(), c"", None)?.1.concat())
}

pub fn register_log_handler(handler: &Arc<Handler>) -> Reply {
    const SYMBOL: &str = "_ZN4tcim18RegisterLogHandlerEOSt10unique_ptrINS_10LogHandlerESt14default_deleteIS1_EE";
    match function!(RegisterHandler, SYMBOL, SYMBOL).call(0, c"", Some(handler))?.0 {
        0 => Ok(()),
        status => Err(Rejection::new(status as i32, "the vendor's library refused the handler")),
    }
}
