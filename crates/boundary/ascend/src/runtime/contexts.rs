//! Opening and closing contexts, and finding this thread's.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ffi::{Handle, Key, Rejection, Reply};
use parking_lot::Mutex;
use sim::stream::{Failure, FailureDomain};

use super::{Runtime, Tables};
use crate::abi::*;
use crate::context::{Binding, Context};
use crate::device::Device;
use crate::exception;
use crate::resource::Resource;
use crate::settings::runtime_settings;

const STRAGGLER_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ABANDONED: usize = 4096;

impl Runtime {
    /// The device of this thread's context.
    #[inline]
    pub fn device(&'static self) -> Reply<Device> {
        match Binding::of_this_thread() {
            Some(binding) if binding.is_fresh() => Ok(binding.device),
            _ => self.context().map(|context| context.device),
        }
    }

    /// This thread's context.
    pub fn context(&'static self) -> Reply<Arc<Context>> {
        if let Some(context) = self.tables.lock().bound_context() {
            context.bind();
            return Ok(context.clone());
        }
        let implicit = *runtime_settings().implicit_device.lock();
        if let Some(device) = implicit {
            return self.open_default(device, |references| references.max(1));
        }
        let message = match Binding::of_this_thread() {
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

    /// `count` gives the new number of references from the old.
    fn open_default(&'static self, device: Device, count: impl Fn(u64) -> u64) -> Reply<Arc<Context>> {
        let tables = &mut *self.tables.lock();
        let mut default = tables.defaults[device.id as usize];
        let key = *default.key.get_or_insert_with(|| Key::of(tables.contexts.insert(None)));
        tables.defaults[device.id as usize] = default;
        let context = match tables.live_context(key.handle()) {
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
        let permit = self.resources.take(device, Resource::Stream)?;
        let context = Arc::new(Context {
            key,
            device,
            is_default,
            group: FailureDomain::new(move |failure| self.raise_exception(device, failure)),
            host_functions: self.sim.streams.open_served_mailbox(),
            options: Mutex::default(),
            aborted: AtomicBool::new(false),
            default_stream: OnceLock::new(),
        });
        context.group.is_heard_while(exception::has_listener);
        _ = context.default_stream.set(self.add_stream(tables, context.clone(), permit, 0).key);
        if let Some(slot) = tables.contexts.get_mut(key.handle()) {
            *slot = Some(context.clone());
            self.sim.memory.ledger.note_context(device.id, true);
        }
        Ok(context)
    }

    fn raise_exception(&self, device: Device, failure: &Failure) {
        let id = failure.point.stream;
        let inner = || self.tables.lock().inner.get(&id).copied();
        let stream_number = || inner().or_else(|| Some(self.streams(|stream| stream.id == id).first()?.number));
        exception::raise(device, failure, stream_number);
    }

    pub fn set_context(&self, handle: Handle) -> Reply {
        let tables = self.tables.lock();
        let gone =
            || Rejection::new(ACL_ERROR_RT_PARAM_INVALID, "the context was destroyed or reset, or is not a context");
        tables.live_context(handle).ok_or_else(|| tables.contexts.blame(handle, "context", gone()))?.bind();
        Ok(())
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
            for context in self.contexts(device).iter().filter(|context| context.is_default) {
                self.drain(context)?;
            }
        }
        let mut tables = self.tables.lock();
        let default = &mut tables.defaults[device.id as usize];
        let Some(key) = default.key.filter(|_| default.references > 0) else {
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
        let found = self.tables.lock().live_context(handle).cloned();
        let refuse = |message| {
            let rejection = Rejection::new(ACL_ERROR_RT_CONTEXT_NULL, message);
            Err(self.tables.lock().contexts.blame(handle, "context", rejection))
        };
        let Some(context) = found else { return refuse("the context was already destroyed, or is not a context") };
        if context.is_default {
            return refuse("a device's default context is not destroyed; call aclrtResetDevice");
        }
        self.drain(&context)?;
        let mut tables = self.tables.lock();
        self.close(&mut tables, context.key);
        tables.contexts.remove(handle);
        Ok(())
    }

    /// Waits for the context's work. Its failures are of no more use to anyone.
    fn drain(&'static self, context: &Context) -> Reply {
        for stream in self.streams_of(context) {
            _ = self.sim.streams.synchronize(stream.id, None);
        }
        // Its callbacks may have queued more.
        self.run_unblocked(&self.streams_of(context));
        self.wait_for_stragglers(context)
    }

    /// A card would kill a kernel of a destroyed stream. A stand-in cannot be killed, so its owner must stay for it.
    fn wait_for_stragglers(&self, context: &Context) -> Reply {
        self.sim.streams.wait_for_stragglers(&context.group, Some(STRAGGLER_TIMEOUT)).map_err(|_| {
            let message = format!(
                "a stand-in or a callback of a destroyed stream is still running after {STRAGGLER_TIMEOUT:?}, \
                 and cannot be stopped; make it return first"
            );
            Rejection::new(ACL_ERROR_RT_TASK_TIMEOUT, message)
        })
    }

    /// Brings every context as far as a card would have got by itself.
    pub fn settle(&'static self) -> Reply {
        self.run_unblocked(&self.streams(|_| true));
        let contexts: Vec<_> = self.tables.lock().contexts.iter().filter_map(|(_, context)| context.clone()).collect();
        contexts.iter().try_for_each(|context| self.wait_for_stragglers(context))
    }

    fn close(&self, tables: &mut Tables, key: Key) {
        let Some(context) = tables.contexts.get_mut(key.handle()).and_then(Option::take) else { return };
        Binding::expire_all();
        self.sim.memory.ledger.note_context(context.device.id, false);
        let abandoned = tables.own_streams().filter(|(.., stream)| stream.context.key == key);
        let abandoned: Vec<_> = abandoned.map(|(key, call, _)| (key, call)).collect();
        tables.abandoned.extend(abandoned.into_iter().take(MAX_ABANDONED - tables.abandoned.len()));
        for stream in tables.streams.remove_all(|stream| stream.context.key == key) {
            stream.close();
        }
        self.sim.streams.close_mailbox(context.host_functions);
    }
}
