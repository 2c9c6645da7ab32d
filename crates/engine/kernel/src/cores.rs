//! What the engine keeps for a core while its block runs.

use std::time::Duration;

use crate::architecture::{Architecture, CoreId};
use crate::local::LocalBytes;
use crate::polls::Polls;
use crate::races::CoreHistory;

pub(crate) struct Core {
    pub id: CoreId,
    pub number: u32,
    pub memories: Vec<LocalBytes>,
    /// `None` unless races are looked for.
    pub history: Option<CoreHistory>,
    pub polls: Polls,
    /// See `Step::time`.
    pub time: Duration,
}

impl Core {
    /// It takes over the memories of a core that has `ended`, if there is one.
    pub fn new(id: CoreId, number: u32, architecture: &Architecture, is_deep: bool, ended: Option<Self>) -> Self {
        let new = || architecture.memories.iter().map(|memory| LocalBytes::new(memory.size, is_deep)).collect();
        let mut memories: Vec<_> = ended.map_or_else(new, |core| core.memories);
        memories.iter_mut().for_each(LocalBytes::renew);
        let history = is_deep.then(|| CoreHistory::new(number, memories.len()));
        Self { id, number, memories, history, polls: Polls::new(), time: Duration::ZERO }
    }
}
