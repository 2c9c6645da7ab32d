//! What happens around every entry point: the choice of backend, the panic guard, and the answer to a rejection.

use std::ffi::c_void;
use std::sync::atomic::Ordering;

use input::options::{Backend, CheckLevel};
use sim::Call;
use sim::host::fork;

use super::argument::Argument;
use super::stack_cache;
use super::watch::{self, Watched};
use crate::api::{Api, Returned};
use crate::entries::{Entry, Shortcut};
use crate::guard::guarded;
use crate::rejection::{Rejection, Reply};
use crate::vendor::Sdk;
use crate::{process, torch};

/// How an entry point is served. The crate's documentation has the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Service {
    Simulated,
    Pure,
    Local,
    Unsupported,
}

/// The vendor's function behind `entry`.
#[inline]
pub fn vendor_address<A: Api>(entry: &Entry) -> Reply<*mut c_void> {
    let known = entry.vendor.load(Ordering::Acquire);
    if known.is_null() { resolve(entry, A::sdk()) } else { Ok(known) }
}

#[cold]
fn resolve(entry: &Entry, sdk: &Sdk) -> Reply<*mut c_void> {
    let address = guarded(|| sdk.symbol(entry.name))?;
    entry.vendor.store(address, Ordering::Release);
    Ok(address)
}

/// The vendor's function if a call may go straight there, or else null.
#[inline]
pub fn direct_address(entry: &Entry) -> *mut c_void {
    if Shortcut::ToVendor.is_open() { entry.vendor.load(Ordering::Acquire) } else { std::ptr::null_mut() }
}

/// What differs between entry points. Behind it they share one copy of [`serve`], which keeps builds quick.
pub trait Parts<R> {
    fn show_arguments(&self, show: &mut dyn FnMut(&[Argument]));
    fn show_result<'a>(&self, result: &'a R) -> Argument<'a>;
    fn forward(&self) -> Reply<R>;
    fn body(&self) -> Reply<R>;
}

/// Serves one call, which will return to `site`.
#[inline(never)]
pub fn serve<A: Api, R: Returned>(entry: &'static Entry, service: Service, site: usize, parts: &dyn Parts<R>) -> R {
    let mut is_forwarded = false;
    let mut watched = None;
    if !Shortcut::ToSimulator.is_open() && !Shortcut::ToChecker.is_open() {
        is_forwarded = service != Service::Local && process::backend() == Some(Backend::Vendor);
        if !Shortcut::ToVendor.is_open() {
            parts.show_arguments(&mut |arguments| {
                watched = watch::begin(entry, site, is_forwarded, A::HAS_FACADE, arguments)
            });
        }
    }
    let mut stack = watched.as_ref().map_or(0, |watched| watched.stack);
    // Apart from the outcome, which then passes through the guard in a register. Copying both stalls the CPU.
    let mut result = R::failure(0);
    let outcome = match watched.as_mut().and_then(|watched| watched.injected.take()) {
        Some(rejection) => Err(injected::<A, R>(entry, parts, rejection)),
        None if is_forwarded => parts.forward().map(|value| result = value),
        None if watched.is_none() && keeps_stack::<A>() => {
            with_stack(entry, service, site, &mut stack, &mut || parts.body().map(|value| result = value))
        }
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
        result = R::failure(refuse::<A>(entry.name, site, stack, rejection, watched.as_deref_mut()));
    }
    match watched {
        Some(watched) => end(watched, entry, result, parts),
        None => result,
    }
}

#[inline(always)]
fn keeps_stack<A: Api>() -> bool {
    // The first call must not settle the options just for this.
    let is_checked = || !process::has_settings() || process::options().is_ok_and(|it| it.check != CheckLevel::Off);
    Shortcut::ToChecker.is_open() || (A::HAS_FACADE && !Shortcut::ToVendor.is_open() && is_checked())
}

/// Keeps the whole stack, runs the body and lets the checker catch up, all under one guard.
#[inline(never)]
fn with_stack(entry: &Entry, service: Service, site: usize, stack: &mut u32, body: &mut dyn FnMut() -> Reply) -> Reply {
    let serve = || {
        // In a forked child the holder of the stacks' lock may no longer exist.
        if !fork::in_child() {
            *stack = stack_cache::current(std::ptr::from_ref(entry).addr(), site);
        }
        Call::enter(entry.name, site, *stack, || {
            if service == Service::Simulated {
                process::ready()?;
            }
            let outcome = body();
            process::catch_up();
            torch::after_call(entry.name);
            outcome
        })
    };
    Call::enter(entry.name, site, 0, || guarded(serve))
}

#[cold]
#[inline(never)]
fn injected<A: Api, R>(entry: &'static Entry, parts: &dyn Parts<R>, rejection: Rejection) -> Rejection {
    parts.show_arguments(&mut |arguments| {
        _ = guarded(|| {
            A::injected(entry.name, arguments.first().and_then(|first| first.handle()), &rejection);
            Ok(())
        });
    });
    rejection
}

/// Takes the result by value, so that an unwatched call keeps it in a register.
#[cold]
#[inline(never)]
fn end<R>(watched: Box<Watched>, entry: &Entry, result: R, parts: &dyn Parts<R>) -> R {
    watched.end(entry, parts.show_result(&result));
    result
}

#[cold]
#[inline(never)]
fn refuse<A: Api>(
    call: &'static str,
    site: usize,
    stack: u32,
    rejection: Rejection,
    watched: Option<&mut Watched>,
) -> i32 {
    let number = A::number(rejection.code());
    let answer = move || {
        process::report_rejected(&rejection);
        torch::note_refusal(call, &rejection);
        if let Some(watched) = watched {
            watched.error = Some(rejection.message().to_owned());
        }
        A::remember(call, number, &rejection);
        if !rejection.is_quiet() {
            A::announce(call, number, &rejection);
        }
        Ok(())
    };
    _ = Call::enter(call, site, stack, || guarded(answer));
    number
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::rejection::Code;

    struct Toy;

    thread_local!(static REMEMBERED: Cell<String> = Cell::default());

    impl Api for Toy {
        type Status = i32;

        const ADVICE: &'static check::Advice =
            &check::Advice { synchronize: "", order: "", write: "", copy: "", free: "" };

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

    impl Parts<i32> for Toy {
        fn show_arguments(&self, show: &mut dyn FnMut(&[Argument])) {
            show(&[]);
        }

        fn show_result<'a>(&self, result: &'a i32) -> Argument<'a> {
            Argument::Shown(result)
        }

        fn forward(&self) -> Reply<i32> {
            Ok(-1)
        }

        fn body(&self) -> Reply<i32> {
            panic!("in {}", Call::current().name)
        }
    }

    #[test]
    fn a_panic_becomes_a_code_and_a_message() {
        static ENTRY: Entry = Entry::new("toyCall", "", true, Toy::ADVICE);
        assert_eq!(serve::<Toy, i32>(&ENTRY, Service::Local, 0, &Toy), 500);
        assert_eq!(REMEMBERED.take(), "toyCall: this is a bug in npushim: in toyCall");
    }
}
