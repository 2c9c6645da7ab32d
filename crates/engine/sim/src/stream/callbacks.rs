//! Opening mailboxes, posting to them, and calling the program's callbacks, with the lock released.

use std::collections::VecDeque;

use super::failure::ExecutionError;
use super::mailbox::{CallbackQueue, CallbackThread, Mailbox, PostedCallback};
use super::observe::Observation;
use super::panics;
use super::queue::RunningTask;
use super::scheduler::{Locked, Scheduler};
use super::state::SchedulerState;
use super::task::Blocking;
use crate::host::threads;
use crate::id::Point;

fn task_at(state: &mut SchedulerState, point: Option<Point>) -> Option<&mut RunningTask> {
    state.streams.get_mut(point?.stream)?.running.as_mut()
}

impl Scheduler {
    /// A mailbox that one of the program's threads empties with [`Self::serve`].
    pub fn open_mailbox(&self) -> Mailbox {
        self.open(CallbackThread::Program)
    }

    /// A mailbox with a thread of its own.
    pub fn open_served_mailbox(&self) -> Mailbox {
        self.open(CallbackThread::NotStarted)
    }

    fn open(&self, thread: CallbackThread) -> Mailbox {
        let mailbox = Mailbox::unique();
        self.state.lock().mailboxes.insert(mailbox, CallbackQueue { posted: VecDeque::new(), thread });
        mailbox
    }

    /// Drops the callbacks, and lets the streams that waited for them go on. Later posts fail.
    pub fn close_mailbox(&self, mailbox: Mailbox) {
        let mut state = self.state.lock();
        if let Some(queue) = state.mailboxes.remove(&mailbox) {
            for point in queue.posted.into_iter().filter_map(|posted| posted.blocked) {
                state.finish(point.stream);
            }
        }
        self.wake_callback_threads.notify_all();
        self.notify_change(&state);
    }

    /// Posts a callback, and says whether its task must wait for it.
    pub(super) fn post(
        &'static self,
        state: &mut Locked,
        mailbox: Mailbox,
        posted: PostedCallback,
    ) -> Result<bool, ExecutionError> {
        let closed =
            || ExecutionError::Work("the thread that was to call its callback no longer serves the stream".into());
        let queue = state.mailboxes.get_mut(&mailbox).ok_or_else(closed)?;
        if queue.thread == CallbackThread::NotStarted {
            self.spawn("npushim-host", move |scheduler| scheduler.callback_loop(mailbox))
                .map_err(|error| ExecutionError::Work(error.into()))?;
            queue.thread = CallbackThread::Started;
        }
        let blocked = posted.blocked;
        queue.posted.push_back(posted);
        if let Some(point) = blocked
            && queue.thread != CallbackThread::Program
        {
            self.expect_soon(state, point);
        }
        if let Some(task) = task_at(state, blocked) {
            task.thread = 0;
            task.blocking = Blocking::Program;
            task.mailbox = Some(mailbox);
        }
        self.wake_callback_threads.notify_all();
        self.notify_change(state);
        Ok(blocked.is_some())
    }

    fn callback_loop(&self, mailbox: Mailbox) {
        let mut state = self.state.lock();
        while !threads::exiting() && state.mailboxes.contains_key(&mailbox) {
            if !self.call_next(&mut state, mailbox) {
                self.wake_callback_threads.wait(&mut state);
            }
        }
        if let Some(queue) = state.mailboxes.get_mut(&mailbox) {
            queue.thread = CallbackThread::NotStarted;
        }
    }

    /// Calls the mailbox's first callback, and says whether there was one.
    pub(super) fn call_next(&self, state: &mut Locked, mailbox: Mailbox) -> bool {
        let next = state.mailboxes.get_mut(&mailbox).and_then(|queue| queue.posted.pop_front());
        let Some(PostedCallback { callback, blocked }) = next else { return false };
        if let Some(task) = task_at(state, blocked) {
            task.thread = threads::current_id();
        }
        let has_survived = Locked::unlocked(state, move || {
            let was_observed = self.events.try_emit_detail(|| Observation::Resuming);
            panics::survives(move || callback()) && was_observed
        });
        if let Some(point) = blocked {
            if !has_survived {
                state.fail_by_panic(point);
            }
            state.finish(point.stream);
            self.notify_change(state);
        }
        true
    }
}
