//! The process's Ascend state: its tables of contexts and streams, and each device's limited resources.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use dtype::Overflow;
use ffi::{Handles, Key, Rejection, Reply, process};
use machine::{Ascend, Feature, Product};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use sim::Sim;

use crate::abi::*;
use crate::{Context, Device, Stream, hardware};

pub struct Runtime {
    pub sim: &'static Sim,
    pub hardware: &'static Ascend,
    /// Never held while the scheduler runs tasks.
    pub(crate) tables: Mutex<Tables>,
    in_use: Vec<[AtomicU32; 3]>,
    overflow: Mutex<Vec<Overflow>>,
}

#[derive(Default)]
pub(crate) struct Tables {
    /// A device's default context keeps its handle while it is reset.
    pub contexts: Handles<Option<Arc<Context>>>,
    pub streams: Handles<Arc<Stream>>,
    pub defaults: Vec<DefaultContext>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct DefaultContext {
    pub key: Option<Key>,
    pub references: u64,
}

static RUNTIME: OnceCell<Runtime> = OnceCell::new();

/// The runtime, without starting it: a program may ask whether it has a device, and then fork.
pub fn started_runtime() -> Reply<Option<&'static Runtime>> {
    if RUNTIME.get().is_none() && !Context::has_implicit_device() { Ok(None) } else { runtime().map(Some) }
}

/// The runtime, which starts at the first call that needs a device.
#[inline]
pub fn runtime() -> Reply<&'static Runtime> {
    let sim = process::sim()?;
    RUNTIME.get_or_try_init(|| {
        let hardware = hardware()?;
        let count = hardware.devices as usize;
        let tables = Mutex::new(Tables { defaults: vec![DefaultContext::default(); count], ..Tables::default() });
        let usual =
            if hardware.soc.product.has(Feature::InfNanOverflow) { Overflow::InfNan } else { Overflow::Saturate };
        let overflow = Mutex::new(vec![usual; count]);
        Ok(Runtime { sim, hardware, tables, overflow, in_use: (0..count).map(|_| Default::default()).collect() })
    })
}

/// What a device has a fixed number of.
#[derive(Clone, Copy)]
pub enum Resource {
    Stream,
    Event,
    Notify,
}

/// One unit of a [`Resource`], given back when this is dropped.
pub struct Permit(&'static AtomicU32);

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Runtime {
    #[inline]
    pub fn product(&self) -> &'static Product {
        self.hardware.soc.product
    }

    /// What a floating-point overflow gives on the device.
    pub fn overflow(&self, device: Device) -> Overflow {
        self.overflow.lock()[device.id as usize]
    }

    pub fn set_overflow(&self, device: Device, overflow: Overflow) {
        self.overflow.lock()[device.id as usize] = overflow;
    }

    fn limit(&self, resource: Resource) -> (u32, aclError, &'static str) {
        let product = self.product();
        match resource {
            Resource::Stream => (product.max_streams, ACL_ERROR_RT_NO_STREAM_RESOURCE, "streams (default ones count)"),
            Resource::Event => (product.max_events, ACL_ERROR_RT_NO_EVENT_RESOURCE, "events"),
            Resource::Notify => (product.max_notifies, ACL_ERROR_RT_NO_NOTIFY_RESOURCE, "notifies"),
        }
    }

    pub fn take(&'static self, device: Device, resource: Resource) -> Reply<Permit> {
        let (in_use, (limit, code, what)) = (&self.in_use[device.id as usize][resource as usize], self.limit(resource));
        let taken =
            in_use.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| (count < limit).then_some(count + 1));
        taken.map(|_| Permit(in_use)).map_err(|_| {
            Rejection::new(code, format!("device {} already has all its {limit} {what}; destroy some", device.user))
        })
    }

    pub fn available(&self, device: Device, resource: Resource) -> u32 {
        self.limit(resource).0 - self.in_use[device.id as usize][resource as usize].load(Ordering::Relaxed)
    }
}
