//! How devices, streams and positions in streams are named. Plain values, which every other module may use.

/// A device's position in the list of capacities that the simulator started with.
pub type DeviceId = u32;

slotmap::new_key_type! {
    pub struct StreamId;
}

impl StreamId {
    /// Sorts before every other, for ranges of ordered keys.
    pub(crate) fn lowest() -> Self {
        slotmap::KeyData::from_ffi(0).into()
    }
}

/// The moment at which a stream has finished its first `task` tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub stream: StreamId,
    pub task: u64,
}
