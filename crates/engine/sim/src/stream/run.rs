//! Runs one task, and records its failure. This is where a stream's bytes move; which task runs is decided elsewhere.

use std::sync::Arc;
use std::time::Instant;

use super::failure::{ExecutionError, Failure};
use super::mailbox::PostedCallback;
use super::observe::Observation;
use super::scheduler::{Locked, Scheduler};
use super::state::SchedulerState;
use super::task::{Blocking, Op, QueuedTask};
use super::{faults, observe, panics};
use crate::call::Call;
use crate::id::{Point, StreamId};
use crate::memory::Memory;

impl Scheduler {
    /// Runs the stream's next task, which must be ready. The lock is released while bytes move.
    #[inline]
    pub(super) fn run_next(&'static self, state: &mut Locked, id: StreamId) {
        let Some((point, QueuedTask { op, call })) = state.start(id) else { return };
        let is_doomed = !state.doomed.is_empty() && state.doomed.contains(&point);
        let outcome = match op {
            Op::Reach(milestone) => {
                _ = milestone.time.set(Instant::now());
                Ok(())
            }
            Op::After { milestone, timeout } => match timeout {
                Some(timeout) if milestone.point().is_some_and(|point| !state.reached(point)) => {
                    Err(ExecutionError::Timeout(timeout))
                }
                _ => Ok(()),
            },
            Op::Signal { word, update } => {
                state.active.wake_for_word(word.key());
                word.change(self.memory, |old| Some(update.of(old))).map(drop).map_err(ExecutionError::from)
            }
            Op::Await { ref word, until, then, timeout } => {
                let change = |old| then.filter(|_| until.passes(old)).map(|then| then.of(old));
                match word.change(self.memory, change) {
                    Ok(old) if until.passes(old) => {
                        if then.is_some() {
                            state.active.wake_for_word(word.key());
                        }
                        Ok(())
                    }
                    Ok(_) => match state.expired(id, timeout) {
                        Some(timeout) => Err(ExecutionError::Timeout(timeout)),
                        None => return state.put_back(id, QueuedTask { op, call }),
                    },
                    Err(error) => Err(error.into()),
                }
            }
            Op::Post { .. } if is_doomed => Ok(()),
            Op::Post { mailbox, callback, blocks } => {
                match self.post(state, mailbox, PostedCallback { callback, blocked: blocks.then_some(point) }) {
                    Ok(true) => return,
                    posted => posted.map(drop),
                }
            }
            op @ (Op::Copy { .. } | Op::Fill { .. }) => Locked::unlocked(state, || self.perform_task(point, op)),
            op => Locked::unlocked(state, || observe::run_as(point, || self.perform_task(point, op))),
        };
        if is_doomed {
            state.doomed.remove(&point);
            self.fail(state, point, call, panics::panicked());
        } else if let Err(error) = outcome {
            self.fail(state, point, call, error);
        }
        state.finish(id);
        self.notify_change(state);
    }

    /// Takes `op`, so that its work is dropped without the lock too. A panic would leave the stream running for ever.
    #[inline]
    fn perform_task(&self, point: Point, op: Op) -> Result<(), ExecutionError> {
        // The work runs even so, since peers may be waiting for it.
        let was_observed = self.events.try_emit_detail(|| Observation::Resuming);
        panics::guarded(move || {
            self.device_reads.note(&op);
            let outcome = perform(&op, self.memory);
            self.events.emit_detail(|| Observation::Ran(point));
            if was_observed { outcome } else { Err(panics::panicked()) }
        })
    }

    /// Does a copy, a fill or work on this thread and at once, beside all streams.
    #[inline]
    pub fn perform_now(&self, op: &Op, call: Call) -> Result<(), Failure> {
        let point = Point { stream: StreamId::default(), task: 0 };
        if let Op::Copy { to, from } = *op
            && from.place().is_device()
            && !to.place().is_device()
        {
            self.events.emit(|| Observation::HostRead(from));
        }
        let performing = || Observation::Performing(op, call);
        if self.memory.has_pools() {
            self.events.emit(performing)
        } else {
            self.events.emit_detail(performing)
        }
        self.device_reads.note(op);
        let outcome = faults::check_devices(op).and_then(|()| perform(op, self.memory));
        outcome.map_err(|error| Failure { error, call, point })
    }

    #[cold]
    fn fail(&self, state: &mut Locked, failed: Point, call: Call, error: ExecutionError) {
        let Some(stream) = state.streams.get(failed.stream) else { return };
        let label = stream.label;
        let domain = stream.domain.clone();
        let point = state.reported_as(failed);
        let failure = Arc::new(Failure { error, call, point });
        let SchedulerState { fallout, streams, .. } = &mut **state;
        fallout.add_failure(streams, failed, failure.clone());
        let stops = Locked::unlocked(state, || {
            self.events.try_emit(|| Observation::Failed(&failure, label));
            domain.fail(&failure)
        });
        if stops {
            state.drop_pending(|stream| Arc::ptr_eq(&stream.domain, &domain));
        }
        if let Some(stream) = state.streams.get_mut(point.stream) {
            stream.host.failure.get_or_insert(failure);
        }
    }
}

fn perform(op: &Op, memory: &Memory) -> Result<(), ExecutionError> {
    match op {
        Op::Copy { to, from } => memory.copy(to, from)?,
        Op::Fill { to, pattern } => memory.fill(to, *pattern)?,
        Op::Work(work) if work.blocking() == Blocking::Program => panics::with_calls(|| work.run(memory))?,
        Op::Work(work) => work.run(memory)?,
        Op::Replaceable(current) => {
            let current = current.lock().clone();
            perform(&current, memory)?;
        }
        _ => unreachable!("only copies, fills and work are replaceable"),
    }
    Ok(())
}
