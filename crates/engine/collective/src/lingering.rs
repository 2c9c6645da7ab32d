//! The windows of ranks that have left. A peer's kernel may still use one, so its pages cannot go to another allocation.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use parking_lot::Mutex;
use sim::memory::Exposed;

use crate::process::{Process, ProcessId};
use crate::segment::Segment;

struct Lingering {
    _window: Exposed,
    segment: Arc<Segment>,
    /// The ranks that may have mapped it.
    users: Vec<(u32, ProcessId)>,
}

static WINDOWS: Mutex<Vec<Lingering>> = Mutex::new(Vec::new());

pub fn keep(window: Exposed, segment: &Arc<Segment>, users: Vec<(u32, ProcessId)>) {
    WINDOWS.lock().push(Lingering { _window: window, segment: segment.clone(), users });
}

/// Lets go of those whose users have all gone.
pub fn release(process: &Process) {
    WINDOWS.lock().retain(|Lingering { segment, users, .. }| {
        users.iter().any(|&(rank, id)| !segment.rank_status(rank).left.load(SeqCst) && process.is_alive(id))
    });
}
