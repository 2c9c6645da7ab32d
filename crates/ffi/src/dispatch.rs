//! What happens around every entry point: the choice of backend, the panic guard, and the answer to a rejection.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicPtr, Ordering};

use check::stderr::say_once;
use options::Backend;
use sim::Call;
use sim::host::{sanitizer, threads};

use crate::vendor::Sdk;
use crate::{Addr, Code, Rejection, Reply, process};

/// What differs between the vendors' APIs.
pub trait Api {
    type Status: Status;

    /// The libraries that calls are forwarded to.
    fn sdk() -> &'static Sdk;

    /// The API's number for `code`.
    fn number(code: Code) -> i32;

    /// Keeps the reason where the API's users look for it.
    fn remember(call: &'static str, number: i32, rejection: &Rejection);

    /// Tells the user, once for each kind of mistake.
    fn announce(call: &'static str, number: i32, rejection: &Rejection) {
        say_once((call, number), &format!("{call} returned {number}: {}", rejection.message()));
    }
}

/// A C return type, and the value that stands for a failure in it.
pub trait Returned {
    fn failure(number: i32) -> Self;
}

/// An API's status code.
pub trait Status: Returned {
    const SUCCESS: Self;
}

impl Status for i32 {
    const SUCCESS: Self = 0;
}

impl Status for u32 {
    const SUCCESS: Self = 0;
}

macro_rules! fails_with {
    ($number:pat => $value:expr; $($type:ty),*) => {$(
        impl Returned for $type {
            fn failure($number: i32) -> Self {
                $value
            }
        }
    )*};
}
fails_with!(number => number as Self; i32, i64, u32);
fails_with!(_ => Self::default(); Addr, (), bool, u16, u64, usize, f32);

impl<T> Returned for *const T {
    fn failure(_: i32) -> Self {
        std::ptr::null()
    }
}

impl<T> Returned for *mut T {
    fn failure(_: i32) -> Self {
        std::ptr::null_mut()
    }
}

/// How an entry point is served. The crate's documentation has the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Service {
    Simulated,
    Pure,
    Local,
    Unsupported,
}

/// The static side of an entry point.
pub struct Entry {
    name: &'static str,
    /// Filled by whoever gets there. A lock would deadlock when a vendor's constructor calls the API.
    vendor: AtomicPtr<c_void>,
}

impl Entry {
    pub const fn new(name: &'static str) -> Self {
        Self { name, vendor: AtomicPtr::new(std::ptr::null_mut()) }
    }

    #[inline]
    pub fn vendor_address<A: Api>(&self) -> Reply<*mut c_void> {
        let known = self.vendor.load(Ordering::Acquire);
        if known.is_null() { self.resolve(A::sdk()) } else { Ok(known) }
    }

    #[cold]
    fn resolve(&self, sdk: &Sdk) -> Reply<*mut c_void> {
        let address = guarded(|| sdk.symbol(self.name))?;
        self.vendor.store(address, Ordering::Release);
        Ok(address)
    }
}

thread_local! {
    static CURRENT: Cell<Option<&'static Entry>> = const { Cell::new(None) };
}

/// The entry point that this thread is in.
#[inline]
pub fn current_call() -> Call {
    Call { name: CURRENT.get().map_or("npushim", |entry| entry.name), thread: threads::current_id() }
}

/// Serves one call. Only the `entry` macro uses this.
#[inline(always)]
pub fn dispatch<A: Api, R: Returned>(
    entry: &'static Entry,
    service: Service,
    forward: impl FnOnce() -> Reply<R>,
    body: impl FnOnce() -> Reply<R>,
) -> R {
    let reply = if service != Service::Local && process::backend() == Some(Backend::Vendor) {
        forward()
    } else {
        guarded(|| {
            CURRENT.with(|current| {
                let outer = current.replace(Some(entry));
                let reply = if service == Service::Simulated { process::ready().and_then(|()| body()) } else { body() };
                current.set(outer);
                reply
            })
        })
    };
    reply.unwrap_or_else(|rejection| R::failure(refuse::<A>(entry.name, rejection)))
}

#[inline(always)]
fn guarded<T>(body: impl FnOnce() -> Reply<T>) -> Reply<T> {
    sanitizer::hidden(|| catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(internal_error(&*panic))))
}

#[cold]
fn internal_error(panic: &(dyn Any + Send)) -> Rejection {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    Rejection::because(Code::Internal, format!("this is a bug in npushim: {}", text.unwrap_or("a panic")))
}

#[cold]
#[inline(never)]
fn refuse<A: Api>(call: &'static str, rejection: Rejection) -> i32 {
    let number = A::number(rejection.code());
    _ = guarded(move || {
        A::remember(call, number, &rejection);
        if !rejection.is_quiet() {
            A::announce(call, number, &rejection);
        }
        Ok(())
    });
    number
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Toy;

    thread_local!(static REMEMBERED: Cell<String> = Cell::default());

    impl Api for Toy {
        type Status = i32;

        fn sdk() -> &'static Sdk {
            unreachable!("a local entry point is never forwarded")
        }

        fn number(code: Code) -> i32 {
            if code == Code::Internal { 500 } else { 1 }
        }

        fn remember(call: &'static str, _: i32, rejection: &Rejection) {
            REMEMBERED.set(format!("{call}: {}", rejection.message()));
        }
    }

    #[test]
    fn a_panic_becomes_a_code_and_a_message() {
        static ENTRY: Entry = Entry::new("toyCall");
        let code = dispatch::<Toy, i32>(&ENTRY, Service::Local, || Ok(-1), || panic!("in {}", current_call().name));
        assert_eq!((code, REMEMBERED.take().as_str()), (500, "toyCall: this is a bug in npushim: in toyCall"));
    }
}
