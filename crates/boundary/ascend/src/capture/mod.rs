//! Graph capture: a capturing stream records its tasks into a [`CapturedModel`] and runs none. A persistent stream
//! keeps its tasks likewise, and `program` makes a model of such streams.

mod built;
mod model;
mod modes;
mod program;
mod replays;
mod update;

pub use built::{Binding, Comparison, Control, KeptTasks};
pub use model::{CaptureLane, CapturedEvent, CapturedModel};
pub use modes::{CaptureMode, check_synchronous_call, exchange_thread_mode, is_any_open};
pub use program::{build, read_number};
pub use update::TaskGroup;
