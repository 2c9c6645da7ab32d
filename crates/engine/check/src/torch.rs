//! Tells the calls of PyTorch's `torch_npu` from the program's own.

use std::ffi::CStr;
use std::ops::Range;
use std::sync::OnceLock;

use sim::host::module;

static MACHINE_CODE: OnceLock<Range<usize>> = OnceLock::new();
/// Where `at::native::cpu_fallback` starts.
static FALLBACK: OnceLock<Option<usize>> = OnceLock::new();
const FALLBACK_NAME: &CStr =
    c"_ZN2at6native12cpu_fallbackERKN3c1014OperatorHandleEPSt6vectorINS1_6IValueESaIS6_EEbNS1_11DispatchKeyE";

/// Looks where `site` is, and says whether it is the first that was found to be in `torch_npu`.
pub fn discover(site: usize) -> bool {
    if MACHINE_CODE.get().is_some() {
        return false;
    }
    let Some((path, _)) = module::locate(site).filter(|(path, _)| path.ends_with("/libtorch_npu.so")) else {
        return false;
    };
    _ = FALLBACK.set(module::export_seen_by(&path, FALLBACK_NAME));
    MACHINE_CODE.set(module::segment(site)).is_ok()
}

/// Whether a call that returns to `site` came from it.
#[inline]
pub fn is_caller(site: usize) -> bool {
    MACHINE_CODE.get().is_some_and(|code| code.contains(&site))
}

/// Whether this thread is computing, on the CPU, an operator that `torch_npu` lacks. For that PyTorch downloads every
/// argument, even the output that it is about to write. This unwinds, so it is only for what would be a finding.
pub(crate) fn is_falling_back() -> bool {
    let Some(&Some(fallback)) = FALLBACK.get() else { return false };
    let mut is_inside = false;
    backtrace::trace(|frame| {
        is_inside = frame.symbol_address().addr() == fallback;
        !is_inside
    });
    is_inside
}
