//! Calling the program back.

use std::ffi::c_void;

use sim::host::sanitizer;

/// A function of the program, and the pointer that it wants back.
#[derive(Clone, Copy)]
pub struct Callback<F> {
    function: F,
    user_data: usize,
}

impl<F: Copy> Callback<F> {
    pub fn new(function: F, user_data: *mut c_void) -> Self {
        Self { function, user_data: user_data.expose_provenance() }
    }

    pub fn function(&self) -> F {
        self.function
    }

    /// `invoke` makes the call. Hold no lock meanwhile: the function may call the API.
    pub fn call<R>(&self, invoke: impl FnOnce(F, *mut c_void) -> R) -> R {
        sanitizer::visible(|| invoke(self.function, std::ptr::with_exposed_provenance_mut(self.user_data)))
    }
}

impl Callback<unsafe extern "C" fn(*mut c_void)> {
    pub fn run(&self) {
        // SAFETY: the program gave us this function for this pointer.
        self.call(|function, user_data| unsafe { function(user_data) });
    }
}
