//! How devices, streams and positions in streams are named. Plain values, which every other module may use.

/// A device's position in the list of capacities that the simulator started with.
pub type DeviceId = u32;

slotmap::new_key_type! {
    pub struct StreamId;
}

/// The moment at which a stream has finished its first `task` tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub stream: StreamId,
    pub task: u64,
}
