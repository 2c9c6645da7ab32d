//! What happens around every entry point: the choice of backend, the panic guard, and the answer to a rejection.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicPtr, Ordering};

use check::stderr::say_once;
use input::options::Backend;
use sim::Call;
use sim::host::sanitizer;

use crate::argument::Argument;
use crate::vendor::Sdk;
use crate::watch::{Shortcut, Watched};
use crate::{Addr, Code, Rejection, Reply, process, watch};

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

/// The static side of an entry point. All lie in one section, which is so a list of them.
pub struct Entry {
    pub(crate) name: &'static str,
    /// Their names, separated by spaces.
    pub(crate) parameters: &'static str,
    /// Whether its result can say that it failed.
    pub(crate) can_fail: bool,
    /// Filled by whoever gets there. A lock would deadlock when a vendor's constructor calls the API.
    vendor: AtomicPtr<c_void>,
}

impl Entry {
    pub const fn new(name: &'static str, parameters: &'static str, can_fail: bool) -> Self {
        Self { name, parameters, can_fail, vendor: AtomicPtr::new(std::ptr::null_mut()) }
    }

    pub(crate) fn all() -> &'static [Self] {
        /// Makes the section exist in programs without entry points.
        #[used]
        #[unsafe(link_section = "npushim_entries")]
        static ANCHOR: Entry = Entry::new("npushim_anchor", "", false);
        unsafe extern "C" {
            static __start_npushim_entries: u8;
            static __stop_npushim_entries: u8;
        }
        let (start, stop) = (&raw const __start_npushim_entries, &raw const __stop_npushim_entries);
        // SAFETY: the linker puts these symbols around the section, which holds only entries.
        unsafe { std::slice::from_raw_parts(start.cast(), (stop.addr() - start.addr()) / size_of::<Self>()) }
    }

    #[inline]
    pub fn vendor_address<A: Api>(&self) -> Reply<*mut c_void> {
        let known = self.vendor.load(Ordering::Acquire);
        if known.is_null() { self.resolve(A::sdk()) } else { Ok(known) }
    }

    /// The vendor's function, if a call may go straight there.
    #[inline(always)]
    pub fn shortcut(&self, service: Service) -> Option<*mut c_void> {
        let is_open = service != Service::Local && Shortcut::ToVendor.is_open();
        is_open.then(|| self.vendor.load(Ordering::Acquire)).filter(|address| !address.is_null())
    }

    #[cold]
    fn resolve(&self, sdk: &Sdk) -> Reply<*mut c_void> {
        let address = guarded(|| sdk.symbol(self.name))?;
        self.vendor.store(address, Ordering::Release);
        Ok(address)
    }
}

/// The entry point that this thread is in.
#[inline]
pub fn current_call() -> Call {
    Call::current()
}

/// Serves one call, which will return to `site`. Only the `entry` macro uses this.
#[inline(always)]
pub fn dispatch<A: Api, R: Returned>(
    entry: &'static Entry,
    service: Service,
    site: usize,
    show_arguments: impl Fn(&mut dyn FnMut(&[Argument])),
    show_result: impl Fn(&R, &mut dyn FnMut(Argument)),
    forward: impl Fn() -> Reply<R>,
    body: impl Fn() -> Reply<R>,
) -> R {
    serve::<A, R>(entry, service, site, &(show_arguments, show_result, forward, body))
}

/// What differs between entry points. Behind it they share one copy of [`serve`], which keeps builds quick.
trait Parts<R> {
    fn show_arguments(&self, show: &mut dyn FnMut(&[Argument]));
    fn show_result(&self, result: &R, show: &mut dyn FnMut(Argument));
    fn forward(&self) -> Reply<R>;
    fn body(&self) -> Reply<R>;
}

impl<R, Arguments, Shown, Forward, Body> Parts<R> for (Arguments, Shown, Forward, Body)
where
    Arguments: Fn(&mut dyn FnMut(&[Argument])),
    Shown: Fn(&R, &mut dyn FnMut(Argument)),
    Forward: Fn() -> Reply<R>,
    Body: Fn() -> Reply<R>,
{
    fn show_arguments(&self, show: &mut dyn FnMut(&[Argument])) {
        self.0(show);
    }

    fn show_result(&self, result: &R, show: &mut dyn FnMut(Argument)) {
        self.1(result, show);
    }

    fn forward(&self) -> Reply<R> {
        self.2()
    }

    fn body(&self) -> Reply<R> {
        self.3()
    }
}

#[inline(never)]
fn serve<A: Api, R: Returned>(entry: &'static Entry, service: Service, site: usize, parts: &dyn Parts<R>) -> R {
    let (mut is_forwarded, mut watched) = (false, None);
    if !Shortcut::ToSimulator.is_open() {
        is_forwarded = service != Service::Local && process::backend() == Some(Backend::Vendor);
        if !Shortcut::ToVendor.is_open() {
            watched = watch::begin(entry, site, is_forwarded, |show| parts.show_arguments(show));
        }
    }
    let (stack, injected) = watched.as_mut().map_or((0, None), |watched| (watched.stack, watched.injected.take()));
    // Apart from the outcome, which then passes through the guard in a register. Copying both stalls the CPU.
    let mut result = R::failure(0);
    let outcome = match injected {
        Some(rejection) => Err(rejection),
        None if is_forwarded => parts.forward().map(|value| result = value),
        None => Call::enter(entry.name, site, stack, || {
            guarded(|| {
                if service == Service::Simulated {
                    process::ready()?;
                }
                parts.body().map(|value| result = value)
            })
        }),
    };
    if let Err(rejection) = outcome {
        result = R::failure(refuse::<A>(entry.name, rejection, watched.as_deref_mut()));
    }
    match watched {
        Some(watched) => watched.end(entry, result, |result, show| parts.show_result(result, show)),
        None => result,
    }
}

#[inline(always)]
pub(crate) fn guarded<T>(body: impl FnOnce() -> Reply<T>) -> Reply<T> {
    sanitizer::hidden(|| catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(internal_error(&*panic))))
}

#[cold]
fn internal_error(panic: &(dyn Any + Send)) -> Rejection {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    Rejection::because(Code::Internal, format!("this is a bug in npushim: {}", text.unwrap_or("a panic")))
}

#[cold]
#[inline(never)]
fn refuse<A: Api>(call: &'static str, rejection: Rejection, watched: Option<&mut Watched>) -> i32 {
    let number = A::number(rejection.code());
    _ = guarded(move || {
        watched.into_iter().for_each(|watched| watched.error = Some(rejection.message().to_owned()));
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
    use std::cell::Cell;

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
        static ENTRY: Entry = Entry::new("toyCall", "", true);
        let code = dispatch::<Toy, i32>(
            &ENTRY,
            Service::Local,
            0,
            |_| {},
            |_, _| {},
            || Ok(-1),
            || panic!("in {}", current_call().name),
        );
        assert_eq!((code, REMEMBERED.take().as_str()), (500, "toyCall: this is a bug in npushim: in toyCall"));
    }
}
