//! The objects that C holds handles to, in a table for each kind.

use std::sync::Arc;

use ffi::pointer::Out;
use ffi::{Handle, Objects, Reply};
use houmo::model::Info;
use sim::host::fork;

use crate::abi::tcim_status;
use crate::backend::require_simulator;
use crate::buffer::Buffer;
use crate::log::{self, Level};
use crate::model::{Module, Weights};
use crate::stream::TcimStream;
use crate::tensor::TcimTensor;

pub trait Object: Sized + Send + Sync + 'static {
    /// For messages.
    const KIND: &str;

    fn table() -> &'static Objects<Arc<Self>>;
}

macro_rules! kinds {
    ($($type:ty: $kind:literal),*) => {
        $(impl Object for $type {
            const KIND: &str = $kind;

            fn table() -> &'static Objects<Arc<Self>> {
                static TABLE: Objects<Arc<$type>> = Objects::new($kind, tcim_status::TCIM_INVALID_ARGUMENT.number()).destroyed_by("tcim_release, or the destructor of its C++ object");
                &TABLE
            }
        })*

        /// Says whether any table had the handle.
        fn remove_from_any(handle: Handle) -> bool {
            $(remove::<$type>(handle))||*
        }

        /// Reports a handle that any table had before.
        fn report_if_released(handle: Handle) {
            $(ffi::process::report_rejected(&<$type>::table().refuse(handle, $kind));)*
        }
    };
}
kinds!(Info: "tensor info", TcimTensor: "tensor", Buffer: "buffer", TcimStream: "stream", Module: "module", Weights: "weight manager");

/// Makes an object, and stores a handle to it.
pub fn create<T: Object>(handle: Out<Handle>, make: impl FnOnce() -> Reply<T>) -> Reply {
    require_simulator()?;
    handle.required()?.set(insert(make()?));
    Ok(())
}

pub fn insert<T: Object>(object: T) -> Handle {
    T::table().insert(Arc::new(object))
}

pub fn get<T: Object>(handle: Handle) -> Reply<Arc<T>> {
    require_simulator()?;
    if handle.is_null() {
        let reason = format!("the {} is not initialised: it is empty, or creating it failed", T::KIND);
        return Err(tcim_status::TCIM_UNINITIALIZED.because(reason));
    }
    T::table().get(handle)
}

/// As [`get`], but a bad handle is no mistake.
pub fn peek<T: Object>(handle: Handle) -> Option<Arc<T>> {
    if fork::in_child() { None } else { T::table().lock().get(handle).cloned() }
}

/// The object goes once the table is unlocked, since it may wait for its runs.
fn remove<T: Object>(handle: Handle) -> bool {
    let removed = T::table().lock().remove(handle);
    removed.is_some()
}

pub fn release(handle: Handle) {
    // A forked child runs its copies of the parent's destructors, and must free nothing.
    if !handle.is_null() && !fork::in_child() && !remove_from_any(handle) {
        report_if_released(handle);
        log::write(Level::Error, &format!("cannot release {handle:?}, which is not a live handle"));
    }
}
