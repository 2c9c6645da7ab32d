//! What the boundary does differently on each CPU.
//!
//! Stable Rust cannot name its return address. So [`jump_with_return_address`] makes an export of two instructions,
//! which copy it to the last register for floating-point arguments, and jump to a function that declares enough of
//! those to reach that register.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod host;

pub(crate) use host::jump;
pub use host::{faulting_instruction, return_address_slot, was_asleep};
