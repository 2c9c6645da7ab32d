//! Runs one task, and records its failure. This is where a stream's bytes move; which task runs is decided elsewhere.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use super::failure::{ExecutionError, Failure};
use super::mailbox::PostedCallback;
use super::observe::Observation;
use super::scheduler::{Locked, Scheduler};
use super::state::SchedulerState;
use super::task::{Op, QueuedTask};
use super::{faults, observe};
use crate::call::Call;
use crate::id::{Point, StreamId};
use crate::memory::Memory;

impl Scheduler {
    /// Runs the stream's next task, which must be ready. The lock is released while bytes move.
    #[inline]
    pub(super) fn run_next(&'static self, state: &mut Locked, id: StreamId) {
        let Some((point, QueuedTask { op, call })) = state.start(id) else { return };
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
                word.change(self.memory, |old| Some(update.of(old))).map(drop).map_err(ExecutionError::from)
            }
            Op::Await { ref word, until, then, timeout } => {
                let change = |old| then.filter(|_| until.passes(old)).map(|then| then.of(old));
                match word.change(self.memory, change) {
                    Ok(old) if until.passes(old) => Ok(()),
                    Ok(_) => match state.expired(id, timeout) {
                        Some(timeout) => Err(ExecutionError::Timeout(timeout)),
                        None => return state.put_back(id, QueuedTask { op, call }),
                    },
                    Err(error) => Err(error.into()),
                }
            }
            Op::Post { mailbox, callback, blocks } => {
                match self.post(state, mailbox, PostedCallback { callback, blocked: blocks.then_some(point) }) {
                    Ok(true) => return,
                    posted => posted.map(drop),
                }
            }
            op @ (Op::Copy { .. } | Op::Fill { .. }) => Locked::unlocked(state, || perform_guarded(&op, self.memory)),
            // Moved in, so that the work is dropped without the lock too.
            op => Locked::unlocked(state, || observe::run_as(point, move || perform_guarded(&op, self.memory))),
        };
        if let Err(error) = outcome {
            self.fail(state, point, call, error);
        }
        state.finish(id);
        self.notify_change(state);
    }

    /// Does a copy, a fill or work on this thread and at once, beside all streams.
    #[inline]
    pub fn perform_now(&self, op: &Op, call: Call) -> Result<(), Failure> {
        let point = Point { stream: StreamId::default(), task: 0 };
        self.events.emit_detail(|| Observation::Performing(op, call));
        let outcome = faults::check_devices(op).and_then(|()| perform(op, self.memory));
        outcome.map_err(|error| Failure { error, call, point })
    }

    #[cold]
    fn fail(&self, state: &mut Locked, mut point: Point, call: Call, error: ExecutionError) {
        let Some(stream) = state.streams.get(point.stream) else { return };
        let failed = point;
        point.stream = stream.launcher.unwrap_or(point.stream);
        let domain = stream.domain.clone();
        let failure = Arc::new(Failure { error, call, point });
        self.events.emit(|| Observation::Failed(&failure, stream.label));
        let SchedulerState { fallout, streams, .. } = &mut **state;
        fallout.add_failure(streams, failed, failure.clone());
        if Locked::unlocked(state, || domain.fail(&failure)) {
            state.drop_pending(|_, stream| Arc::ptr_eq(&stream.domain, &domain));
        }
        if let Some(stream) = state.streams.get_mut(point.stream) {
            stream.host.failure.get_or_insert(failure);
        }
    }
}

/// A panic would leave the stream running for ever.
#[inline]
fn perform_guarded(op: &Op, memory: &Memory) -> Result<(), ExecutionError> {
    catch_unwind(AssertUnwindSafe(|| perform(op, memory)))
        .unwrap_or_else(|_| Err(ExecutionError::Work("it panicked, which is a bug in npushim".into())))
}

fn perform(op: &Op, memory: &Memory) -> Result<(), ExecutionError> {
    match op {
        Op::Copy { to, from } => memory.copy(to, from)?,
        Op::Fill { to, pattern } => memory.bytes(to)?.fill(*pattern),
        Op::Work(work) => work.run(memory)?,
        Op::Replaceable(current) => {
            let current = current.lock().clone();
            perform(&current, memory)?;
        }
        _ => unreachable!("only copies, fills and work are replaceable"),
    }
    Ok(())
}
