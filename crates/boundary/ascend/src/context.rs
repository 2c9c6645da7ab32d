//! Contexts, and which one each thread is bound to.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use ffi::Key;
use parking_lot::Mutex;
use sim::stream::{FailureDomain, Mailbox};

use crate::device::Device;

pub struct Context {
    pub key: Key,
    pub device: Device,
    pub is_default: bool,
    pub group: Arc<FailureDomain>,
    /// Host functions of all its streams run on this mailbox's one thread.
    pub host_functions: Mailbox,
    pub options: Mutex<BTreeMap<i32, i64>>,
    /// Its device's tasks were aborted, and it takes no more.
    pub aborted: AtomicBool,
    pub(crate) default_stream: OnceLock<Key>,
}

/// A thread's context. It is plain data, so that it has no destructor and still works in the program's exit handlers.
#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub context: Key,
    pub device: Device,
    /// The value of `CLOSED` when the context was last seen alive.
    checked_at: u64,
}

/// Counts closed contexts, so that most calls can trust their binding without a lock.
static CLOSED: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static BINDING: Cell<Option<Binding>> = const { Cell::new(None) };
}

impl Binding {
    #[inline]
    pub fn of_this_thread() -> Option<Self> {
        BINDING.get()
    }

    /// Whether no context has closed since this binding was made, so that its own is still alive.
    #[inline]
    pub fn is_fresh(self) -> bool {
        self.checked_at == CLOSED.load(Ordering::SeqCst)
    }

    /// Makes every thread look its context up again, because one has closed.
    pub fn expire_all() {
        CLOSED.fetch_add(1, Ordering::SeqCst);
    }
}

impl Context {
    /// Makes this the thread's context. Call it with the runtime's tables locked, so that no context closes meanwhile.
    pub(crate) fn bind(&self) {
        BINDING.set(Some(Binding {
            context: self.key,
            device: self.device,
            checked_at: CLOSED.load(Ordering::SeqCst),
        }));
    }
}
