//! The models that are loaded, and what each has on its device.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Once, OnceLock};

use ascend::Context;
use ffi::objects::{self, Listed, LiveObject};
use sim::Call;
use sim::memory::Region;
use sim::stream::StreamId;

use super::overlap::Callers;
use super::program::Program;
use super::run::Run;
use crate::prelude::*;
use crate::transfer::{Scratch, device_region};

/// The vendor numbers models with dynamic shapes from here.
const FIRST_DYNAMIC_ID: u32 = 1 << 31;

pub(super) struct Loaded {
    pub program: Arc<Program>,
    pub context: Arc<Context>,
    /// Every run writes the first, and reads the second. Neither's bytes are used.
    pub work: Option<Region>,
    pub weights: Option<Region>,
    /// Those two, unless the program gave its own.
    _own: Vec<Scratch>,
    /// Where synchronous runs go, and its number.
    pub stream: (StreamId, u32),
    pub callers: Callers,
    /// Whether its first run was asynchronous.
    pub is_asynchronous: OnceLock<bool>,
    pub state: Mutex<State>,
    runtime: &'static Runtime,
    made_by: Call,
}

#[derive(Default)]
pub(super) struct State {
    /// The one that was set last, in any dataset.
    pub gear: Option<usize>,
    pub priority: u32,
    /// The latest runs, each with the number of its stream.
    pub runs: VecDeque<(u32, Arc<Run>)>,
}

struct Table(Mutex<BTreeMap<u32, Arc<Loaded>>>);

static MODELS: Table = Table(Mutex::new(BTreeMap::new()));

impl Listed for Table {
    fn alive(&self) -> Vec<LiveObject> {
        let object = |model: &Arc<Loaded>| LiveObject {
            kind: "model",
            key: Key(Arc::as_ptr(model).addr()),
            made_by: model.made_by,
            destroyer: Some("aclmdlUnload"),
        };
        self.0.lock().values().map(object).collect()
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        self.runtime.destroy_inner_stream(self.stream.0);
    }
}

/// The address and the size of memory that the program gives a model. With a null address, the model takes its own.
pub(super) type Offer = (Addr, usize);

/// Gives the id.
pub(super) fn add(program: Program, [work, weights]: [Offer; 2]) -> Reply<u32> {
    static LISTED: Once = Once::new();
    static COUNT: AtomicU32 = AtomicU32::new(1);
    let runtime = runtime()?;
    let context = runtime.context()?;
    let description = program.description.clone();
    let mut own = Vec::new();
    let mut place = |name, (addr, size): Offer, needed| {
        if needed == 0 {
            return Ok(None);
        }
        if addr.is_null() {
            own.push(Scratch::new(runtime, context.device.place(), needed)?);
            return Ok(own.last().map(|scratch| scratch.region));
        }
        let too_small = Rejection::with_code(ACL_ERROR_GE_PARAM_INVALID as i32);
        ensure!(
            size >= needed,
            too_small,
            "{name} has {size} bytes, and the model needs {needed}; see aclmdlQuerySize"
        );
        device_region(runtime, name, addr, needed).map(Some)
    };
    // A model with dynamic shapes takes its working memory run by run.
    let work = if description.is_dynamic {
        place("workPtr", Offer::default(), 1)?
    } else {
        place("workPtr", work, description.work_size)?
    };
    let weights = place("weightPtr", weights, description.weight_size)?;

    let stream = runtime.create_inner_stream(&context);
    let loaded = Loaded {
        program: program.into(),
        context,
        work,
        weights,
        _own: own,
        stream,
        callers: Callers::default(),
        is_asynchronous: OnceLock::new(),
        state: Mutex::default(),
        runtime,
        made_by: ffi::current_call(),
    };
    let id = COUNT.fetch_add(1, Ordering::Relaxed) | if description.is_dynamic { FIRST_DYNAMIC_ID } else { 0 };
    LISTED.call_once(|| objects::list(&MODELS));
    MODELS.0.lock().insert(id, loaded.into());
    Ok(id)
}

fn unknown(id: u32) -> Rejection {
    Rejection::new(ACL_ERROR_GE_EXEC_MODEL_ID_INVALID as i32, format!("no model with the id {id} is loaded"))
}

pub(super) fn get(id: u32) -> Reply<Arc<Loaded>> {
    MODELS.0.lock().get(&id).cloned().ok_or_else(|| unknown(id))
}

pub(super) fn all() -> Vec<Arc<Loaded>> {
    MODELS.0.lock().values().cloned().collect()
}

pub(super) fn remove(id: u32) -> Reply<Arc<Loaded>> {
    MODELS.0.lock().remove(&id).ok_or_else(|| unknown(id))
}
