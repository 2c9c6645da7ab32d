//! Kernels. Device code never runs here: a host function that the user registers stands in for each.

mod arguments;
mod launch;
pub mod stand_in;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;

pub use arguments::{Arguments, Builder};
pub use launch::{FailedLaunch, Launch, Shape};

use crate::callback::Callback;
use crate::prelude::*;

pub static BINARIES: Objects<Arc<Binary>> = Objects::new("binHandle");
pub static FUNCTIONS: Objects<Arc<Function>> = Objects::new("funcHandle");

pub struct Binary {
    /// Kept only to see which names it has.
    pub bytes: Vec<u8>,
    pub is_for_ai_cpu: bool,
    pub functions: Mutex<BTreeMap<String, Arc<Function>>>,
    pub on_exception: Mutex<Option<Callback<unsafe extern "C" fn(*mut aclrtExceptionInfo, *mut c_void)>>>,
}

pub struct Function {
    pub key: Key,
    pub binary: Key,
    pub name: String,
    pub is_for_ai_cpu: bool,
    /// A bit for each device that has its code.
    pub devices: AtomicU64,
}
