//! An entry point's arguments, as the trace shows them. Only the `entry` macro uses this.

use std::fmt::Debug;
use std::io::IoSliceMut;

use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::unistd::Pid;
use serde_json::Value;
use sim::memory::Addr;

use crate::handles::Handle;

const LONGEST_TEXT: usize = 256;

pub(crate) type Read = fn(usize) -> Option<Value>;

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Shown(&'a dyn Debug),
    /// The address of a string.
    Text(usize),
    /// The address of a result, and how to read it.
    Output(usize, Read),
    Opaque,
}

/// `(&Given(&value)).argument()` finds [`Preferred`] if the type allows, and [`Fallback`] if not.
pub struct Given<'a, T>(pub &'a T);

/// As [`Given`], for an `Out` parameter.
pub struct Target<'a, T>(pub &'a *mut T);

pub trait Preferred<'a> {
    fn argument(&self) -> Argument<'a>;
}

pub trait Fallback<'a> {
    fn argument(&self) -> Argument<'a>;
}

impl<'a, T: Debug> Preferred<'a> for Given<'a, T> {
    fn argument(&self) -> Argument<'a> {
        Argument::Shown(self.0)
    }
}

impl<'a, T> Fallback<'a> for &Given<'a, T> {
    fn argument(&self) -> Argument<'a> {
        Argument::Opaque
    }
}

impl<'a, T: Traced> Preferred<'a> for Target<'a, T> {
    fn argument(&self) -> Argument<'a> {
        Argument::Output(self.0.addr(), T::read)
    }
}

impl<'a, T> Fallback<'a> for &Target<'a, T> {
    fn argument(&self) -> Argument<'a> {
        Argument::Shown(self.0)
    }
}

/// A number or an address, which any bytes are a value of.
pub trait Traced {
    fn read(address: usize) -> Option<Value>;
}

macro_rules! plain_numbers {
    ($($type:ty),*) => {$(
        impl Traced for $type {
            fn read(address: usize) -> Option<Value> {
                Some(Self::from_ne_bytes(peek(address, size_of::<Self>()).try_into().ok()?).into())
            }
        }
    )*};
}
plain_numbers!(i32, u32, i64, u64, usize, f32);

impl Traced for Addr {
    fn read(address: usize) -> Option<Value> {
        Some(format!("{:#x}", usize::read(address)?.as_u64()?).into())
    }
}

impl<T> Traced for *mut T {
    fn read(address: usize) -> Option<Value> {
        Addr::read(address)
    }
}

/// Up to `len` bytes at `address`. The system reads them, so tracing never makes a bad pointer crash.
fn peek(address: usize, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    // Two parts, since a read that runs into a missing page fails as a whole.
    let first = len.min(4096 - address % 4096);
    let parts = [
        RemoteIoVec { base: address, len: first },
        RemoteIoVec { base: address.wrapping_add(first), len: len - first },
    ];
    let count = process_vm_readv(Pid::this(), &mut [IoSliceMut::new(&mut bytes)], &parts).unwrap_or(0);
    bytes.truncate(count);
    bytes
}

/// A number as a number, and anything else as text.
fn show(value: &dyn Debug) -> Value {
    let text = format!("{value:?}");
    text.parse::<serde_json::Number>().map_or(Value::String(text), Value::Number)
}

impl Argument<'_> {
    /// `None` unless it shows as a pointer does.
    pub(crate) fn handle(self) -> Option<Handle> {
        let Self::Shown(value) = self else { return None };
        let number = usize::from_str_radix(format!("{value:?}").strip_prefix("0x")?, 16).ok()?;
        Some(std::ptr::without_provenance_mut(number))
    }

    pub(crate) fn value(self) -> Value {
        match self {
            Self::Shown(value) => show(value),
            Self::Text(0) => Value::Null,
            Self::Text(address) => {
                let bytes = peek(address, LONGEST_TEXT);
                String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
            }
            Self::Output(address, _) => format!("{address:#x}").into(),
            Self::Opaque => "{...}".into(),
        }
    }
}
