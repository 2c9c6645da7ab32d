//! Living in someone else's process: forks, sanitizers, limits, threads and exit. It uses nothing else of this crate.

pub mod descriptor;
pub mod fork;
pub mod limits;
pub mod module;
pub mod sanitizer;
pub mod sleepers;
pub mod socket;
pub mod threads;
