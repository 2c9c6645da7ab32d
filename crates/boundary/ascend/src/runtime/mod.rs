//! The owner of the process's contexts and streams. `contexts` and `streams` have the calls that open, find and close
//! them.

mod contexts;
mod streams;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use dtype::Overflow;
use ffi::objects::{self, Listed, LiveObject};
use ffi::{Handle, Handles, Key, Reply, current_call, process};
use machine::{Ascend, Feature, Product};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use sim::stream::{Op, StreamId};
use sim::{Call, Sim};

use crate::context::{Binding, Context};
use crate::device::Device;
use crate::failure;
use crate::hardware::hardware;
use crate::resource::{Permit, Resources};
use crate::settings::runtime_settings;
use crate::stream::Stream;

pub struct Runtime {
    pub sim: &'static Sim,
    pub hardware: &'static Ascend,
    pub resources: Resources,
    /// Never held while the scheduler runs tasks.
    tables: Mutex<Tables>,
    /// By [`Numbering`].
    next_numbers: [AtomicU32; 4],
}

#[derive(Default)]
struct Tables {
    /// A device's default context keeps its handle while it is reset.
    contexts: Handles<Option<Arc<Context>>>,
    streams: Handles<Arc<Stream>>,
    /// By device.
    defaults: Vec<DefaultContext>,
    /// The first streams that went with their context, and that the program has not destroyed since.
    abandoned: BTreeMap<Key, Call>,
    /// The numbers of the streams that have no handle.
    inner: BTreeMap<StreamId, u32>,
}

#[derive(Clone, Copy, Default)]
struct DefaultContext {
    key: Option<Key>,
    references: u64,
}

/// The kinds of object whose ids programs can ask for. Each kind counts from 0.
#[derive(Clone, Copy)]
pub enum Numbering {
    Streams,
    Events,
    Notifies,
    Models,
}

static RUNTIME: OnceCell<Runtime> = OnceCell::new();

/// The runtime, without starting it: a program may ask whether it has a device, and then fork.
pub fn started_runtime() -> Reply<Option<&'static Runtime>> {
    if RUNTIME.get().is_none() && runtime_settings().implicit_device.lock().is_none() {
        return Ok(None);
    }
    runtime().map(Some)
}

/// The runtime, if a call has started it.
pub fn running_runtime() -> Option<&'static Runtime> {
    RUNTIME.get().filter(|_| !sim::host::fork::in_child())
}

/// The runtime, which starts at the first call that needs a device.
#[inline]
pub fn runtime() -> Reply<&'static Runtime> {
    let sim = process::sim()?;
    RUNTIME.get_or_try_init(|| {
        let hardware = hardware()?;
        objects::list(&ContextsAndStreams);
        let defaults = vec![DefaultContext::default(); hardware.devices as usize];
        Ok(Runtime {
            sim,
            hardware,
            resources: Resources::new(hardware),
            tables: Mutex::new(Tables { defaults, ..Tables::default() }),
            next_numbers: Default::default(),
        })
    })
}

/// Those that the program made itself.
struct ContextsAndStreams;

impl Listed for ContextsAndStreams {
    fn alive(&self) -> Vec<LiveObject> {
        let Some(runtime) = running_runtime() else { return Vec::new() };
        let tables = runtime.tables.lock();
        let object =
            |kind, destroyer| move |(key, made_by)| LiveObject { kind, key, made_by, destroyer: Some(destroyer) };
        let is_own = |&(key, _): &(Key, Call)| tables.live_context(key.handle()).is_some_and(|it| !it.is_default);
        let contexts = tables.contexts.origins().filter(is_own).map(object("context", "aclrtDestroyContext"));
        let streams = tables.own_streams().map(|(key, call, _)| (key, call)).chain(tables.abandoned.clone());
        contexts.chain(streams.map(object("stream", "aclrtDestroyStream"))).collect()
    }
}

impl Tables {
    /// The streams that the program made, each with that call.
    fn own_streams(&self) -> impl Iterator<Item = (Key, Call, &Arc<Stream>)> {
        let streams =
            self.streams.origins().filter_map(|(key, call)| Some((key, call, self.streams.get(key.handle())?)));
        streams.filter(|(.., stream)| !stream.is_default())
    }

    #[inline]
    fn live_context(&self, handle: Handle) -> Option<&Arc<Context>> {
        self.contexts.get(handle)?.as_ref()
    }

    /// This thread's context.
    #[inline]
    fn bound_context(&self) -> Option<&Arc<Context>> {
        self.live_context(Binding::of_this_thread()?.context.handle())
    }
}

impl Runtime {
    #[inline]
    pub fn product(&self) -> &'static Product {
        self.hardware.soc.product
    }

    /// What a floating-point overflow gives on the device.
    pub fn overflow(&self, device: Device) -> Overflow {
        let usual = if self.product().has(Feature::InfNanOverflow) { Overflow::InfNan } else { Overflow::Saturate };
        runtime_settings().device(device.id).overflow.unwrap_or(usual)
    }

    pub fn set_overflow(&self, device: Device, overflow: Overflow) {
        runtime_settings().device(device.id).overflow = Some(overflow);
    }

    /// The id for a new object.
    pub fn next_number(&self, numbering: Numbering) -> u32 {
        self.next_numbers[numbering as usize].fetch_add(1, Ordering::Relaxed)
    }

    /// Does a copy, a fill or work at once, as the synchronous calls do.
    #[inline]
    pub fn perform(&self, op: &Op) -> Reply {
        self.sim.streams.perform_now(op, current_call()).map_err(failure::of_call)
    }

    fn add_stream(&self, tables: &mut Tables, context: Arc<Context>, permit: Permit, flags: u32) -> Arc<Stream> {
        let number = self.next_number(Numbering::Streams) & i32::MAX as u32;
        let open = |handle| Arc::new(Stream::open(self.sim.streams, Key::of(handle), number, context, permit, flags));
        let handle = tables.streams.insert_with(open);
        tables.streams.get(handle).expect("it was just inserted").clone()
    }

    /// The live streams that `wanted` picks.
    pub fn streams(&self, wanted: impl Fn(&Stream) -> bool) -> Vec<Arc<Stream>> {
        self.tables.lock().streams.iter().map(|(_, stream)| stream).filter(|stream| wanted(stream)).cloned().collect()
    }

    /// Runs the work of `streams` that nothing blocks, which a card would have started at once.
    pub fn run_unblocked(&self, streams: &[Arc<Stream>]) {
        let scheduler = self.sim.streams;
        scheduler.run_unblocked(streams.iter().map(|stream| scheduler.end(stream.id)));
    }

    pub fn streams_of(&self, context: &Context) -> Vec<Arc<Stream>> {
        self.streams(|stream| stream.context.key == context.key)
    }
}
