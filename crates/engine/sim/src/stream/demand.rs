//! Decides which of the work that nobody waits for is due: only that whose end somebody can notice.
//!
//! That is a callback, a kernel, a collective or a signal to another process, with all that comes before it, and a
//! write that `polling` finds the program waiting for. The rest stays queued, however long the program pauses.

use std::time::{Duration, Instant};

use super::panics;
use super::polling::{Candidate, add_writes};
use super::queue::StreamState;
use super::state::SchedulerState;
use super::task::{Blocking, Op};
use crate::id::{Point, StreamId};
use crate::memory::Memory;

/// A stream that has not moved for this long is looked at even while the program is busy with others.
const LONGEST_STALL: Duration = Duration::from_millis(500);

/// What one pass over the streams has found.
#[derive(Default)]
pub(super) struct Survey {
    /// The streams whose next work is not due and writes memory, each with whether it has long stood still.
    pub deferred: Vec<(StreamId, bool)>,
    pub has_new_writes: bool,
    /// A task is running, after which its stream may be deferred.
    pub has_running: bool,
}

/// Looks at every stream if the program is `quiet`, and otherwise at those which have long stood still.
pub(super) fn mark_due(state: &mut SchedulerState, quiet: bool, is_eager: bool, now: Instant) -> Survey {
    let mut survey = Survey::default();
    state.background.has_due_work = false;
    for &id in state.active.iter() {
        let stream = &mut state.streams[id];
        let still_since = match stream.background.last_seen {
            Some((done, since)) if done == stream.queue.done => since,
            _ => now,
        };
        stream.background.last_seen = Some((stream.queue.done, still_since));
        let is_stalled = now - still_since >= LONGEST_STALL;
        if quiet || is_stalled {
            let before = stream.background.due.max(stream.queue.done);
            if is_eager || !panics::survives(|| survey.has_new_writes |= scan(id, stream, state.memory)) {
                stream.background.due = stream.queue.queued;
            }
            state.hosts.are_polling |= quiet && stream.background.due > before && stream.running.is_none();
            if stream.is_deferred() && !stream.background.writes.is_empty() {
                survey.deferred.push((id, is_stalled));
            }
        }
        survey.has_running |= stream.running.is_some();
        state.background.has_due_work |= stream.queue.done < stream.background.due;
    }
    survey
}

/// Reads the tasks that are new since the last scan, and says whether any that is not due writes memory.
fn scan(id: StreamId, stream: &mut StreamState, memory: &Memory) -> bool {
    let StreamState { queue, background, domain, .. } = stream;
    let started = queue.queued - queue.tasks.len() as u64;
    background.due = background.due.max(background.noticed);
    let known = background.scanned.max(background.due).max(started);
    background.scanned = queue.queued;

    let count = background.writes.len();
    let may_be_heard = domain.has_listener();
    for (task, queued) in (known + 1..).zip(queue.tasks.range((known - started) as usize..)) {
        // A record with no work before it hides no mistake, and programs time their own pauses with it.
        let is_bare_record = matches!(queued.op, Op::Reach(_)) && task == queue.done.max(background.due) + 1;
        if (may_be_heard && queued.op.may_fail()) || (is_bare_record && task == queue.queued) {
            background.due = task;
        } else {
            add_writes(&queued.op, Point { stream: id, task }, memory, &mut background.writes);
        }
    }
    let has_new_writes = background.writes.len() > count;
    let settled = background.due.max(started);
    let stale = background.writes.partition_point(|write| write.task.task <= settled);
    background.writes.drain(..stale);
    has_new_writes
}

/// The writes of the deferred streams. `has_kernel_run` says that one has started since the last look.
pub(super) fn candidates(state: &SchedulerState, survey: &Survey, has_kernel_run: bool) -> Vec<Candidate> {
    let mut running = state.active.iter().filter_map(|&id| state.streams[id].running.as_ref());
    let has_kernel = has_kernel_run || running.any(|task| task.blocking == Blocking::Program && task.mailbox.is_none());
    let of_stream = |&(id, is_stalled): &(StreamId, bool)| {
        let writes = state.streams[id].background.writes.iter();
        writes.map(move |&write| Candidate { write, is_read_by_kernel: has_kernel && is_stalled })
    };
    survey.deferred.iter().flat_map(of_stream).collect()
}
