//! Queues of callbacks that streams post for a particular thread to call. Only the data; `callbacks` calls them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::id::{Point, StreamId};

/// Names one queue of callbacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mailbox(usize);

impl Mailbox {
    pub(super) fn unique() -> Self {
        static OPENED: AtomicUsize = AtomicUsize::new(0);
        Self(OPENED.fetch_add(1, Ordering::Relaxed))
    }

    /// Odd, so that it is never a word's address.
    pub(super) fn key(self) -> usize {
        2 * self.0 + 1
    }
}

pub(super) struct PostedCallback {
    pub callback: Arc<dyn Fn() + Send + Sync>,
    /// The task that finishes when the callback returns.
    pub blocked: Option<Point>,
}

/// Which thread calls a mailbox's callbacks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CallbackThread {
    Program,
    /// One of ours, which starts at the next post.
    NotStarted,
    Started,
}

pub(super) struct CallbackQueue {
    pub posted: VecDeque<PostedCallback>,
    pub thread: CallbackThread,
}

impl CallbackQueue {
    /// Drops the callback that `stream` is blocked on, and says whether it was still there.
    pub fn cancel(&mut self, stream: StreamId) -> bool {
        let position = self.posted.iter().position(|posted| posted.blocked.is_some_and(|point| point.stream == stream));
        position.and_then(|position| self.posted.remove(position)).is_some()
    }
}
