//! Counts the streams, events and notifies of each device against its product's limits.

use std::sync::atomic::{AtomicU32, Ordering};

use ffi::{Rejection, Reply};
use machine::{Ascend, Product};

use crate::abi::*;
use crate::device::Device;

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

pub struct Resources {
    product: &'static Product,
    /// By device, then by [`Resource`].
    in_use: Vec<[AtomicU32; 3]>,
}

impl Resources {
    pub(crate) fn new(hardware: &Ascend) -> Self {
        Self { product: hardware.soc.product, in_use: (0..hardware.devices).map(|_| Default::default()).collect() }
    }

    /// The limit, the code for reaching it, and the resource's name in messages.
    fn limit(&self, resource: Resource) -> (u32, aclError, &'static str) {
        let product = self.product;
        match resource {
            Resource::Stream => (product.max_streams, ACL_ERROR_RT_NO_STREAM_RESOURCE, "streams (default ones count)"),
            Resource::Event => (product.max_events, ACL_ERROR_RT_NO_EVENT_RESOURCE, "events"),
            Resource::Notify => (product.max_notifies, ACL_ERROR_RT_NO_NOTIFY_RESOURCE, "notifies"),
        }
    }

    pub fn take(&'static self, device: Device, resource: Resource) -> Reply<Permit> {
        let in_use = &self.in_use[device.id as usize][resource as usize];
        let (limit, code, what) = self.limit(resource);
        let one_more = |count| (count < limit).then_some(count + 1);
        if in_use.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).is_err() {
            let message = format!("device {} already has all its {limit} {what}; destroy some", device.user);
            return Err(Rejection::new(code, message));
        }
        Ok(Permit(in_use))
    }

    pub fn available(&self, device: Device, resource: Resource) -> u32 {
        let (limit, ..) = self.limit(resource);
        limit - self.in_use[device.id as usize][resource as usize].load(Ordering::Relaxed)
    }
}
