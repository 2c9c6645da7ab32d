//! Injected faults: the rules that users write, and the injector that decides when each fires.
//!
//! The [`journal`] tells the `npushim` command what happened. `site` and [`hang`] serve its sweeps.

pub mod hang;
mod injector;
pub mod journal;
mod rule;
mod site;
mod spec;

pub use injector::{Effect, Injector};
pub use rule::{Action, FaultRule, When};
pub use site::SiteId;
pub use spec::{can_target, check, check_devices, load, parse};
