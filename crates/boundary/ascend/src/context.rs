//! Contexts, and which one each thread is bound to.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use ffi::{Handle, Key, Rejection, Reply};
use parking_lot::Mutex;
use sim::stream::{Group, Mailbox};

use crate::abi::*;
use crate::runtime::Tables;
use crate::{Device, Resource, Runtime, failure};

pub struct Context {
    pub key: Key,
    pub device: Device,
    pub is_default: bool,
    pub group: Arc<Group>,
    /// Host functions of all its streams run on this mailbox's one thread.
    pub host_functions: Mailbox,
    pub options: Mutex<BTreeMap<i32, i64>>,
    /// Its device's tasks were aborted, and it takes no more.
    pub aborted: AtomicBool,
    pub(crate) default_stream: OnceLock<Key>,
}

/// Plain data, so that it has no destructor and still works in the program's exit handlers.
#[derive(Clone, Copy)]
struct Binding {
    context: Key,
    device: Device,
    /// The value of `CLOSED` when the context was last seen alive.
    checked_at: u64,
}

/// Counts closed contexts, so that most calls can trust their binding without a lock.
static CLOSED: AtomicU64 = AtomicU64::new(0);
static IMPLICIT_DEVICE: Mutex<Option<Device>> = Mutex::new(None);

thread_local! {
    static BINDING: Cell<Option<Binding>> = const { Cell::new(None) };
}

impl Context {
    /// The device that a thread with no context sets by itself.
    pub fn set_implicit_device(device: Option<Device>) {
        *IMPLICIT_DEVICE.lock() = device;
    }

    pub(crate) fn has_implicit_device() -> bool {
        IMPLICIT_DEVICE.lock().is_some()
    }

    /// Only while the tables are locked, so that no context closes meanwhile.
    fn bind(&self) {
        BINDING.set(Some(Binding {
            context: self.key,
            device: self.device,
            checked_at: CLOSED.load(Ordering::SeqCst),
        }));
    }
}

impl Tables {
    #[inline]
    fn live(&self, handle: Handle) -> Option<&Arc<Context>> {
        self.contexts.get(handle)?.as_ref()
    }

    #[inline]
    pub(crate) fn bound(&self) -> Option<&Arc<Context>> {
        self.live(BINDING.get()?.context.handle())
    }
}

impl Runtime {
    /// The device of this thread's context.
    #[inline]
    pub fn device(&'static self) -> Reply<Device> {
        match BINDING.get() {
            Some(binding) if binding.checked_at == CLOSED.load(Ordering::SeqCst) => Ok(binding.device),
            _ => self.context().map(|context| context.device),
        }
    }

    /// This thread's context.
    pub fn context(&'static self) -> Reply<Arc<Context>> {
        if let Some(context) = self.tables.lock().bound().inspect(|context| context.bind()) {
            return Ok(context.clone());
        }
        let implicit = *IMPLICIT_DEVICE.lock();
        if let Some(device) = implicit {
            return self.open_default(device, |references| references.max(1));
        }
        let message = match BINDING.get() {
            None => {
                "this thread has no context, and threads do not inherit one; call aclrtSetDevice or aclrtSetCurrentContext on it"
            }
            Some(_) => {
                "this thread's context was destroyed, or its device was reset; call aclrtSetDevice or aclrtSetCurrentContext"
            }
        };
        Err(Rejection::new(ACL_ERROR_RT_CONTEXT_NULL, message))
    }

    /// Adds a reference to the device's default context, and binds this thread to it.
    pub fn set_device(&'static self, device: Device) -> Reply {
        self.open_default(device, |references| references + 1).map(drop)
    }

    fn open_default(&'static self, device: Device, count: impl Fn(u64) -> u64) -> Reply<Arc<Context>> {
        let tables = &mut *self.tables.lock();
        let mut default = tables.defaults[device.id as usize];
        let key = *default.key.get_or_insert_with(|| Key::of(tables.contexts.insert(None)));
        tables.defaults[device.id as usize] = default;
        let context = match tables.live(key.handle()) {
            Some(context) => context.clone(),
            None => self.open(tables, key, device, true)?,
        };
        tables.defaults[device.id as usize].references = count(default.references);
        context.bind();
        Ok(context)
    }

    pub fn create_context(&'static self, device: Device) -> Reply<Arc<Context>> {
        let tables = &mut *self.tables.lock();
        let key = Key::of(tables.contexts.insert(None));
        let context =
            self.open(tables, key, device, false).inspect_err(|_| _ = tables.contexts.remove(key.handle()))?;
        context.bind();
        Ok(context)
    }

    fn open(&'static self, tables: &mut Tables, key: Key, device: Device, is_default: bool) -> Reply<Arc<Context>> {
        let permit = self.take(device, Resource::Stream)?;
        let context = Arc::new(Context {
            key,
            device,
            is_default,
            group: Group::new(move |failure| failure::announce(self, device, failure)),
            host_functions: self.sim.streams.open_served_mailbox(),
            options: Mutex::default(),
            aborted: AtomicBool::new(false),
            default_stream: OnceLock::new(),
        });
        _ = context.default_stream.set(self.add_stream(tables, context.clone(), permit, 0).key);
        if let Some(slot) = tables.contexts.get_mut(key.handle()) {
            *slot = Some(context.clone());
        }
        Ok(context)
    }

    pub fn set_context(&self, handle: Handle) -> Reply {
        let tables = self.tables.lock();
        let gone =
            || Rejection::new(ACL_ERROR_RT_PARAM_INVALID, "the context was destroyed or reset, or is not a context");
        tables.live(handle).map(|context| context.bind()).ok_or_else(gone)
    }

    /// The references that `aclrtSetDevice` has taken on the device.
    pub fn references(&self, device: Device) -> u64 {
        self.tables.lock().defaults[device.id as usize].references
    }

    pub fn contexts(&self, device: Device) -> Vec<Arc<Context>> {
        let tables = self.tables.lock();
        tables
            .contexts
            .iter()
            .filter_map(|(_, context)| context.clone())
            .filter(|context| context.device == device)
            .collect()
    }

    /// Drops one reference to the device's default context, or all. The last closes it.
    pub fn reset_device(&'static self, device: Device, all: bool) -> Reply {
        // The program's callbacks among the pending work still need the context.
        if all || self.references(device) == 1 {
            self.contexts(device).iter().filter(|context| context.is_default).for_each(|context| self.drain(context));
        }
        let mut tables = self.tables.lock();
        let default = &mut tables.defaults[device.id as usize];
        let (Some(key), 1..) = (default.key, default.references) else {
            let message = format!("device {} is not set: each reset needs an aclrtSetDevice before it", device.user);
            return Err(Rejection::new(ACL_ERROR_RT_CONTEXT_RELEASE_ERROR, message));
        };
        default.references = if all { 0 } else { default.references - 1 };
        if default.references == 0 {
            self.close(&mut tables, key);
        }
        Ok(())
    }

    pub fn destroy_context(&'static self, handle: Handle) -> Reply {
        let found = self.tables.lock().live(handle).cloned();
        let refuse = |message| Err(Rejection::new(ACL_ERROR_RT_CONTEXT_NULL, message));
        let Some(context) = found else { return refuse("the context was already destroyed, or is not a context") };
        if context.is_default {
            return refuse("a device's default context is not destroyed; call aclrtResetDevice");
        }
        self.drain(&context);
        let mut tables = self.tables.lock();
        self.close(&mut tables, context.key);
        tables.contexts.remove(handle);
        Ok(())
    }

    /// Waits for the context's work. Its failures are of no more use to anyone.
    fn drain(&'static self, context: &Context) {
        for stream in self.streams_of(context) {
            _ = self.sim.streams.synchronize(stream.id, None);
        }
    }

    fn close(&self, tables: &mut Tables, key: Key) {
        let Some(context) = tables.contexts.get_mut(key.handle()).and_then(Option::take) else { return };
        CLOSED.fetch_add(1, Ordering::SeqCst);
        for stream in tables.streams.remove_all(|stream| stream.context.key == key) {
            stream.close();
        }
        self.sim.streams.close_mailbox(context.host_functions);
    }
}
