//! Which tasks come after one that failed or was dropped, and were queued before the program knew of it.
//!
//! Their data may be wrong. Their own process hears of that at its next synchronize, but other ranks do not, so a task
//! that gives data to peers asks here first. With no such failure it costs one test for each task.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use slotmap::SlotMap;

use super::failure::Failure;
use super::queue::StreamState;
use super::task::Op;
use crate::id::{Point, StreamId};

type Streams = SlotMap<StreamId, StreamState>;

/// Work that was not done, although later work may need its results.
#[derive(Clone, Debug, thiserror::Error)]
pub enum MissedWork {
    #[error("{0}")]
    Failed(Arc<Failure>),
    #[error("work that it waits for was dropped")]
    Dropped,
}

/// All that one piece of missed work reaches.
struct Reach {
    cause: MissedWork,
    /// A synchronize that gets this far tells the program.
    reported_at: Point,
    /// For each stream, its first task that comes after the missed work.
    first: BTreeMap<StreamId, u64>,
    /// The keys of the words that such tasks have signalled.
    words: BTreeSet<usize>,
    /// Once the program knows: the last task that each stream held then. Later ones are the program's own choice.
    last: Option<BTreeMap<StreamId, u64>>,
}

impl Reach {
    fn is_before(&self, Point { stream, task }: Point) -> bool {
        self.first.get(&stream).is_some_and(|&first| first <= task)
    }

    /// Whether a task that is not done yet may find wrong data.
    fn covers(&self, point @ Point { stream, task }: Point) -> bool {
        self.is_before(point)
            && self.last.as_ref().is_none_or(|last| last.get(&stream).is_some_and(|&last| task <= last))
    }

    fn extend_to(&mut self, Point { stream, task }: Point) {
        let first = self.first.entry(stream).or_insert(task);
        *first = task.min(*first);
    }

    fn is_over(&self, streams: &Streams) -> bool {
        let is_done = |(&id, &last)| streams.get(id).is_none_or(|stream| stream.queue.done >= last);
        self.last.as_ref().is_some_and(|last| last.iter().all(is_done))
    }
}

fn last_tasks(streams: &Streams) -> BTreeMap<StreamId, u64> {
    let busy = streams.iter().filter(|(_, stream)| stream.queue.unfinished() > 0);
    busy.map(|(id, stream)| (id, stream.queue.queued)).collect()
}

pub(super) struct Fallout {
    reaches: Vec<Reach>,
    /// Whether there are any, for those who do not hold the scheduler's lock.
    pub exists: Arc<AtomicBool>,
}

impl Fallout {
    pub fn new() -> Self {
        Self { reaches: Vec::new(), exists: Arc::default() }
    }

    /// Notes that the task at `point` failed.
    #[cold]
    pub fn add_failure(&mut self, streams: &Streams, point: Point, failure: Arc<Failure>) {
        // A graph's lane reports through the stream that launched it.
        let launcher = streams.get(point.stream).and_then(|stream| stream.launcher);
        let launched_at = |id| Some(Point { stream: id, task: streams.get(id)?.queue.done + 1 });
        let reported_at = launcher.and_then(launched_at).unwrap_or(point);
        let is_same = |reach: &Reach| reach.reported_at.stream == reported_at.stream && reach.covers(point);
        if !self.reaches.iter().any(|reach| reach.last.is_none() && is_same(reach)) {
            self.add(streams, MissedWork::Failed(failure), point, reported_at, None);
        }
    }

    /// Notes that the stream's pending tasks are about to be dropped.
    #[cold]
    pub fn add_dropped(&mut self, streams: &Streams, id: StreamId) {
        let point = Point { stream: id, task: streams[id].queue.done + 1 };
        self.add(streams, MissedWork::Dropped, point, point, Some(last_tasks(streams)));
    }

    fn add(
        &mut self,
        streams: &Streams,
        cause: MissedWork,
        point: Point,
        reported_at: Point,
        last: Option<BTreeMap<StreamId, u64>>,
    ) {
        let first = BTreeMap::from([(point.stream, point.task)]);
        self.reaches.push(Reach { cause, reported_at, first, words: BTreeSet::new(), last });
        self.prune(streams);
    }

    fn prune(&mut self, streams: &Streams) {
        // Streams that are gone will never report a failure.
        for reach in self.reaches.iter_mut().filter(|reach| !reach.first.keys().any(|&id| streams.contains_key(id))) {
            reach.last.get_or_insert_with(|| last_tasks(streams));
        }
        self.reaches.retain(|reach| !reach.is_over(streams));
        self.exists.store(!self.reaches.is_empty(), Ordering::Release);
    }

    /// Follows the order that the task at `point`, which starts now, makes between streams.
    #[inline]
    pub fn follow(&mut self, streams: &Streams, point: Point, op: &Op) {
        if !self.reaches.is_empty() {
            self.spread(streams, point, op);
        }
    }

    #[cold]
    fn spread(&mut self, streams: &Streams, point: Point, op: &Op) {
        self.prune(streams);
        for reach in &mut self.reaches {
            match op {
                Op::After { milestone, .. } if milestone.point().is_some_and(|source| reach.is_before(source)) => {
                    reach.extend_to(point);
                }
                Op::Signal { word, .. } if reach.covers(point) => _ = reach.words.insert(word.key()),
                Op::Await { word, .. } if reach.words.contains(&word.key()) => reach.extend_to(point),
                _ => {}
            }
        }
        if op.shows_to_host() {
            self.note_seen(streams, point);
        }
    }

    /// The host has seen that `point` was reached, by a call that reports no failure. It may now use the results anywhere.
    #[inline]
    pub fn note_seen(&mut self, streams: &Streams, point: Point) {
        for reach in self.reaches.iter_mut().filter(|reach| reach.last.is_none() && reach.covers(point)) {
            for (id, stream) in streams {
                reach.extend_to(Point { stream: id, task: stream.queue.queued + 1 });
            }
        }
    }

    /// The host has synchronized up to `point`, and `has_failed` if that gave it an error.
    #[inline]
    pub fn note_reported(&mut self, streams: &Streams, point: Point, has_failed: bool) {
        for reach in &mut self.reaches {
            let is_own = reach.reported_at.stream == point.stream && reach.reported_at.task <= point.task;
            if is_own || (has_failed && reach.is_before(point)) {
                reach.last.get_or_insert_with(|| last_tasks(streams));
            }
        }
    }

    pub fn before(&self, point: Point) -> Option<MissedWork> {
        self.reaches.iter().find(|reach| reach.covers(point)).map(|reach| reach.cause.clone())
    }
}
