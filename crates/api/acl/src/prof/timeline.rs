//! Where marks and ranges go: into the trace of `--trace`, and into the profile that is running.

use std::collections::BTreeMap;

use check::trace::Tracer;
use serde_json::Value;
use sim::host::fork;

use crate::prelude::*;

struct State {
    profile: Option<Arc<Tracer>>,
    /// The names of the ranges that have not ended.
    open: BTreeMap<u64, String>,
    last_id: u64,
}

static STATE: Mutex<State> = Mutex::new(State { profile: None, open: BTreeMap::new(), last_id: 0 });

fn trace() -> Option<&'static Tracer> {
    ffi::process::settings().ok()?.tracer
}

/// `None` in a forked child, where the lock's holder may no longer exist.
fn with_state<T>(access: impl FnOnce(&mut State) -> T) -> Option<T> {
    (!fork::in_child()).then(|| access(&mut STATE.lock()))
}

impl State {
    fn tracers(&self) -> impl Iterator<Item = &Tracer> {
        self.profile.as_deref().into_iter().chain(trace())
    }
}

pub fn set_profile(profile: Option<Arc<Tracer>>) {
    with_state(|state| state.profile = profile);
}

/// A trace stands for the vendor's `msprof`, under which a program need not start the profiler.
pub fn is_recording() -> bool {
    with_state(|state| state.tracers().next().is_some()).unwrap_or(false)
}

pub fn mark(name: &str, arguments: &Value) {
    with_state(|state| state.tracers().for_each(|tracer| tracer.annotate(name, arguments)));
}

/// Returns the range's id, which is above 0.
pub fn begin(name: String, arguments: &Value) -> u64 {
    let begin = |state: &mut State| {
        state.last_id += 1;
        state.tracers().for_each(|tracer| tracer.begin_annotation(state.last_id, &name, arguments));
        state.open.insert(state.last_id, name);
        state.last_id
    };
    with_state(begin).unwrap_or(u64::MAX)
}

/// Whether the range was open.
pub fn end(id: u64) -> bool {
    let end = |state: &mut State| {
        let name = state.open.remove(&id)?;
        state.tracers().for_each(|tracer| tracer.end_annotation(id, &name));
        Some(())
    };
    with_state(end).flatten().is_some()
}

/// The `length` bytes of a message, as far as its terminator if it has one.
pub fn text_of(message: InArray<c_char>) -> Reply<Vec<u8>> {
    non_null(message.is_null(), "the text")?;
    Ok(message.to_vec()?.into_iter().map(|byte| byte.to_ne_bytes()[0]).take_while(|&byte| byte != 0).collect())
}
