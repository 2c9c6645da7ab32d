//! Lets a call that a stand-in makes fail its launch, since a kernel has no way to act on an error.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use sim::host::{fork, threads};

use crate::context::Binding;

/// For each thread that is inside a stand-in, the first reason to fail it.
static RUNNING: Mutex<BTreeMap<u32, Option<String>>> = Mutex::new(BTreeMap::new());

/// Calls a stand-in, and also returns what [`fail_kernel`] was told meanwhile.
pub fn run_kernel<T>(stand_in: impl FnOnce() -> T) -> (T, Option<String>) {
    let thread = threads::current_id();
    let outer = RUNNING.lock().insert(thread, None);
    let result = stand_in();
    let mut running = RUNNING.lock();
    let fault = match outer {
        Some(outer) => running.insert(thread, outer),
        None => running.remove(&thread),
    };
    (result, fault.flatten())
}

/// Fails the launch whose stand-in this thread is running. A thread with no context may be one that a stand-in has
/// started. Nothing tells which, so it fails all that are running.
pub fn fail_kernel(reason: &str) {
    if fork::in_child() {
        return;
    }
    let fail = |fault: &mut Option<String>| _ = fault.get_or_insert_with(|| reason.to_owned());
    let mut running = RUNNING.lock();
    match running.get_mut(&threads::current_id()) {
        Some(fault) => fail(fault),
        None if Binding::of_this_thread().is_none() => running.values_mut().for_each(fail),
        None => {}
    }
}

/// Why the launch whose stand-in this thread is running will fail, if it will.
pub fn own_fault() -> Option<String> {
    RUNNING.lock().get(&threads::current_id())?.clone()
}
