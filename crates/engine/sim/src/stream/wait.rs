//! The host's waits and queries. Each runs the tasks that it needs on its own thread, in the order that the
//! schedule picks, and hands those that could block it to `background`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use input::options::Schedule;

use super::computing;
use super::failure::{Failure, WaitError};
use super::mailbox::Mailbox;
use super::observe::Observation;
use super::scheduler::{Locked, Scheduler};
use super::state::{SchedulerState, WaitingThread};
use super::task::Blocking;
use super::word::{Cell, WordTest};
use crate::call::Call;
use crate::host::threads;
use crate::id::{Point, StreamId};

/// Other processes and plain stores change words without telling us, so a blocked waiter looks again
/// after a pause that grows between these bounds.
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
const IDLE_PAUSE: Duration = Duration::from_secs(3600);

/// What a host thread waits for.
#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    Reach(Point),
    /// As `Reach`, unless the stream's count of aborts changes.
    Drain(Point, u64),
    Cell(&'a Arc<Cell>, WordTest),
    /// The mailbox has a callback, or is closed.
    Callback(Mailbox),
}

impl Goal<'_> {
    #[inline]
    fn is_met(self, state: &SchedulerState) -> bool {
        match self {
            Self::Reach(point) => state.reached(point),
            Self::Drain(point, aborts) => state.reached(point) || state.streams[point.stream].host.aborts != aborts,
            Self::Cell(cell, test) => test.passes(cell.get()),
            Self::Callback(mailbox) => state.mailboxes.get(&mailbox).is_none_or(|queue| !queue.posted.is_empty()),
        }
    }

    /// The queued task whose end would meet the goal.
    #[inline]
    fn point(self, state: &SchedulerState) -> Option<Point> {
        match self {
            Self::Reach(point) | Self::Drain(point, _) => Some(point),
            Self::Cell(cell, _) => state.waker(cell.key(), None),
            Self::Callback(mailbox) => state.waker(mailbox.key(), None),
        }
    }
}

impl Scheduler {
    /// Waits for all that the stream holds now, and reports its first failure since the last such call.
    #[inline]
    pub fn synchronize(&'static self, id: StreamId, timeout: Option<Duration>) -> Result<(), WaitError> {
        let mut state = self.state.lock();
        let stream = state.streams.get(id).ok_or(WaitError::Aborted)?;
        let end = Point { stream: id, task: stream.queue.queued };
        let aborts = stream.host.aborts;
        state.hosts.are_polling = false;
        self.tell_observer(end, self.drive(&mut state, Goal::Drain(end, aborts), timeout))?;
        state.streams.get(id).filter(|stream| stream.host.aborts == aborts).ok_or(WaitError::Aborted)?;
        take_failure(&mut state, end)
    }

    /// Waits for a point, and reports a failure before it as [`Self::synchronize`] would.
    pub fn wait(&'static self, point: Point, timeout: Option<Duration>) -> Result<(), WaitError> {
        let mut state = self.state.lock();
        state.hosts.are_polling = false;
        self.tell_observer(point, self.drive(&mut state, Goal::Reach(point), timeout))?;
        take_failure(&mut state, point)
    }

    /// Waits for a point, and leaves any failure for whoever synchronizes.
    pub fn reach(&'static self, point: Point, timeout: Option<Duration>) -> Result<(), WaitError> {
        let mut state = self.state.lock();
        self.tell_observer(point, self.drive(&mut state, Goal::Reach(point), timeout))?;
        note_seen(&mut state, point);
        Ok(())
    }

    /// Waits for all that the stream holds now, and gives a failure that no synchronize has reported. It stays unreported.
    pub fn drain(&'static self, id: StreamId) -> Option<Arc<Failure>> {
        self.reach(self.end(id), None).ok()?;
        self.state.lock().streams.get(id)?.host.failure.clone()
    }

    /// Passes on how the host's wait for `point` has ended.
    #[inline]
    fn tell_observer(&self, point: Point, outcome: Result<(), WaitError>) -> Result<(), WaitError> {
        match outcome {
            Ok(()) => self.events.emit(|| Observation::Seen(point)),
            Err(WaitError::TimedOut) => self.events.emit(|| Observation::GaveUp(point)),
            Err(_) => {}
        }
        outcome
    }

    pub fn wait_for_cell(
        &'static self,
        cell: &Arc<Cell>,
        until: WordTest,
        timeout: Option<Duration>,
    ) -> Result<(), WaitError> {
        let mut state = self.state.lock();
        self.drive(&mut state, Goal::Cell(cell, until), timeout)?;
        self.events.emit(|| Observation::CellSeen(cell));
        Ok(())
    }

    /// Waits for a callback, running the work before it, and then calls all that have come.
    pub fn serve(&'static self, mailbox: Mailbox, timeout: Option<Duration>) -> Result<(), WaitError> {
        let mut state = self.state.lock();
        self.drive(&mut state, Goal::Callback(mailbox), timeout)?;
        let count = state.mailboxes.get(&mailbox).ok_or(WaitError::Aborted)?.posted.len();
        for _ in 0..count {
            self.call_next(&mut state, mailbox);
        }
        Ok(())
    }

    /// The end of all that the stream holds now.
    pub fn end(&self, stream: StreamId) -> Point {
        Point { stream, task: self.state.lock().streams.get(stream).map_or(0, |stream| stream.queue.queued) }
    }

    /// Whether `point` was reached, for our own use: it runs nothing, and the program learns nothing.
    pub fn has_reached(&self, point: Point) -> bool {
        self.state.lock().reached(point)
    }

    /// Whether `point` was reached. The first query finds the work undone. A later one does what it can
    /// without blocking, so polling ends.
    pub fn poll(&'static self, point: Point) -> bool {
        let mut state = self.state.lock();
        if !state.reached(point) {
            let stream = &mut state.streams[point.stream];
            let asked_before = Point { task: stream.host.polled.min(point.task), ..point };
            stream.host.polled = stream.host.polled.max(point.task);
            _ = self.drive(&mut state, Goal::Reach(asked_before), Some(Duration::ZERO));
        }
        let is_reached = state.reached(point);
        if is_reached {
            self.events.emit(|| Observation::Seen(point));
            note_seen(&mut state, point);
        }
        is_reached
    }

    /// Runs tasks until `goal` is met. A zero timeout runs all that is ready, and never sleeps.
    #[inline]
    pub(super) fn drive(
        &'static self,
        state: &mut Locked,
        goal: Goal,
        timeout: Option<Duration>,
    ) -> Result<(), WaitError> {
        let mut deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let mut path = Vec::new();
        let mut pause = SHORTEST_PAUSE;
        let choices = state.choices;
        while !goal.is_met(state) {
            let expired = move || deadline.is_some_and(|deadline| Instant::now() >= deadline);
            let schedule = state.order.schedule;
            let ready = match schedule {
                Schedule::Lazy => goal.point(state).and_then(|point| state.next_for(point, &mut path)),
                _ if self.wait_for_in_flight(state, deadline.filter(|_| timeout != Some(Duration::ZERO))) => continue,
                _ => self.pick(state),
            };
            // Only a caller that may wait for ever can afford to be stuck inside a task.
            let may_block = deadline.is_none() && schedule == Schedule::Lazy;
            if ready.is_some_and(|id| self.advance(state, id, may_block)) {
                pause = SHORTEST_PAUSE;
                let may_give_up = timeout != Some(Duration::ZERO) || state.has_looped_since(choices);
                if may_give_up && expired() && !goal.is_met(state) {
                    return Err(WaitError::TimedOut);
                }
            } else if expired() {
                return Err(WaitError::TimedOut);
            } else if matches!(goal, Goal::Callback(_)) && state.active.is_empty() {
                // An idle callback thread. Whatever is queued next wakes it.
                self.wake_hosts.wait_until(state, deadline.unwrap_or_else(|| Instant::now() + IDLE_PAUSE));
            } else {
                let began = Instant::now();
                self.sleep(state, goal, pause, deadline);
                deadline = deadline.and_then(|deadline| deadline.checked_add(computing::excused(began.elapsed())));
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        }
        Ok(())
    }

    /// Sleeps for at most `pause`, listed as a waiting thread for those who look for deadlocks.
    fn sleep(&self, state: &mut Locked, goal: Goal, pause: Duration, deadline: Option<Instant>) {
        let next_look = Instant::now() + pause;
        let thread = threads::current_id();
        if let Goal::Reach(point) | Goal::Drain(point, _) = goal {
            state.hosts.waiting.push(WaitingThread { thread, point, timed: deadline.is_some(), call: Call::current() });
        }
        if self.breaks_deadlocks && deadline.is_none() && pause == LONGEST_PAUSE {
            self.look_for_deadlock(state);
        }
        self.wake_hosts.wait_until(state, deadline.map_or(next_look, |deadline| deadline.min(next_look)));
        state.hosts.waiting.retain(|waiter| waiter.thread != thread);
    }

    /// Runs work that nobody waits for yet: all of it when eager, a random amount when random.
    pub(super) fn run_ahead(&'static self, state: &mut Locked) {
        let choices = state.choices;
        while state.order.schedule == Schedule::Eager || state.order.random.u8(..5) < 2 {
            if state.has_looped_since(choices) || !self.pick(state).is_some_and(|id| self.advance(state, id, false)) {
                return;
            }
            self.wait_for_in_flight(state, None);
        }
    }

    fn pick(&self, state: &mut SchedulerState) -> Option<StreamId> {
        let ready = state.any_ready(0)?;
        if state.order.schedule == Schedule::Eager {
            return Some(ready);
        }
        // Drawn only when something is ready, so that time spent blocked does not change the order.
        let from = state.order.random.usize(..state.active.awake().len());
        state.any_ready(from)
    }

    /// Starts a ready stream's next task, here or in the background, and says whether anything changed.
    #[inline]
    pub(super) fn advance(&'static self, state: &mut Locked, id: StreamId, may_block: bool) -> bool {
        let stream = &state.streams[id];
        let blocking = stream.queue.tasks.front().map_or(Blocking::Never, |task| task.op.blocking());
        let point = Point { stream: id, task: stream.queue.done + 1 };
        if blocking == Blocking::Never || may_block {
            let busy = u32::from(blocking == Blocking::Never);
            state.hosts.activity += 1;
            state.hosts.busy += busy;
            self.run_next(state, id);
            state.hosts.busy -= busy;
            return true;
        }
        if stream.background.due >= point.task {
            return false;
        }
        self.hand_off(state, point);
        if blocking == Blocking::Program {
            self.expect_soon(state, point);
        }
        true
    }

    /// Waits for the tasks that are expected soon, and says whether there were any.
    fn wait_for_in_flight(&self, state: &mut Locked, deadline: Option<Instant>) -> bool {
        let any = !state.order.in_flight.is_empty();
        while let Some((point, until)) = state.order.in_flight.pop() {
            let until = deadline.map_or(until, |deadline| deadline.min(until));
            while !state.reached(point) && !self.wake_hosts.wait_until(state, until).timed_out() {}
        }
        any
    }
}

#[inline]
fn note_seen(state: &mut SchedulerState, point: Point) {
    state.fallout.note_seen(&state.streams, point);
}

#[inline]
fn take_failure(state: &mut SchedulerState, until: Point) -> Result<(), WaitError> {
    let outcome = first_failure(state, until);
    state.fallout.note_reported(&state.streams, until, outcome.is_err());
    state.fallout.note_seen(&state.streams, until);
    outcome
}

#[inline]
fn first_failure(state: &mut SchedulerState, until: Point) -> Result<(), WaitError> {
    let Some(stream) = state.streams.get_mut(until.stream) else { return Ok(()) };
    stream.domain.check()?;
    match stream.host.failure.take_if(|failure| failure.point.task <= until.task) {
        Some(failure) => Err(WaitError::Failed(failure)),
        None => Ok(()),
    }
}
