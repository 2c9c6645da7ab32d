//! The operators that `IMPL_OP_OPTILING` has registered. The list only grows, so it needs no lock.

use std::ffi::c_void;
use std::iter::successors;
use std::sync::atomic::{AtomicPtr, AtomicUsize};

use once_cell::race::OnceBox;

pub struct RegisteredOperator {
    pub name: Vec<u8>,
    /// An `OpImplFunctionsV2`, which only the C++ side reads and writes. It has room to grow.
    functions: [AtomicUsize; 32],
    next: OnceBox<RegisteredOperator>,
}

/// The head of the list of definitions and tiling structs, which only the C++ side reads and writes.
pub static NEWEST_RECORD: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());

static FIRST: OnceBox<RegisteredOperator> = OnceBox::new();

impl RegisteredOperator {
    pub fn functions(&'static self) -> *mut c_void {
        std::ptr::from_ref(&self.functions).cast_mut().cast()
    }
}

pub fn all() -> impl Iterator<Item = &'static RegisteredOperator> {
    successors(FIRST.get(), |operator| operator.next.get())
}

pub fn find_or_add(name: &[u8]) -> &'static RegisteredOperator {
    let new =
        || Box::new(RegisteredOperator { name: name.to_vec(), functions: Default::default(), next: OnceBox::new() });
    let mut operator = FIRST.get_or_init(new);
    while operator.name != name {
        operator = operator.next.get_or_init(new);
    }
    operator
}
