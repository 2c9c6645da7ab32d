//! What management calls and `hm_smi` read from a chip. Time and heat are not modelled.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use machine::{GIB, Houmo, HoumoProduct};

use crate::HoumoDevice;

const DEVICES: usize = Houmo::MAX_DEVICES as usize;

static ON_DEMAND: [AtomicBool; DEVICES] = [const { AtomicBool::new(false) }; DEVICES];
static RUNS: [AtomicUsize; DEVICES] = [const { AtomicUsize::new(0) }; DEVICES];

/// A product's fixed figures, and its sensors' readings at rest.
pub struct BoardSpec {
    model: &'static str,
    /// The real number is not public.
    pub vendor_id: i32,
    pub tops: i32,
    pub top_megahertz: u32,
    pub idle_megahertz: u32,
    pub millivolts: f32,
    pub celsius: f32,
    pub watts: f32,
    pub link_speed: &'static str,
    pub lanes: u32,
}

const BOARDS: [(&HoumoProduct, BoardSpec); 1] = [(
    &HoumoProduct::M50,
    BoardSpec {
        model: "LQ50",
        vendor_id: 0x484d,
        tops: 160,
        top_megahertz: 1400,
        idle_megahertz: 200,
        millivolts: 750.0,
        celsius: 35.0,
        watts: 6.5,
        link_speed: "5.0 GT/s",
        lanes: 4,
    },
)];

impl BoardSpec {
    /// `None` if the product's driver has no management interface that we know.
    pub fn of(product: &HoumoProduct) -> Option<&'static Self> {
        BOARDS.iter().find(|(known, _)| *known == product).map(|(_, board)| board)
    }

    pub fn model_name(&self, device: HoumoDevice) -> String {
        format!("{}-{}GB", self.model, device.hardware.memory.div_ceil(GIB))
    }

    pub fn hertz(&self, device: HoumoDevice) -> u64 {
        let is_slowed = device.dvfs() == Dvfs::OnDemand && !device.is_busy();
        u64::from(if is_slowed { self.idle_megahertz } else { self.top_megahertz }) * 1_000_000
    }
}

/// How a chip's clock is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dvfs {
    Performance = 0,
    OnDemand = 1,
}

impl Dvfs {
    pub fn from_number(number: i32) -> Result<Self, String> {
        let known = [Self::Performance, Self::OnDemand].into_iter().find(|&mode| mode as i32 == number);
        known.ok_or_else(|| format!("{number} is not a DVFS mode; 0 is performance, and 1 is on demand"))
    }
}

/// Marks a device as busy while it lives.
pub struct Busy(HoumoDevice);

impl Busy {
    pub fn new(device: HoumoDevice) -> Self {
        RUNS[device.id as usize].fetch_add(1, Relaxed);
        Self(device)
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        RUNS[self.0.id as usize].fetch_sub(1, Relaxed);
    }
}

impl HoumoDevice {
    /// Whether this process has an unfinished run on it.
    pub fn is_busy(self) -> bool {
        RUNS[self.id as usize].load(Relaxed) > 0
    }

    pub fn dvfs(self) -> Dvfs {
        if ON_DEMAND[self.id as usize].load(Relaxed) { Dvfs::OnDemand } else { Dvfs::Performance }
    }

    pub fn set_dvfs(self, mode: Dvfs) {
        ON_DEMAND[self.id as usize].store(mode == Dvfs::OnDemand, Relaxed);
    }

    pub fn serial_number(self) -> String {
        format!("{:028}", self.id + 1)
    }

    pub fn pci_address(self) -> String {
        format!("0001:{:02x}:00.0", self.id + 1)
    }
}
