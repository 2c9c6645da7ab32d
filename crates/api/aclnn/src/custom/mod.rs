//! Custom operators: what the two-phase functions that `npushim build-op` generates do.
//!
//! A generated function only hands its description and its arguments to `entry`.
//!
//! | Module, each above those that it uses | Holds |
//! | --- | --- |
//! | `entry` | the way in from a generated function |
//! | `plan` | the first phase, and `checks` what it looks for that a card does not |
//! | `launch` | the second phase, and `task` its work on the stream |
//! | `package` | an operator's files |
//! | `host` | running its tiling and inference |
//! | `arguments` | a call's arguments, by the operator's parameters |

pub mod abi;
mod arguments;
mod checks;
mod entry;
mod host;
mod launch;
mod package;
mod plan;
mod server;
mod task;

pub use launch::CustomPlan;
