//! Calling the program back.

use std::ffi::c_void;

use sim::host::sanitizer;

/// A function of the program, and the pointer that it wants back.
#[derive(Clone, Copy)]
pub struct UserCallback<F> {
    function: F,
    user_data: usize,
}

/// A callback whose only argument is its pointer.
pub type SimpleCallback = UserCallback<unsafe extern "C" fn(*mut c_void)>;

impl<F: Copy> UserCallback<F> {
    /// `None` for a null function.
    ///
    /// # Safety
    /// Any thread may call `function` with `user_data`, for as long as this value or a copy of it is in use.
    pub unsafe fn new(function: Option<F>, user_data: *mut c_void) -> Option<Self> {
        Some(Self { function: function?, user_data: user_data.expose_provenance() })
    }

    pub fn function(&self) -> F {
        self.function
    }

    /// `invoke` makes the call. Hold no lock meanwhile: the function may call the API.
    pub fn call<R>(&self, invoke: impl FnOnce(F, *mut c_void) -> R) -> R {
        sanitizer::visible(|| invoke(self.function, std::ptr::with_exposed_provenance_mut(self.user_data)))
    }
}

impl SimpleCallback {
    pub fn run(&self) {
        // SAFETY: `new`'s caller vouched for this call.
        self.call(|function, user_data| unsafe { function(user_data) });
    }
}
