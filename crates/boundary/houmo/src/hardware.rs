//! The machine's Houmo devices.

use ffi::{Reply, process};
use machine::{Chip, Houmo, MIB};
use sim::DeviceId;
use sim::memory::Usage;

/// The simulated devices, if the machine has any.
pub fn hardware() -> Reply<Option<&'static Houmo>> {
    process::ready()?;
    Ok(process::machine()?.houmo.as_ref())
}

/// Why there is no such device.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum NoSuchDevice {
    #[error("the machine has no Houmo device; choose a preset such as m50, or add a [houmo] table")]
    All,
    #[error("there is no device {id}; the ids are 0 to {last}")]
    Id { id: i32, last: usize },
}

/// A device that exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HoumoDevice {
    pub hardware: &'static Houmo,
    pub id: u32,
}

impl HoumoDevice {
    pub fn find(hardware: &'static Houmo, id: i32) -> Result<Self, NoSuchDevice> {
        let exists = usize::try_from(id).is_ok_and(|index| index < hardware.chips.len());
        if exists {
            Ok(Self { hardware, id: id as u32 })
        } else {
            Err(NoSuchDevice::Id { id, last: hardware.chips.len() - 1 })
        }
    }

    pub fn chip(self) -> Chip {
        self.hardware.chips[self.id as usize]
    }

    /// The simulator's number for it.
    pub fn sim_id(self) -> Reply<DeviceId> {
        Ok(process::machine()?.first_houmo_device() + self.id)
    }

    /// Counts every process of the run.
    pub fn memory(self) -> Reply<Megabytes> {
        Ok(process::sim()?.memory.ledger.usage(self.sim_id()?).into())
    }
}

/// A device's memory, in MiB. `used` is rounded up.
#[derive(Clone, Copy, Debug)]
pub struct Megabytes {
    pub total: u32,
    pub used: u32,
    pub free: u32,
}

impl From<Usage> for Megabytes {
    fn from(usage: Usage) -> Self {
        let total = (usage.total / MIB) as u32;
        let used = total.min((usage.total - usage.free()).div_ceil(MIB) as u32);
        Self { total, used, free: total - used }
    }
}
