//! The way of a call from an export to its body, or to the vendor. Only the `entry` macro uses this.

pub mod argument;
mod dispatch;
mod stack_cache;
mod watch;

pub use dispatch::{Parts, Service, direct_address, serve, vendor_address};

pub use crate::entries::Entry;
