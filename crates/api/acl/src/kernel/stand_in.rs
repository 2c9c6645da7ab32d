//! The registered stand-ins, and their views of device memory.

use std::collections::BTreeMap;

use ffi::process;
use ffi::stand_in::{StandIn, StandIns};
use sim::Call;
use sim::memory::{Bytes, Memory, Place, Region};
use sim::stream::{Access, Point};

use crate::prelude::*;

type KernelPointer = unsafe extern "C" fn(*const npushim_launch, *mut c_void) -> i32;
pub type KernelStandIn = StandIn<KernelPointer>;

// SAFETY: the manual gives symbols with this prefix the type `npushim_kernel`.
pub static STAND_INS: StandIns<KernelPointer> = unsafe { StandIns::new("npushim_kernel_") };
/// The size of each parameter. On a card the binary says this.
pub static PARAMETERS: Mutex<BTreeMap<String, Vec<usize>>> = Mutex::new(BTreeMap::new());
pub static RUNNING: Objects<KernelViews> = Objects::new("launch", ACL_ERROR_RT_INVALID_HANDLE);

/// The stand-in that was registered for `name`, or else the one that a `NPUSHIM_KERNELS` library exports.
pub fn find(name: &str) -> Reply<Option<KernelStandIn>> {
    STAND_INS.find(name, None)
}

pub fn how_to_register(name: &str) -> String {
    let symbol = STAND_INS.symbol(name);
    format!(
        "npushim cannot run a card's code: compile the source with its bisheng, call npushim_register_kernel({name:?}, ...), \
         or export {symbol} from a library named in NPUSHIM_KERNELS"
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

    pub fn open(&mut self, addr: Addr, len: usize, access: fn(Region) -> Access) -> Reply<*mut c_void> {
        let bytes = self.memory.region(addr, len).and_then(|region| {
            if let Some(task) = self.task {
                self.memory.touch(task, access(region));
            }
            if region.place() == Place::Pageable { Ok(None) } else { self.memory.bytes(&region).map(Some) }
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
