//! A locked table of handles, with the vendor's answers to a bad one.

use ffi::{Handle, Handles, Rejection, Reply};
use parking_lot::Mutex;

use crate::abi::*;

/// The live objects of one kind, with the vendor's answers to a bad handle.
pub struct Objects<T> {
    kind: &'static str,
    pub table: Mutex<Handles<T>>,
}

impl<T> Objects<T> {
    /// `kind` is the name that parameters of this type have.
    pub const fn new(kind: &'static str) -> Self {
        Self { kind, table: Mutex::new(Handles::new()) }
    }

    pub fn insert(&self, object: T) -> Handle {
        self.table.lock().insert(object)
    }

    #[cold]
    pub fn refuse(&self, handle: Handle) -> Rejection {
        let kind = self.kind;
        if handle.is_null() {
            return Rejection::null(kind);
        }
        Rejection::new(
            ACL_ERROR_RT_INVALID_HANDLE,
            format!("{kind} {handle:p} was destroyed, or is not that kind of handle"),
        )
    }

    /// Calls `access` with the table locked.
    pub fn with<R>(&self, handle: Handle, access: impl FnOnce(&mut T) -> R) -> Reply<R> {
        self.table.lock().get_mut(handle).map(access).ok_or_else(|| self.refuse(handle))
    }

    pub fn get(&self, handle: Handle) -> Reply<T>
    where
        T: Clone,
    {
        self.with(handle, |object| object.clone())
    }

    pub fn remove(&self, handle: Handle) -> Reply<T> {
        self.table.lock().remove(handle).ok_or_else(|| self.refuse(handle))
    }
}
