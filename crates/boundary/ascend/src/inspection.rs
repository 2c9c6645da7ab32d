//! What the runtime wants to know of an operator as it runs: whether it overflowed, and its tensors for a dump.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ffi::current_call;
use machine::Feature;
use parking_lot::Mutex;

use crate::abi::aclDataType;
use crate::runtime::Runtime;
use crate::settings::runtime_settings;
use crate::stream::Stream;

/// A tensor's elements, dense and in row-major order.
pub struct TensorCopy {
    pub data_type: aclDataType,
    pub shape: Vec<u64>,
    pub bytes: Vec<u8>,
}

/// The launch that an inspection belongs to.
#[derive(Clone, Copy)]
pub struct OperatorLaunch {
    pub name: &'static str,
    pub device: u32,
    pub stream: u32,
}

/// Takes an operator's inputs, as they were before it ran, and its outputs.
pub type Dumper = Arc<dyn Fn(OperatorLaunch, Vec<TensorCopy>, Vec<TensorCopy>) + Send + Sync>;

static DUMPER: Mutex<Option<Dumper>> = Mutex::new(None);
/// Spares most launches the lock of `DUMPER`.
static HAS_DUMPER: AtomicBool = AtomicBool::new(false);

/// It holds for the operators that are launched from now on.
pub fn set_dumper(dumper: Option<Dumper>) {
    let mut current = DUMPER.lock();
    HAS_DUMPER.store(dumper.is_some(), Ordering::Release);
    *current = dumper;
}

pub struct Inspection {
    pub launch: OperatorLaunch,
    /// The device's overflow status, if the stream sets it.
    pub overflowed: Option<Arc<AtomicBool>>,
    pub dumper: Option<Dumper>,
}

impl Inspection {
    /// For an operator that the current call launches on `stream`. `None` if nobody looks.
    #[inline]
    pub fn of(runtime: &Runtime, stream: &Stream) -> Option<Self> {
        let device = stream.context.device;
        // Products that can only saturate have no switch, and always keep the status.
        let is_watched = !runtime.product().has(Feature::InfNanOverflow) || stream.settings.lock().overflow_switch != 0;
        let overflowed = is_watched.then(|| runtime_settings().device(device.id).overflowed.clone());
        let dumper = if HAS_DUMPER.load(Ordering::Acquire) { DUMPER.lock().clone() } else { None };
        (overflowed.is_some() || dumper.is_some()).then(|| {
            let launch = OperatorLaunch { name: current_call().name, device: device.user, stream: stream.number };
            Self { launch, overflowed, dumper }
        })
    }

    pub fn is_dumped(&self) -> bool {
        self.dumper.is_some()
    }
}
