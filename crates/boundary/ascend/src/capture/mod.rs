//! Graph capture: a capturing stream records its tasks into a [`CapturedModel`] and runs none.

mod model;
mod modes;
mod update;

pub use model::{CaptureLane, CapturedEvent, CapturedModel};
pub use modes::{CaptureMode, check_synchronous_call, exchange_thread_mode};
pub use update::TaskGroup;
