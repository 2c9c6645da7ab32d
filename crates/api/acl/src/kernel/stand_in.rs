//! The registered stand-ins, and their views of device memory.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::OnceLock;

use ffi::{Code, process};
use libloading::os::unix::{Library, RTLD_NOW};
use sim::Call;
use sim::host::sanitizer;
use sim::memory::{Bytes, Memory, Place};
use sim::stream::{Access, Point};

use crate::callback::UserCallback;

use crate::prelude::*;

pub type KernelStandIn = UserCallback<unsafe extern "C" fn(*const npushim_launch, *mut c_void) -> i32>;

const SYMBOL_PREFIX: &str = "npushim_kernel_";

pub static REGISTERED: Mutex<BTreeMap<String, KernelStandIn>> = Mutex::new(BTreeMap::new());
/// The size of each parameter. On a card the binary says this.
pub static PARAMETERS: Mutex<BTreeMap<String, Vec<usize>>> = Mutex::new(BTreeMap::new());
pub static RUNNING: Objects<KernelViews> = Objects::new("launch");

fn libraries() -> Reply<&'static [Library]> {
    static LOADED: OnceLock<Reply<Vec<Library>>> = OnceLock::new();
    let open = |path: &std::path::PathBuf| {
        // SAFETY: naming the library is the user's request to run its constructors.
        sanitizer::visible(|| unsafe { Library::open(Some(path), RTLD_NOW) }).map_err(|error| {
            let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
            Rejection::because(Code::Setup, format!("NPUSHIM_KERNELS: cannot load {path:?}: {cause}"))
        })
    };
    LOADED.get_or_init(|| process::options()?.kernels.iter().map(open).collect()).as_deref().map_err(Clone::clone)
}

/// The stand-in that was registered for `name`, or else the one that a `NPUSHIM_KERNELS` library exports.
pub fn find(name: &str) -> Reply<Option<KernelStandIn>> {
    let libraries = libraries()?;
    let mut exported = libraries.iter().filter_map(|library| {
        // SAFETY: a symbol of this name is an `npushim_kernel`, and the library is never closed.
        unsafe {
            KernelStandIn::new(*library.get(format!("{SYMBOL_PREFIX}{name}").as_str()).ok()?, std::ptr::null_mut())
        }
    });
    let registered = REGISTERED.lock().get(name).copied();
    Ok(registered.or_else(|| exported.next()))
}

pub fn how_to_register(name: &str) -> String {
    format!(
        "npushim cannot run device code: call npushim_register_kernel({name:?}, ...), \
         or export {SYMBOL_PREFIX}{name} from a library named in NPUSHIM_KERNELS"
    )
}

/// What a running stand-in has asked to see.
pub struct KernelViews {
    memory: &'static Memory,
    call: Call,
    /// Kept, since the stand-in may ask from threads of its own.
    task: Option<Point>,
    /// Keeps each view mapped until the block returns.
    pub open: Vec<Bytes>,
    /// The first view that was refused, which fails the launch.
    pub refused: Option<String>,
}

impl KernelViews {
    pub fn new(memory: &'static Memory, call: Call) -> Self {
        Self { memory, call, task: sim::observe::running(), open: Vec::new(), refused: None }
    }

    pub fn open(&mut self, addr: Addr, len: usize, access: fn(sim::memory::Region) -> Access) -> Reply<*mut c_void> {
        let bytes = self.memory.region(addr, len).and_then(|region| {
            if let Some(task) = self.task {
                self.memory.touch(task, access(region));
            }
            Ok((region.place() != Place::Pageable).then_some(self.memory.bytes(&region)?))
        });
        let reason = match bytes {
            Ok(Some(bytes)) => {
                let pointer = bytes.as_ptr().cast();
                self.open.push(bytes);
                return Ok(pointer);
            }
            Ok(None) => format!("{addr} is ordinary host memory, which a kernel cannot reach"),
            Err(error) => {
                process::report_access(&error, self.call);
                error.to_string()
            }
        };
        self.refused.get_or_insert_with(|| reason.clone());
        Err(bad_value(reason))
    }
}
