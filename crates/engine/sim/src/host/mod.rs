//! Living in someone else's process: forks, sanitizers, threads and exit.

pub mod fork;
pub mod module;
pub mod sanitizer;
pub mod sleepers;
pub mod socket;
pub mod threads;

/// Valgrind always preloads a library of its own.
pub fn under_valgrind() -> bool {
    std::env::var("LD_PRELOAD").is_ok_and(|libraries| libraries.contains("vgpreload"))
}
