//! The host's calls that make streams, and put work in them. A full queue or an eager schedule makes the
//! caller run tasks, through `wait`.

use std::sync::Arc;

use input::options::Schedule;

use super::failure::{FailureDomain, WaitError};
use super::faults;
use super::graph::Graph;
use super::observe::{Label, Observation};
use super::queue::Hold;
use super::scheduler::{Locked, PROGRAM_TIMEOUT, Scheduler};
use super::task::Op;
use super::wait::Goal;
use super::word::{Cell, WordUpdate};
use crate::call::Call;
use crate::id::{DeviceId, Point, StreamId};
use crate::memory::{Extent, MemoryError};

impl Scheduler {
    pub fn create(&self, domain: Arc<FailureDomain>) -> StreamId {
        self.state.lock().create(domain, None)
    }

    /// Says which device a new stream is on, and its number in reports.
    pub fn label(&self, id: StreamId, device: DeviceId, number: u32) {
        if let Some(stream) = self.state.lock().streams.get_mut(id) {
            stream.label = Label { device: Some(device), number, lane: 0 };
            if faults::is_lost(device) {
                stream.domain.stop(faults::device_lost(id));
            }
        }
    }

    /// Stops or resumes the start of the stream's tasks.
    pub fn hold(&'static self, stream: StreamId, held: bool) {
        let mut state = self.state.lock();
        if let Some(stream) = state.streams.get_mut(stream) {
            stream.hold = Hold { by_program: held, injected: None };
        }
        state.active.wake(stream);
        self.after_queueing(&mut state);
    }

    /// Queues `op`. It fails only if an earlier failure stopped the stream's failure domain, or the stream is gone.
    #[inline]
    pub fn submit(&'static self, stream: StreamId, mut op: Op, call: Call) -> Result<Point, WaitError> {
        self.events.emit_detail(|| Observation::Submitting(&op));
        let mut state = self.state.lock();
        self.make_room(&mut state, stream)?;
        faults::inject(&mut state, stream, Some(&mut op), &call);
        let point = state.push(stream, op, call);
        self.after_queueing(&mut state);
        Ok(point)
    }

    /// Queues the graph's tasks, and returns the point at which all are done.
    pub fn launch(&'static self, stream: StreamId, graph: &Graph) -> Result<Point, WaitError> {
        let tasks = graph.instantiate(|choice| self.decide_and_wait(choice));
        for (_, op, _) in &tasks {
            self.events.emit_detail(|| Observation::Submitting(op));
        }
        let mut state = self.state.lock();
        self.make_room(&mut state, stream)?;
        faults::inject(&mut state, stream, None, &Call::current());
        let domain = state.streams[stream].domain.clone();
        let side_lanes: Vec<_> = (1..graph.lanes()).map(|_| state.create(domain.clone(), Some(stream))).collect();
        for (lane, &side) in (1..).zip(&side_lanes) {
            state.streams[side].label = Label { lane, ..state.streams[stream].label };
        }
        for (lane, op, call) in tasks {
            let target = if lane == 0 { stream } else { side_lanes[lane - 1] };
            state.push(target, op, call);
        }
        let end = Point { stream, task: state.streams[stream].queue.queued };
        self.after_queueing(&mut state);
        Ok(end)
    }

    /// Changes a cell from the host, at once, and returns its new value.
    pub fn update(&'static self, cell: &Arc<Cell>, update: WordUpdate) -> u64 {
        let mut state = self.state.lock();
        self.events.emit(|| Observation::CellChanged(cell));
        let value = cell.apply(update);
        state.active.wake_for_word(cell.key());
        self.after_queueing(&mut state);
        value
    }

    /// Where other processes find `cell`.
    pub fn share(&'static self, cell: &Cell) -> Result<Extent, MemoryError> {
        // Every change of a cell happens under this lock.
        let state = &mut *self.state.lock();
        let extent = cell.share(self.memory)?;
        state.active.wake_for_word(cell.key());
        // Another process can now notice the signals that are queued already.
        let first = (cell.key(), Point { stream: StreamId::lowest(), task: 0 });
        for &(_, signal) in state.wakers.range(first..).take_while(|(key, _)| *key == cell.key()) {
            let background = &mut state.streams[signal.stream].background;
            background.noticed = background.noticed.max(signal.task);
        }
        self.ensure_watcher(state);
        Ok(extent)
    }

    /// A full queue makes the caller work it off. If it is blocked it grows instead, since the depth at
    /// which hardware would hang is not known exactly.
    #[inline]
    fn make_room(&'static self, state: &mut Locked, id: StreamId) -> Result<(), WaitError> {
        let stream = state.streams.get(id).ok_or(WaitError::Aborted)?;
        let queue = &stream.queue;
        if queue.tasks.len() >= queue.depth {
            // A graph adds many tasks at once, so one fewer may not be enough.
            let next = Point { stream: id, task: queue.done + 1 + (queue.tasks.len() - queue.depth) as u64 };
            let is_blocked =
                stream.hold.is_on() || self.drive(state, Goal::Reach(next), Some(PROGRAM_TIMEOUT)).is_err();
            if is_blocked && let Some(stream) = state.streams.get_mut(id) {
                stream.queue.depth *= 2;
            }
        }
        state.streams.get(id).ok_or(WaitError::Aborted)?.domain.check()
    }

    #[inline]
    fn after_queueing(&'static self, state: &mut Locked) {
        state.hosts.activity += 1;
        self.notify_change(state);
        if state.order.schedule != Schedule::Lazy {
            self.run_ahead(state);
        }
        self.ensure_watcher(state);
    }
}
