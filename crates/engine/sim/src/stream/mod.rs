//! Streams whose work is really deferred.
//!
//! Whoever waits for work runs it, on its own thread. Work that nobody waits for is left alone for a
//! moment, so that a missing synchronize shows, and then runs in the background.

mod background;
mod deadlock;
mod graph;
mod mailbox;
mod run;
mod sabotage;
mod stall;
mod state;
mod task;
mod wait;
mod word;

use std::sync::Arc;
use std::time::Duration;

pub use graph::{Graph, Step};
use input::options::Schedule;
pub use mailbox::Mailbox;
use parking_lot::{Condvar, Mutex, MutexGuard};
pub use stall::{Holdup, Holdups};
use state::State;
pub use state::{Point, StreamId};
pub use task::{Access, Blocking, Failure, Fault, Group, Milestone, Nature, Op, Work};
pub use wait::WaitError;
pub use word::{Cell, Test, Update, Word};

use crate::memory::Memory;
use crate::observe::Label;
use crate::{Call, DeviceId};

/// How long we wait for the program's code before assuming that it waits for the caller.
const PATIENCE: Duration = Duration::from_millis(200);

type Locked<'a> = MutexGuard<'a, State>;

pub struct Scheduler {
    memory: &'static Memory,
    schedule: Schedule,
    breaks_deadlocks: bool,
    state: Mutex<State>,
    /// Anything happened that a waiter may care about.
    changed: Condvar,
    watcher: Condvar,
    workers: Condvar,
    /// The threads of served mailboxes.
    readers: Condvar,
}

impl Scheduler {
    pub(crate) fn new(memory: &'static Memory, schedule: Schedule, breaks_deadlocks: bool) -> Self {
        let state = Mutex::new(State::new(memory, schedule));
        let [changed, watcher, workers, readers] = [(); 4].map(|()| Condvar::new());
        Self { memory, schedule, breaks_deadlocks, state, changed, watcher, workers, readers }
    }

    pub fn create(&self, group: Arc<Group>) -> StreamId {
        self.state.lock().create(group, None)
    }

    /// Says which device a new stream is on, and its number in reports.
    pub fn label(&self, id: StreamId, device: DeviceId, number: u32) {
        if let Some(stream) = self.state.lock().streams.get_mut(id) {
            stream.label = Label { device: Some(device), number, lane: 0 };
            if sabotage::is_lost(device) {
                stream.group.stop(sabotage::loss(id));
            }
        }
    }

    /// Drops the stream's pending work. Whoever waited for that work goes on.
    pub fn destroy(&self, stream: StreamId) {
        let mut state = self.state.lock();
        state.abort(stream);
        state.remove(stream);
        self.announce(&state);
    }

    /// Drops the stream's pending work, and interrupts those who synchronize with it.
    pub fn abort(&self, stream: StreamId) {
        let mut state = self.state.lock();
        state.abort(stream);
        self.announce(&state);
    }

    /// Stops or resumes the start of the stream's tasks.
    pub fn hold(&'static self, stream: StreamId, held: bool) {
        let mut state = self.state.lock();
        if let Some(stream) = state.streams.get_mut(stream) {
            (stream.held, stream.stalled_until) = (held, None);
        }
        self.after_queueing(&mut state);
    }

    /// Queues `op`. It fails only if an earlier failure stopped the stream's group, or the stream is gone.
    #[inline]
    pub fn submit(&'static self, stream: StreamId, mut op: Op, call: Call) -> Result<Point, WaitError> {
        let mut state = self.state.lock();
        self.make_room(&mut state, stream)?;
        self.sabotage(&mut state, stream, Some(&mut op), &call);
        let point = state.push(stream, op, call);
        self.after_queueing(&mut state);
        Ok(point)
    }

    /// Has the background run the stream up to `point` without the usual delay.
    pub fn hurry(&'static self, point: Point) {
        self.hand_off(&mut self.state.lock(), point);
    }

    /// A full queue makes the caller work it off. If it is blocked it grows instead, since the depth at
    /// which hardware would hang is not known exactly.
    #[inline]
    fn make_room(&'static self, state: &mut Locked, id: StreamId) -> Result<(), WaitError> {
        let stream = state.streams.get(id).ok_or(WaitError::Aborted)?;
        if stream.tasks.len() >= stream.depth {
            // A graph adds many tasks at once, so one fewer may not be enough.
            let next = Point { stream: id, task: stream.done + 1 + (stream.tasks.len() - stream.depth) as u64 };
            if (stream.is_held() || self.drive(state, wait::Goal::Reach(next), Some(PATIENCE)).is_err())
                && let Some(stream) = state.streams.get_mut(id)
            {
                stream.depth *= 2;
            }
        }
        state.streams.get(id).ok_or(WaitError::Aborted)?.group.check()
    }

    #[inline]
    fn after_queueing(&'static self, state: &mut Locked) {
        state.activity += 1;
        self.announce(state);
        if self.schedule != Schedule::Lazy {
            self.run_ahead(state);
        }
        self.ensure_watcher(state);
    }

    #[inline]
    fn announce(&self, state: &State) {
        self.changed.notify_all();
        if state.background.has_due_work {
            self.watcher.notify_one();
        }
    }
}
