//! Living in someone else's process: forks, sanitizers, threads and exit.

pub mod fork;
pub mod sanitizer;
