//! The libraries that lie below ACL on a card, as far as programs call them. Here they lie on top of it.

mod dcmi;
mod hal;
mod log;
mod log_line;
mod runtime;
