//! What the program has set for the process and for each device.
//!
//! These live beside the runtime and not in it, because setting one must not start the simulator: a program may do
//! so and then fork. They outlast a device's reset.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32};

use dtype::Overflow;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use sim::DeviceId;

use crate::device::Device;

/// How many cube cores and vector cores kernels may use. `None` sets no limit.
pub type CoreLimits = [Option<u32>; 2];

#[derive(Default)]
pub struct DeviceSettings {
    pub core_limits: CoreLimits,
    /// The devices whose memory this one was given access to.
    pub peers: BTreeSet<DeviceId>,
    /// An operator has overflowed since the program cleared this.
    pub overflowed: Arc<AtomicBool>,
    /// `None` for the product's usual mode.
    pub(crate) overflow: Option<Overflow>,
}

pub struct RuntimeSettings {
    /// The device that a thread with no context sets by itself.
    pub implicit_device: Mutex<Option<Device>>,
    /// By `aclSysParamOpt`.
    pub options: Mutex<BTreeMap<i32, i64>>,
    /// `None` for the product's usual timeout.
    pub kernel_timeout_us: Mutex<Option<u64>>,
    /// How long a stream waits for an event when the call gives no timeout. 0 is for ever.
    pub event_timeout_seconds: AtomicU32,
    devices: Mutex<BTreeMap<DeviceId, DeviceSettings>>,
}

#[inline]
pub fn runtime_settings() -> &'static RuntimeSettings {
    static SETTINGS: RuntimeSettings = RuntimeSettings {
        implicit_device: Mutex::new(None),
        options: Mutex::new(BTreeMap::new()),
        kernel_timeout_us: Mutex::new(None),
        event_timeout_seconds: AtomicU32::new(0),
        devices: Mutex::new(BTreeMap::new()),
    };
    &SETTINGS
}

impl RuntimeSettings {
    /// All devices share the lock, so hold one of these at a time.
    pub fn device(&self, id: DeviceId) -> MappedMutexGuard<'_, DeviceSettings> {
        MutexGuard::map(self.devices.lock(), |devices| devices.entry(id).or_default())
    }
}
