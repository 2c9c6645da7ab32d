//! The table in which an API keeps the objects of one kind, and the list of all objects that are alive.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::Once;

use parking_lot::{Mutex, MutexGuard};
use sim::Call;

use crate::handles::{Handles, Key};
use crate::rejection::{Rejection, Reply};

/// The live objects of type `T`, which C knows as pointers to `C`.
pub struct Objects<T, C = c_void> {
    kind: &'static str,
    /// What a leak calls one.
    noun: &'static str,
    bad_handle_code: i32,
    destroyer: Option<&'static str>,
    handles: Mutex<Handles<T>>,
    listed: Once,
    c_type: PhantomData<fn() -> C>,
}

/// An object that has not been destroyed.
#[derive(Clone, Copy, Debug)]
pub struct LiveObject {
    pub kind: &'static str,
    pub key: Key,
    pub made_by: Call,
    /// The function that the program owes a call, if the object is a leak at exit.
    pub destroyer: Option<&'static str>,
}

/// An owner of objects.
pub trait Listed: Sync {
    fn alive(&self) -> Vec<LiveObject>;
}

/// Every table that has been used.
static TABLES: Mutex<Vec<&'static dyn Listed>> = Mutex::new(Vec::new());

/// Adds an owner that keeps its objects in plain [`Handles`].
pub fn list(owner: &'static dyn Listed) {
    TABLES.lock().push(owner);
}

/// The objects of every kind that are alive now.
pub fn alive() -> Vec<LiveObject> {
    let tables = TABLES.lock().clone();
    tables.iter().flat_map(|table| table.alive()).collect()
}

impl<T: Send, C> Listed for Objects<T, C> {
    fn alive(&self) -> Vec<LiveObject> {
        let Self { noun: kind, destroyer, .. } = *self;
        self.handles.lock().origins().map(|(key, made_by)| LiveObject { kind, key, made_by, destroyer }).collect()
    }
}

impl<T: Send, C> Objects<T, C> {
    /// `kind` is what parameters of this type are usually named. A stale or foreign handle gets `bad_handle_code`.
    pub const fn new(kind: &'static str, bad_handle_code: i32) -> Self {
        let handles = Mutex::new(Handles::new());
        Self { kind, noun: kind, bad_handle_code, destroyer: None, handles, listed: Once::new(), c_type: PhantomData }
    }

    /// Has the objects that the program never passes to `destroyer` reported as leaks.
    pub const fn destroyed_by(mut self, destroyer: &'static str) -> Self {
        self.destroyer = Some(destroyer);
        self
    }

    /// For a kind whose parameters' name would mean little in a finding.
    pub const fn called(mut self, noun: &'static str) -> Self {
        self.noun = noun;
        self
    }

    /// For several steps that no other thread may come between.
    pub fn lock(&'static self) -> MutexGuard<'static, Handles<T>> {
        self.listed.call_once(|| list(self));
        self.handles.lock()
    }

    pub fn insert(&'static self, object: T) -> *mut C {
        self.lock().insert(object).cast()
    }

    /// Calls `access` with the table locked.
    pub fn with<R>(&self, handle: *const C, access: impl FnOnce(&mut T) -> R) -> Reply<R> {
        self.with_named(handle, self.kind, access)
    }

    pub fn get(&self, handle: *const C) -> Reply<T>
    where
        T: Clone,
    {
        self.get_named(handle, self.kind)
    }

    pub fn remove(&self, handle: *const C) -> Reply<T> {
        self.remove_named(handle, self.kind)
    }

    /// As [`Self::with`], for a parameter with another `name` than the kind's.
    pub fn with_named<R>(&self, handle: *const C, name: &str, access: impl FnOnce(&mut T) -> R) -> Reply<R> {
        let accessed = self.handles.lock().get_mut(handle.cast_mut().cast()).map(access);
        accessed.ok_or_else(|| self.refuse(handle, name))
    }

    pub fn get_named(&self, handle: *const C, name: &str) -> Reply<T>
    where
        T: Clone,
    {
        self.with_named(handle, name, |object| object.clone())
    }

    pub fn remove_named(&self, handle: *const C, name: &str) -> Reply<T> {
        let removed = self.handles.lock().remove(handle.cast_mut().cast());
        removed.ok_or_else(|| self.refuse(handle, name))
    }

    /// The answer to a handle that is not in the table. Call it with the table unlocked.
    #[cold]
    pub fn refuse(&self, handle: *const C, name: &str) -> Rejection {
        if handle.is_null() {
            return Rejection::null(name);
        }
        let message = format!("{name} {handle:p} was destroyed, or is not that kind of handle");
        self.handles.lock().blame(handle.cast_mut().cast(), name, Rejection::new(self.bad_handle_code, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rejection::Code;

    #[test]
    fn what_is_alive_is_listed_with_the_call_that_made_it() {
        static PENS: Objects<char> = Objects::new("pen", 7);
        let kept = Call::enter("makePen", 0x40, 0, || PENS.insert('a'));
        let destroyed = PENS.insert('b');
        assert_eq!(PENS.remove(destroyed).unwrap(), 'b');
        let pens = alive().into_iter().filter(|object| object.kind == "pen");
        let pens: Vec<_> = pens.map(|pen| (pen.key, pen.made_by.name, pen.made_by.site)).collect();
        assert_eq!(pens, [(Key::of(kept), "makePen", 0x40)]);
    }

    #[test]
    fn a_bad_handle_is_refused_by_the_parameters_name() {
        static CUPS: Objects<u8> = Objects::new("cup", 7);
        let cup = CUPS.insert(1);
        CUPS.remove(cup).unwrap();
        assert_eq!(CUPS.get(cup).unwrap_err().code(), Code::Vendor(7));
        assert_eq!(CUPS.get(std::ptr::null()).unwrap_err().message(), "cup is null");
        assert!(CUPS.get_named(cup, "other").unwrap_err().message().starts_with("other 0x"));
    }
}
