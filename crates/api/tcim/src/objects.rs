//! The objects that C holds handles to.

use std::any::Any;
use std::sync::Arc;

use ffi::{Handle, Handles, Out, Reply};
use parking_lot::RwLock;
use sim::host::fork;

use crate::api::tcim_status;
use crate::backend::require_simulator;
use crate::log::{self, Level};
use crate::status::invalid;

pub trait Object: Any + Send + Sync {
    /// For messages.
    const KIND: &str;
}

static OBJECTS: RwLock<Handles<Arc<dyn Any + Send + Sync>>> = RwLock::new(Handles::new());

/// Makes an object, and stores a handle to it.
pub fn create<T: Object>(handle: Out<Handle>, make: impl FnOnce() -> Reply<T>) -> Reply {
    require_simulator()?;
    handle.required()?.set(insert(make()?));
    Ok(())
}

pub fn insert<T: Object>(object: T) -> Handle {
    OBJECTS.write().insert(Arc::new(object))
}

pub fn get<T: Object>(handle: Handle) -> Reply<Arc<T>> {
    require_simulator()?;
    if handle.is_null() {
        let reason = format!("the {} is not initialised: it is empty, or creating it failed", T::KIND);
        return Err(tcim_status::TCIM_UNINITIALIZED.because(reason));
    }
    let object = OBJECTS.read().get(handle).cloned();
    let object = object.and_then(|object| object.downcast().ok());
    object.ok_or_else(|| invalid(format!("{handle:?} is not the handle of a live {}", T::KIND)))
}

pub fn release(handle: Handle) {
    // A forked child runs its copies of the parent's destructors, and must free nothing.
    if handle.is_null() || fork::in_child() {
        return;
    }
    let object = OBJECTS.write().remove(handle);
    if object.is_none() {
        log::write(Level::Error, &format!("cannot release {handle:?}, which is not a live handle"));
    }
}
