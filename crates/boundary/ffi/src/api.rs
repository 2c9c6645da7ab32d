//! What a vendor's API tells the boundary: its status codes, its libraries, and where it keeps error text.

use check::Advice;
use check::stderr::say_once;
use sim::memory::Addr;

use crate::handles::Handle;
use crate::rejection::{Code, Rejection};
use crate::vendor::Sdk;

/// What differs between the vendors' APIs.
pub trait Api {
    type Status: Status;

    /// The calls that a finding suggests as its fix.
    const ADVICE: &'static Advice;

    /// Whether programs call it through a C++ library of ours, so that a return address alone is not their line.
    const HAS_FACADE: bool = false;

    /// The libraries that calls are forwarded to.
    fn sdk() -> &'static Sdk;

    /// The API's number for `code`.
    fn number(code: Code) -> i32;

    /// Keeps the reason where the API's users look for it.
    fn remember(call: &'static str, number: i32, rejection: &Rejection);

    /// Hears that a fault refused `call` before its body ran. `subject` is its first argument, if that is a handle.
    fn injected(_call: &'static str, _subject: Option<Handle>, _rejection: &Rejection) {}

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
fails_with!(_ => Self::default(); Addr, (), bool, u8, u16, u64, usize, f32, f64);

/// A callback.
impl<T> Returned for Option<T> {
    fn failure(_: i32) -> Self {
        None
    }
}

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
