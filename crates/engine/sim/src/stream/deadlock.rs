//! Waits that nothing can release: every stream is blocked, and so is every thread that could queue a signal.

use std::time::Duration;

use super::state::{Need, State};
use super::{Op, Scheduler, StreamId, Word};
use crate::host::sleepers::{self, Sleepers};
use crate::observe::Event;

/// How things stood at a look that found everything blocked: the activity, the unfinished tasks and the threads.
#[derive(PartialEq)]
pub(super) struct Standstill(u64, u64, Sleepers);

impl Scheduler {
    /// It takes two looks that agree, since threads are not all seen at one instant.
    #[cold]
    pub(super) fn look_for_deadlock(&self, state: &mut State) {
        let now = self.standstill(state);
        if now.is_some() && now == state.standstill {
            self.break_deadlock(state);
        }
        state.standstill = now;
    }

    fn standstill(&self, state: &mut State) -> Option<Standstill> {
        if state.active.is_empty() || !state.active.clone().into_iter().all(|id| self.is_stuck(state, id)) {
            return None;
        }
        let waiters = state.sleepers.iter().filter(|sleeper| !sleeper.timed && !state.reached(sleeper.point));
        let sleepers = sleepers::all_asleep(|thread| waiters.clone().any(|waiter| waiter.thread == thread))?;
        let unfinished = state.active.iter().map(|&id| state.streams[id].queued - state.streams[id].done).sum();
        Some(Standstill(state.activity, unfinished, sleepers))
    }

    /// Whether the stream waits for something that only this process can bring about.
    fn is_stuck(&self, state: &mut State, id: StreamId) -> bool {
        let is_local = match state.streams[id].tasks.front().map(|task| &task.op) {
            Some(Op::After { timeout: None, .. }) => true,
            Some(Op::Await { word: Word::Cell(cell), timeout: None, .. }) => !cell.is_shared(),
            Some(Op::Await { word: Word::Memory(region), timeout: None, .. }) => self.memory.is_private(region),
            _ => false,
        };
        is_local && matches!(state.need(id, self.memory), Need::Point(_) | Need::Signal(_))
    }

    /// Reports the deadlock, and lets its waits for signals time out. Waits for positions form no cycle alone.
    fn break_deadlock(&self, state: &mut State) {
        let stuck: Vec<_> = state.active.iter().filter_map(|&id| state.next_task(id)).collect();
        self.memory.emit(|| Event::Deadlock(&stuck));
        for &id in &state.active {
            if let Some(Op::Await { timeout, .. }) = state.streams[id].tasks.front_mut().map(|task| &mut task.op) {
                *timeout = Some(Duration::ZERO);
            }
        }
        state.activity += 1;
    }
}
