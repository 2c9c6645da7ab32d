use std::ffi::{c_char, c_int, c_void};

use ffi::{In, Rejection, Reply, Text, entry};

use crate::Api;
use crate::log::{self, Handler, Level};
use crate::status::invalid;
use crate::{backend, vendor};

/// Receives the runtime's log. Several threads may call it at once.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tcim_log_handler {
    pub user: *mut c_void,
    /// Takes `length` bytes of one formatted line. Levels go from 0 (trace) to 5 (critical).
    pub on_log: Option<unsafe extern "C" fn(user: *mut c_void, line: *const c_char, length: usize, level: c_int)>,
    /// May be NULL.
    pub flush: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// The last call: when another handler takes over, or at exit. May be NULL.
    pub destroy: Option<unsafe extern "C" fn(user: *mut c_void)>,
}

/// Sends the log to a copy of `handler` from now on. On failure, none of its functions is called.
#[entry]
pub fn tcim_register_log_handler(handler: In<tcim_log_handler>) -> Reply {
    let callbacks = handler.read()?;
    callbacks.on_log.ok_or_else(|| Rejection::null("on_log"))?;
    let handler = Handler::new(callbacks);
    if backend::is_vendor()? {
        vendor::register_log_handler(&handler)?;
    }
    log::install(handler);
    Ok(())
}

/// Adds a line to the runtime's log.
#[entry]
pub fn tcim_log(level: c_int, message: Text) -> Reply {
    let known = Level::ALL.into_iter().find(|&known| known as c_int == level);
    log::write(known.ok_or_else(|| invalid(format!("level is {level}, not 0 to 5")))?, &message.lossy()?);
    Ok(())
}
