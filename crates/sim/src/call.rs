//! Which of the program's calls each thread is in.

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

thread_local! {
    static CURRENT: Cell<Call> = const { Cell::new(Call::named("npushim")) };
}

impl Call {
    /// A call of which only the name is known.
    pub const fn named(name: &'static str) -> Self {
        Self { name, thread: 0, site: 0, stack: 0 }
    }

    /// The call that this thread is in.
    #[inline]
    pub fn current() -> Self {
        CURRENT.with(|current| {
            if current.get().thread == 0 {
                current.set(Self { thread: threads::current_id(), ..current.get() });
            }
            current.get()
        })
    }

    /// Runs `body` as the call `name`.
    #[inline(always)]
    pub fn enter<T>(name: &'static str, site: usize, stack: u32, body: impl FnOnce() -> T) -> T {
        // A plain pointer spares the second look-up of the thread's storage, which is a call in a shared library.
        let current = CURRENT.with(std::ptr::from_ref);
        // SAFETY: the value has no destructor, so it lasts as long as this thread.
        let current = unsafe { &*current };
        let outer = current.replace(Self { name, site, stack, thread: current.get().thread });
        let result = body();
        current.set(Self { thread: current.get().thread, ..outer });
        result
    }
}
