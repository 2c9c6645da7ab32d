//! How tasks and waits fail, and which streams a failure stops. It touches no queue.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::call::Call;
use crate::id::Point;
use crate::memory::AccessError;

/// Why a task failed.
#[derive(Debug, thiserror::Error)]
pub enum ExecutionError {
    #[error(transparent)]
    Memory(#[from] AccessError),
    /// A timeout of zero is that of a deadlock which was broken.
    #[error("{}", describe_timeout(.0))]
    Timeout(Duration),
    /// An error of the layer that queued the work, which finds its type again by downcasting.
    #[error(transparent)]
    Work(Box<dyn std::error::Error + Send + Sync>),
}

fn describe_timeout(timeout: &Duration) -> String {
    if timeout.is_zero() {
        return "nothing could end its wait".to_owned();
    }
    format!("it waited longer than its timeout of {timeout:?}")
}

/// A failed task, and where it came from.
#[derive(Debug)]
pub struct Failure {
    pub error: ExecutionError,
    pub call: Call,
    /// The task, or task 0 for work outside streams. A graph's tasks name the stream that it was launched on.
    pub point: Point,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.point.task {
            0 => self.error.fmt(out),
            _ => write!(out, "the task that {} queued failed: {}", self.call.name, self.error),
        }
    }
}

/// Streams that fail together.
pub struct FailureDomain {
    stops: AtomicBool,
    failure: OnceLock<Arc<Failure>>,
    on_failure: Box<dyn Fn(&Failure) + Send + Sync>,
    has_listener: OnceLock<fn() -> bool>,
}

impl FailureDomain {
    /// `on_failure` runs with no lock held, before any waiter hears of the failure.
    pub fn new(on_failure: impl Fn(&Failure) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self {
            stops: AtomicBool::new(false),
            failure: OnceLock::new(),
            on_failure: Box::new(on_failure),
            has_listener: OnceLock::new(),
        })
    }

    /// While `has_listener` says so, `on_failure` calls the program, which may be waiting for that and nothing else.
    pub fn is_heard_while(&self, has_listener: fn() -> bool) {
        _ = self.has_listener.set(has_listener);
    }

    pub(super) fn has_listener(&self) -> bool {
        self.has_listener.get().is_some_and(|has_listener| has_listener())
    }

    /// From now on a failure drops the pending work of every stream in the failure domain, and is final.
    pub fn stop_on_failure(&self) {
        self.stops.store(true, Ordering::Relaxed);
    }

    pub fn stops_on_failure(&self) -> bool {
        self.stops.load(Ordering::Relaxed)
    }

    /// The failure that stopped the failure domain, if any.
    #[inline]
    pub fn check(&self) -> Result<(), WaitError> {
        self.failure.get().map_or(Ok(()), |failure| Err(WaitError::Failed(failure.clone())))
    }

    pub(super) fn stop(&self, failure: Failure) {
        _ = self.failure.set(Arc::new(failure));
    }

    /// Takes note of a failure, and says whether it stops the failure domain.
    pub(super) fn fail(&self, failure: &Arc<Failure>) -> bool {
        // The task has failed already, so a panic here has nothing to add.
        _ = catch_unwind(AssertUnwindSafe(|| (self.on_failure)(failure)));
        self.stops_on_failure() && self.failure.set(failure.clone()).is_ok()
    }
}

/// Why a wait of the host failed.
#[derive(Debug, thiserror::Error)]
pub enum WaitError {
    #[error("the work did not finish in time, and goes on")]
    TimedOut,
    #[error("the stream was aborted or destroyed meanwhile")]
    Aborted,
    #[error("{0}")]
    Failed(Arc<Failure>),
}
