//! Which of the program's calls each thread is in. It keeps one thread-local value, and takes no lock.

use std::cell::Cell;

use crate::host::threads;

/// The program's call that something came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub name: &'static str,
    /// The system's id of the calling thread.
    pub thread: u32,
    /// The return address, or 0.
    pub site: usize,
    /// The number under which the whole stack was kept, or 0.
    pub stack: u32,
}

/// The name of what a thread does outside the program's calls.
const NO_CALL: &str = "npushim";

thread_local! {
    static CURRENT: Cell<Call> = const { Cell::new(Call::named(NO_CALL)) };
}

impl Call {
    /// A call of which only the name is known.
    pub const fn named(name: &'static str) -> Self {
        Self { name, thread: 0, site: 0, stack: 0 }
    }

    /// The call that this thread is in.
    #[inline(always)]
    pub fn current() -> Self {
        let current = current_cell();
        if current.get().thread == 0 {
            note_thread(current);
        }
        current.get()
    }

    /// Whether this thread is inside a call of the program.
    pub fn is_in_progress() -> bool {
        current_cell().get().name != NO_CALL
    }

    /// Runs `body` as the call `name`.
    #[inline(always)]
    pub fn enter<T>(name: &'static str, site: usize, stack: u32, body: impl FnOnce() -> T) -> T {
        let current = current_cell();
        let outer = current.replace(Self { name, site, stack, thread: current.get().thread });
        let result = body();
        current.set(Self { thread: current.get().thread, ..outer });
        result
    }
}

/// A plain reference spares further look-ups of the thread's storage, each of which is a call in a shared library.
#[inline(always)]
fn current_cell() -> &'static Cell<Call> {
    // SAFETY: the value has no destructor, so it lasts as long as this thread, which a `Cell` cannot leave.
    unsafe { &*CURRENT.with(std::ptr::from_ref) }
}

#[cold]
fn note_thread(current: &Cell<Call>) {
    current.set(Call { thread: threads::current_id(), ..current.get() });
}
