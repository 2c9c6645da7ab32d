//! The models that programs hold: captured ones, hand-built ones, and the branches of conditions.

use ascend::capture::{CapturedModel, KeptTasks, TaskGroup};
use ascend::{Context, Numbering};
use sim::stream::Op;

use crate::callback::SimpleCallback;
use crate::prelude::*;
use crate::transfer::Scratch;

#[derive(Clone)]
pub enum Kind {
    Captured,
    /// With the streams that are bound to it. It cannot run once one has left.
    Built {
        streams: Vec<Arc<KeptTasks>>,
        is_whole: bool,
    },
    /// A branch of a condition, which runs and ends with this model.
    Branch {
        root: Key,
    },
}

pub struct ModelEntry {
    pub model: Arc<CapturedModel>,
    pub kind: Kind,
    pub number: u32,
    pub name: Vec<u8>,
    pub on_destroy: Vec<SimpleCallback>,
    /// Gives its conditions their default values.
    pub before_launch: Vec<Op>,
}

/// A 64-bit word of device memory that picks a branch.
pub struct Condition {
    pub root: Key,
    pub word: Scratch,
}

pub static MODELS: Objects<ModelEntry> =
    Objects::new("modelRI", ACL_ERROR_RT_INVALID_HANDLE).destroyed_by("aclmdlRIDestroy").called("graph");
pub static GROUPS: Objects<Arc<TaskGroup>> = Objects::new("handle", ACL_ERROR_RT_INVALID_HANDLE);
pub static CONDITIONS: Objects<Arc<Condition>> = Objects::new("handle", ACL_ERROR_RT_INVALID_HANDLE);

impl ModelEntry {
    pub fn new(runtime: &Runtime, handle: aclmdlRI, context: &Arc<Context>, kind: Kind) -> Self {
        Self {
            model: CapturedModel::new(Key::of(handle), context.clone()),
            kind,
            number: runtime.next_number(Numbering::Models),
            name: Vec::new(),
            on_destroy: Vec::new(),
            before_launch: Vec::new(),
        }
    }

    /// The model that the program launches and destroys.
    pub fn root(&self) -> Key {
        if let Kind::Branch { root } = self.kind { root } else { self.model.key }
    }
}

pub fn model_of(handle: aclmdlRI) -> Reply<Arc<CapturedModel>> {
    MODELS.with(handle, |entry| entry.model.clone())
}

/// A model of this thread's context.
pub fn own_model(handle: aclmdlRI) -> Reply<Arc<CapturedModel>> {
    let model = model_of(handle)?;
    let is_own = model.context.key == runtime()?.context()?.key;
    ensure!(
        is_own,
        Rejection::with_code(ACL_ERROR_RT_MODEL_CONTEXT),
        "the model belongs to another context than this thread's"
    );
    Ok(model)
}

/// Destroys a model, with its branches, its conditions and its task groups.
pub fn discard(key: Key) -> Reply {
    let mut entries = vec![MODELS.remove(key.handle())?];
    entries.extend(MODELS.lock().remove_all(|entry| entry.root() == key));
    let _conditions = CONDITIONS.lock().remove_all(|condition| condition.root == key);
    let _groups = GROUPS.lock().remove_all(|group| entries.iter().any(|entry| entry.model.key == group.model));
    for entry in &entries {
        entry.model.abandon();
        if let Kind::Built { streams, .. } = &entry.kind {
            streams.iter().for_each(|kept| *kept.binding.lock() = None);
        }
        entry.on_destroy.iter().for_each(SimpleCallback::run);
    }
    Ok(())
}
