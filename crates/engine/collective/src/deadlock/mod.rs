//! Finds ranks that wait for each other, across groups and processes.
//!
//! A wait needs calls from some ranks. Each such rank's process says whether the rank could still make the call,
//! or which of its own waits must end first. Waits that lead only to each other, and are seen so twice with every
//! waiter awake in between, are a deadlock. Time plays no part: a thread that could act, however late, rules one out.

mod detector;
mod graph;

pub use detector::DeadlockDetector;
