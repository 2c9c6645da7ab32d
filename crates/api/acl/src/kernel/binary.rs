//! Loaded binaries, and the kernels that the program has looked up in them.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;

use crate::callback::UserCallback;
use crate::prelude::*;

pub static BINARIES: Objects<Arc<KernelBinary>> = Objects::new("binHandle", ACL_ERROR_RT_INVALID_HANDLE)
    .destroyed_by("aclrtBinaryUnLoad")
    .called("loaded binary file");
pub static FUNCTIONS: Objects<Arc<KernelFunction>> = Objects::new("funcHandle", ACL_ERROR_RT_INVALID_HANDLE);

pub struct KernelBinary {
    /// Kept only to see which names it has.
    pub bytes: Vec<u8>,
    /// `None` for a card's code, which cannot run here.
    pub compiled: Option<ascendc::Binary>,
    pub is_for_ai_cpu: bool,
    pub functions: Mutex<BTreeMap<String, Arc<KernelFunction>>>,
    pub on_exception: Mutex<Option<UserCallback<unsafe extern "C" fn(*mut aclrtExceptionInfo, *mut c_void)>>>,
}

pub struct KernelFunction {
    pub key: Key,
    pub binary: Key,
    pub name: String,
    pub is_for_ai_cpu: bool,
    /// A bit for each device that has its code.
    pub devices: AtomicU64,
    pub compiled: Option<ascendc::Kernel>,
}
