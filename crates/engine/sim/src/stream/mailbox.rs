//! Callbacks that streams post for a particular thread to call.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::wait::Goal;
use super::{Fault, Locked, Point, Scheduler, StreamId, WaitError};
use crate::host::threads;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mailbox(usize);

impl Mailbox {
    /// Odd, so that it is never a word's address.
    pub(super) fn key(self) -> usize {
        2 * self.0 + 1
    }
}

struct Letter {
    callback: Arc<dyn Fn() + Send + Sync>,
    /// The task that finishes when the callback returns.
    blocked: Option<Point>,
}

#[derive(PartialEq)]
enum Reader {
    Program,
    /// Ours, started when the first letter comes.
    Ours {
        started: bool,
    },
}

pub(super) struct Letters {
    waiting: VecDeque<Letter>,
    reader: Reader,
}

impl Letters {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Drops the letters of the streams that `doomed` picks, and returns those streams, which wait for them.
    pub fn withdraw(&mut self, doomed: impl Fn(StreamId) -> bool) -> Vec<StreamId> {
        let waits = |letter: &Letter| letter.blocked.map(|point| point.stream).filter(|&stream| doomed(stream));
        let streams = self.waiting.iter().filter_map(waits).collect();
        self.waiting.retain(|letter| waits(letter).is_none());
        streams
    }
}

impl Scheduler {
    /// A mailbox that one of the program's threads empties with [`Self::serve`].
    pub fn open_mailbox(&self) -> Mailbox {
        self.open(Reader::Program)
    }

    /// A mailbox with a thread of its own.
    pub fn open_served_mailbox(&self) -> Mailbox {
        self.open(Reader::Ours { started: false })
    }

    fn open(&self, reader: Reader) -> Mailbox {
        static OPENED: AtomicUsize = AtomicUsize::new(0);
        let mailbox = Mailbox(OPENED.fetch_add(1, Ordering::Relaxed));
        self.state.lock().mailboxes.insert(mailbox, Letters { waiting: VecDeque::new(), reader });
        mailbox
    }

    /// Drops the letters, and lets the streams that waited for them go on. Later posts fail.
    pub fn close_mailbox(&self, mailbox: Mailbox) {
        let mut state = self.state.lock();
        let letters = state.mailboxes.remove(&mailbox).into_iter().flat_map(|letters| letters.waiting);
        letters.filter_map(|letter| letter.blocked).for_each(|point| state.finish(point.stream));
        self.readers.notify_all();
        self.announce(&state);
    }

    /// Waits for a letter, running the work before it, and then calls all that have come.
    pub fn serve(&'static self, mailbox: Mailbox, timeout: Option<Duration>) -> Result<(), WaitError> {
        let mut state = self.state.lock();
        self.drive(&mut state, Goal::Letter(mailbox), timeout)?;
        let count = state.mailboxes.get(&mailbox).ok_or(WaitError::Aborted)?.waiting.len();
        (0..count).for_each(|_| _ = self.deliver(&mut state, mailbox));
        Ok(())
    }

    /// Posts a letter, and says whether its task must wait for it.
    pub(super) fn post(
        &'static self,
        state: &mut Locked,
        mailbox: Mailbox,
        callback: Arc<dyn Fn() + Send + Sync>,
        blocked: Option<Point>,
    ) -> Result<bool, Fault> {
        let closed = || Fault::Work("the thread that was to call its callback no longer serves the stream".into());
        let letters = state.mailboxes.get_mut(&mailbox).ok_or_else(closed)?;
        if letters.reader == (Reader::Ours { started: false }) {
            self.spawn("npushim-host", move |scheduler| scheduler.read(mailbox))
                .map_err(|error| Fault::Work(error.into()))?;
            letters.reader = Reader::Ours { started: true };
        }
        letters.waiting.push_back(Letter { callback, blocked });
        if let Some(point) = blocked.filter(|_| letters.reader != Reader::Program) {
            self.expect_soon(state, point);
        }
        self.readers.notify_all();
        self.announce(state);
        Ok(blocked.is_some())
    }

    fn read(&self, mailbox: Mailbox) {
        let mut state = self.state.lock();
        while !threads::exiting() && state.mailboxes.contains_key(&mailbox) {
            if !self.deliver(&mut state, mailbox) {
                self.readers.wait(&mut state);
            }
        }
        if let Some(letters) = state.mailboxes.get_mut(&mailbox) {
            letters.reader = Reader::Ours { started: false };
        }
    }

    fn deliver(&self, state: &mut Locked, mailbox: Mailbox) -> bool {
        let letter = state.mailboxes.get_mut(&mailbox).and_then(|letters| letters.waiting.pop_front());
        let Some(Letter { callback, blocked }) = letter else { return false };
        Locked::unlocked(state, move || callback());
        if let Some(point) = blocked {
            state.finish(point.stream);
            self.announce(state);
        }
        true
    }
}
