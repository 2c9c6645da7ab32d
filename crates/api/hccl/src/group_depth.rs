//! How many `HcclGroupStart` calls of this thread have had no `HcclGroupEnd` yet. One thread-local counter.

use std::cell::Cell;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

#[inline]
pub fn is_open() -> bool {
    DEPTH.get() > 0
}

pub fn enter() {
    DEPTH.set(DEPTH.get() + 1);
}

/// A group must be open.
pub fn leave() {
    DEPTH.set(DEPTH.get() - 1);
}
