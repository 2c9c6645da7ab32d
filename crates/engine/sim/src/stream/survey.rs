//! What every stream and every waiting thread is held up by just now. It runs no task.

use super::observe::Label;
use super::ready::Readiness;
use super::scheduler::Scheduler;
use super::task::Blocking;
use crate::call::Call;

/// Why a stream's first unfinished task is not over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// It could start, and nobody has waited for it.
    None,
    Running(Blocking),
    /// A callback of the program has yet to be called, or to return.
    Callback,
    Stream(Label),
    Signal,
    Hold,
}

pub struct StreamSurvey {
    pub stream: Label,
    pub call: Call,
    pub obstacle: Obstacle,
    /// Counting that task.
    pub unfinished: u64,
}

pub struct Survey {
    pub streams: Vec<StreamSurvey>,
    /// The calls that sleep until a stream gets somewhere.
    pub waiters: Vec<(Call, Label)>,
}

impl Scheduler {
    pub fn survey(&self) -> Survey {
        let state = &mut *self.state.lock();
        let mut streams = Vec::new();
        // A copy, since `readiness` changes the state.
        let active = state.active.to_vec();
        for id in active {
            let readiness = state.readiness(id);
            let stream = &state.streams[id];
            let (call, obstacle) = match (&stream.running, stream.queue.tasks.front(), readiness) {
                (Some(running), ..) if running.mailbox.is_some() => (running.call, Obstacle::Callback),
                (Some(running), ..) => (running.call, Obstacle::Running(running.blocking)),
                (None, None, _) => continue,
                (None, Some(task), Readiness::Ready) => (task.call, Obstacle::None),
                (None, Some(task), Readiness::AwaitsPoint(point)) => {
                    (task.call, Obstacle::Stream(state.streams[point.stream].label))
                }
                (None, Some(task), Readiness::AwaitsSignal(_)) => (task.call, Obstacle::Signal),
                (None, Some(task), Readiness::Unavailable) => (task.call, Obstacle::Hold),
            };
            streams.push(StreamSurvey { stream: stream.label, call, obstacle, unfinished: stream.queue.unfinished() });
        }
        streams.sort_by_key(|it| (it.stream.number, it.stream.lane));
        let waiters = state.hosts.waiting.iter();
        let waiters = waiters.filter_map(|waiter| Some((waiter.call, state.streams.get(waiter.point.stream)?.label)));
        Survey { streams, waiters: waiters.collect() }
    }
}
