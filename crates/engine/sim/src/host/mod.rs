//! Living in someone else's process: forks, sanitizers, limits, threads and exit. It uses nothing else of this crate.

pub mod descriptor;
mod destructors;
pub mod fork;
pub mod heap_checker;
mod last_thread;
pub mod limits;
pub mod module;
pub(crate) mod page_use;
pub mod python;
pub mod read_traps;
pub mod sanitizer;
pub mod signals;
pub mod sleepers;
pub mod socket;
pub mod threads;
