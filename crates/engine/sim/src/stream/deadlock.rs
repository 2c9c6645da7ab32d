//! Finds waits that nothing can release: every stream is blocked, and so is every thread that could queue a signal.
//! It reports them, and makes them time out.

use std::time::Duration;

use super::observe::Observation;
use super::ready::Readiness;
use super::scheduler::Scheduler;
use super::state::{BlockedSnapshot, SchedulerState};
use super::task::{Op, QueuedTask};
use super::word::Word;
use crate::host::sleepers;
use crate::id::StreamId;

/// How many looks must agree before a deadlock that cannot be proved is reported. They take about a second.
const LOOKS_TO_SUSPECT: u32 = 50;

impl Scheduler {
    /// It takes two looks that agree, since threads are not all seen at one instant.
    #[cold]
    pub(super) fn look_for_deadlock(&self, state: &mut SchedulerState) {
        sleepers::note_waiter();
        let snapshot = self.snapshot_if_blocked(state);
        match snapshot.as_ref().filter(|_| snapshot == state.hosts.last_snapshot) {
            Some(same) if same.threads.is_certain => self.break_deadlock(state),
            Some(_) => {
                state.hosts.same_snapshots = state.hosts.same_snapshots.saturating_add(1);
                if state.hosts.same_snapshots == LOOKS_TO_SUSPECT {
                    let stuck: Vec<_> = state.active.iter().filter_map(|&id| state.next_task(id)).collect();
                    self.events.try_emit(|| Observation::SuspectedDeadlock(&stuck));
                }
            }
            None => state.hosts.same_snapshots = 0,
        }
        state.hosts.last_snapshot = snapshot;
    }

    fn snapshot_if_blocked(&self, state: &mut SchedulerState) -> Option<BlockedSnapshot> {
        let may_go_on = state.active.is_empty() || !state.stragglers.is_empty();
        let active = state.active.to_vec();
        if may_go_on || !active.into_iter().all(|id| self.is_stuck(state, id)) {
            return None;
        }
        let is_waiting_for_ever = |thread| {
            let mut waiting = state.hosts.waiting.iter();
            waiting.any(|waiter| waiter.thread == thread && !waiter.timed && !state.reached(waiter.point))
        };
        Some(BlockedSnapshot {
            threads: sleepers::all_seem_asleep(is_waiting_for_ever)?,
            activity: state.hosts.activity,
            unfinished_tasks: state.active.iter().map(|&id| state.streams[id].queue.unfinished()).sum(),
        })
    }

    /// Whether the stream waits for something that only this process can bring about.
    fn is_stuck(&self, state: &mut SchedulerState, id: StreamId) -> bool {
        let is_local = match state.streams[id].queue.tasks.front().map(|task| &task.op) {
            Some(Op::After { timeout: None, .. }) => true,
            Some(Op::Await { word: Word::Cell(cell), timeout: None, .. }) => !cell.is_shared(),
            Some(Op::Await { word: Word::Memory(region), timeout: None, .. }) => self.memory.is_private(region),
            _ => false,
        };
        is_local && matches!(state.readiness(id), Readiness::AwaitsPoint(_) | Readiness::AwaitsSignal(_))
    }

    /// Every cycle holds a wait for a signal, since a milestone is queued before any wait for it. Those time out.
    fn break_deadlock(&self, state: &mut SchedulerState) {
        let stuck: Vec<_> = state.active.iter().filter_map(|&id| state.next_task(id)).collect();
        self.events.try_emit(|| Observation::Deadlock(&stuck));
        // A copy, since parking and waking reorder the list.
        let active = state.active.to_vec();
        for id in active {
            state.active.wake(id);
            if let Some(QueuedTask { op: Op::Await { timeout, .. }, .. }) = state.streams[id].queue.tasks.front_mut() {
                *timeout = Some(Duration::ZERO);
            }
        }
        state.hosts.activity += 1;
    }
}
