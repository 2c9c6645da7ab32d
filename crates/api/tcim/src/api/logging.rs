//! The runtime's log.

use std::ffi::c_int;

use ffi::pointer::{In, Text};
use ffi::{Rejection, Reply, entry};

use crate::Api;
use crate::abi::tcim_log_handler;
use crate::log::{self, Handler, Level};
use crate::status::invalid;
use crate::{backend, vendor};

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
