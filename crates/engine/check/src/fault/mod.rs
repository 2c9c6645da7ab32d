//! Injected faults: the rules that users write, and the injector that decides when each fires.

mod injector;
pub mod journal;
mod rule;
mod spec;

pub use injector::{Effect, Injector};
pub use rule::{Action, FaultRule, When};
pub use spec::{can_target, check, load, parse};
