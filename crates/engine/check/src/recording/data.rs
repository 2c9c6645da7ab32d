//! What a process has recorded, as the launcher gets it. Times are nanoseconds of the machine's monotonic clock.

use serde::{Deserialize, Serialize};

use crate::Origin;
use crate::stack::Frame;

#[derive(Clone, Serialize, Deserialize)]
pub struct Recording {
    pub origin: Origin,
    /// Which simulated server it ran on.
    pub server: u32,
    /// When this was taken.
    pub time: u64,
    /// Whether the process ended then.
    pub is_final: bool,
    pub devices: Vec<DeviceRecording>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct DeviceRecording {
    pub position: u32,
    pub name: String,
    pub capacity: u64,
    pub memory: MemoryRecording,
    pub streams: Vec<StreamRecording>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct MemoryRecording {
    pub allocations: u64,
    /// The sites that ever held much. What a total has beyond their parts is the other sites'.
    pub sites: Vec<MemorySite>,
    /// Each holds until the next. Where one stands for many changes, it is the highest or the last of them.
    pub samples: Vec<Sample>,
    pub peak_time: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MemorySite {
    pub call: String,
    pub stack: Vec<Frame>,
    pub allocations: u64,
    pub at_peak: Amount,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Amount {
    pub bytes: u64,
    pub blocks: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sample {
    pub time: u64,
    pub total: u64,
    /// The bytes of the largest sites, each after its position in the list of sites.
    pub parts: Vec<(usize, u64)>,
}

/// The kinds of task, in the order in which they are counted.
pub const ACTIVITIES: [&str; 4] =
    ["copies and fills", "kernels and operators", "collectives", "events, waits and callbacks"];

pub type Counts = [u64; ACTIVITIES.len()];

#[derive(Clone, Serialize, Deserialize)]
pub struct StreamRecording {
    /// `None` stands for all the streams that came too late to be kept apart.
    pub number: Option<u32>,
    /// The sites that queued the most tasks.
    pub sites: Vec<TaskSite>,
    /// When the first and the last task of each interval were queued, and how many of each kind.
    pub intervals: Vec<(u64, u64, Counts)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TaskSite {
    pub call: String,
    pub stack: Vec<Frame>,
    pub activity: usize,
    pub tasks: u64,
    pub bytes_written: u64,
}
