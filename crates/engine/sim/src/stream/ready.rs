//! Which task may start, and which must run first for a stream to get somewhere. It runs no task and never blocks.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::active::Awaited;
use super::state::SchedulerState;
use super::task::Op;
use super::word::Word;
use crate::id::{Point, StreamId};

/// Whether a stream's next task can start.
pub(super) enum Readiness {
    Ready,
    /// It waits for another stream.
    AwaitsPoint(Point),
    /// It waits for the word with this key.
    AwaitsSignal(usize),
    /// The stream is empty, held or running, so running other streams would not help.
    Unavailable,
}

/// Where a chain of waits ends, when no task on it can start.
pub(super) struct DeadEnd {
    pub stream: StreamId,
    /// One of the waits is for a word.
    pub awaits_word: bool,
    /// One is for a word in memory, which any copy or kernel may write.
    pub awaits_memory: bool,
}

impl SchedulerState {
    /// A queued task that wakes `key`, on another stream than `except`.
    pub fn waker(&self, key: usize, except: Option<StreamId>) -> Option<Point> {
        let first_from = |point| self.wakers.range((key, point)..).next().filter(|(other, _)| *other == key);
        let &(_, first) = first_from(Point { stream: StreamId::lowest(), task: 0 })?;
        if Some(first.stream) != except {
            return Some(first);
        }
        first_from(Point { task: u64::MAX, ..first }).map(|&(_, point)| point)
    }

    #[inline]
    pub fn readiness(&mut self, id: StreamId) -> Readiness {
        let stream = &self.streams[id];
        let Some(task) = stream.queue.tasks.front() else { return Readiness::Unavailable };
        if stream.running.is_some() || stream.hold.is_on() {
            return Readiness::Unavailable;
        }
        let (waiting, timeout) = match &task.op {
            Op::After { milestone, timeout } => match milestone.point() {
                Some(point) if !self.reached(point) => (Readiness::AwaitsPoint(point), *timeout),
                _ => return Readiness::Ready,
            },
            Op::Await { word, until, timeout, .. } => match word.get(self.memory) {
                Ok(value) if !until.passes(value) => (Readiness::AwaitsSignal(word.key()), *timeout),
                // A word that cannot be read lets the task start, and fail.
                _ => return Readiness::Ready,
            },
            _ => return Readiness::Ready,
        };
        if self.expired(id, timeout).is_some() { Readiness::Ready } else { waiting }
    }

    /// `timeout`, if the stream's next task has waited that long since it was first found waiting.
    pub fn expired(&mut self, id: StreamId, timeout: Option<Duration>) -> Option<Duration> {
        let timeout = timeout?;
        let since = self.streams[id].queue.waiting_since.get_or_insert_with(Instant::now);
        (since.elapsed() >= timeout).then_some(timeout)
    }

    /// The stream whose next task brings `goal` closer and can start now, following waits back to their sources.
    /// `path` keeps the waits that were followed between calls, so a long chain is walked once. It does not enter the
    /// streams that are known to be `blocked`.
    #[inline]
    pub fn follow(
        &mut self,
        goal: Point,
        path: &mut Vec<Point>,
        blocked: &BTreeSet<StreamId>,
    ) -> Result<StreamId, DeadEnd> {
        while path.last().is_some_and(|&point| self.reached(point)) {
            path.pop();
        }
        let mut end = DeadEnd { stream: goal.stream, awaits_word: false, awaits_memory: false };
        // A longer path is a cycle.
        while path.len() <= self.active.len() {
            let id = path.last().unwrap_or(&goal).stream;
            end.stream = id;
            let source = match self.readiness(id) {
                Readiness::Ready => return Ok(id),
                Readiness::AwaitsPoint(point) => Some(point),
                Readiness::AwaitsSignal(key) => {
                    end.awaits_word = true;
                    end.awaits_memory |= matches!(self.next_op(id), Some(Op::Await { word: Word::Memory(_), .. }));
                    self.waker(key, Some(id))
                }
                Readiness::Unavailable => None,
            };
            let Some(source) = source.filter(|source| !blocked.contains(&source.stream)) else { break };
            path.push(source);
        }
        Err(end)
    }

    /// As [`Self::follow`], for a host that waits. Its signal may also come from a kernel or a copy, or from a peer
    /// that needs our other work first.
    #[inline]
    pub fn next_for(&mut self, goal: Point, path: &mut Vec<Point>) -> Option<StreamId> {
        match self.follow(goal, path, &BTreeSet::new()) {
            Ok(id) => Some(id),
            Err(end) => {
                path.clear();
                if end.awaits_word { self.any_ready(0) } else { None }
            }
        }
    }

    /// Some stream whose next task can start, looking among those that are awake from index `from` on.
    pub fn any_ready(&mut self, from: usize) -> Option<StreamId> {
        self.first_ready(from).or_else(|| if from > 0 { self.first_ready(0) } else { None })
    }

    fn first_ready(&mut self, mut index: usize) -> Option<StreamId> {
        while let Some(&id) = self.active.awake().get(index) {
            if matches!(self.readiness(id), Readiness::Ready) {
                return Some(id);
            }
            match self.awaited_by(id) {
                Some(awaited) => self.active.park(id, awaited),
                None => index += 1,
            }
        }
        None
    }

    /// What a blocked stream waits for. `None` if time, a plain store or another process may release it unannounced.
    fn awaited_by(&self, id: StreamId) -> Option<Awaited> {
        let stream = &self.streams[id];
        if stream.running.is_some() {
            return Some(Awaited::Point(Point { stream: id, task: stream.queue.done + 1 }));
        }
        if stream.hold.by_program {
            return Some(Awaited::Release);
        }
        match self.next_op(id).filter(|_| stream.hold.injected.is_none())? {
            Op::After { milestone, timeout: None } => milestone.point().map(Awaited::Point),
            Op::Await { word: word @ Word::Cell(cell), timeout: None, .. } if !cell.is_shared() => {
                Some(Awaited::Cell(word.key()))
            }
            _ => None,
        }
    }

    fn next_op(&self, id: StreamId) -> Option<&Op> {
        self.streams[id].queue.tasks.front().map(|task| &task.op)
    }
}
