//! For tasks that wait for peers: who waits behind them, and whether they are still wanted.

use super::state::{Need, State};
use super::{Point, Scheduler, StreamId};
use crate::host::threads;
use crate::memory::Memory;

/// A thread that sleeps until a stream reaches a point.
#[derive(Clone, Copy)]
pub(super) struct Sleeper {
    pub thread: u32,
    pub point: Point,
    pub timed: bool,
}

/// Something that waits for queued work.
#[derive(Clone, Copy, Debug)]
pub struct Holdup<T> {
    pub waiter: T,
    /// The thread inside the task that must end first. `None` if anything else could let the waiter go on.
    pub behind: Option<u32>,
    /// The waiter gives up at some time.
    pub timed: bool,
}

pub struct Holdups {
    /// Every stream with unfinished work. A graph's lanes count as the stream that launched it.
    pub streams: Vec<Holdup<StreamId>>,
    pub threads: Vec<Holdup<u32>>,
}

impl State {
    fn runner_before(&mut self, mut id: StreamId, memory: &Memory) -> Option<u32> {
        for _ in 0..=self.active.len() {
            let stream = self.streams.get(id)?;
            if stream.running {
                return Some(stream.runner);
            }
            let Need::Point(point) = self.need(id, memory) else { return None };
            id = point.stream;
        }
        None
    }
}

impl Scheduler {
    pub fn holdups(&self) -> Holdups {
        let state = &mut *self.state.lock();
        let (active, sleepers) = (state.active.clone(), state.sleepers.clone());
        let streams = active.into_iter().map(|id| {
            let waiter = state.streams[id].launcher.unwrap_or(id);
            Holdup { waiter, behind: state.runner_before(id, self.memory), timed: false }
        });
        let streams = streams.collect();
        let threads = sleepers.into_iter().map(|Sleeper { thread, point, timed }| {
            let behind = (!state.reached(point)).then(|| state.runner_before(point.stream, self.memory)).flatten();
            Holdup { waiter: thread, behind, timed }
        });
        Holdups { streams, threads: threads.collect() }
    }

    /// Whether the task that this thread is inside was aborted. `None` outside tasks, and once the stream is gone.
    pub fn own_task_was_aborted(&self) -> Option<bool> {
        let (state, thread) = (self.state.lock(), threads::current_id());
        let mut streams = state.active.iter().map(|&id| &state.streams[id]);
        streams.find(|stream| stream.running && stream.runner == thread).map(|stream| stream.interrupted)
    }

    /// Has the background run all that these streams hold, without the usual delay.
    pub fn hurry_all(&'static self, streams: &[StreamId]) {
        let state = &mut *self.state.lock();
        for id in state.active.clone() {
            let stream = &state.streams[id];
            if stream.due < stream.queued && streams.contains(&stream.launcher.unwrap_or(id)) {
                self.hand_off(state, Point { stream: id, task: stream.queued });
            }
        }
    }
}
