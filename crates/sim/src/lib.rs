//! Simulated devices. This crate knows no vendor's names or codes.

pub mod host;
