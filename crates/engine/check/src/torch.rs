//! Tells the calls of PyTorch's `torch_npu` from the program's own.

use std::ops::Range;
use std::sync::OnceLock;

use sim::host::module;

static MACHINE_CODE: OnceLock<Range<usize>> = OnceLock::new();

/// Looks where `site` is, and says whether it is the first that was found to be in `torch_npu`.
pub fn discover(site: usize) -> bool {
    let is_its = || module::locate(site).is_some_and(|(path, _)| path.ends_with("/libtorch_npu.so"));
    MACHINE_CODE.get().is_none() && is_its() && MACHINE_CODE.set(module::segment(site)).is_ok()
}

/// Whether a call that returns to `site` came from it.
#[inline]
pub fn is_caller(site: usize) -> bool {
    MACHINE_CODE.get().is_some_and(|code| code.contains(&site))
}
