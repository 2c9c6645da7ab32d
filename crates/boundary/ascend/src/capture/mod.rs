//! Graph capture: a capturing stream records its tasks into a [`Model`] and runs none.

mod model;
mod modes;
mod update;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ffi::{Rejection, Reply};
pub use model::{Lane, Model, Recorded};
pub use modes::{Mode, check_unsafe_call, exchange_thread_mode};
use sim::stream::{Op, Step};
pub use update::{TaskGroup, Update};

use crate::Stream;
use crate::abi::*;

/// Where a stream's tasks go in place of its queue.
#[derive(Clone)]
pub(crate) enum Diversion {
    Capture(Lane),
    Update(Arc<Update>),
}

impl Diversion {
    pub(crate) fn take(self, op: Op) -> Reply {
        match self {
            Self::Capture(lane) => lane.record(Step::Fixed(op)),
            Self::Update(update) => update.add(op),
        }
    }

    /// Its stream is gone.
    pub(crate) fn abandon(self) {
        if let Self::Capture(lane) = self {
            lane.abandon();
        }
    }
}

impl Stream {
    #[inline]
    pub(crate) fn diversion(&self) -> Option<Diversion> {
        if self.diverted.load(Ordering::Acquire) { self.diversion.lock().clone() } else { None }
    }

    pub(crate) fn divert(&self, to: Option<Diversion>) -> Option<Diversion> {
        let mut diversion = self.diversion.lock();
        self.diverted.store(to.is_some(), Ordering::Release);
        std::mem::replace(&mut diversion, to)
    }

    /// The stream's place in the capture that it is part of.
    #[inline]
    pub fn lane(&self) -> Option<Lane> {
        match self.diversion()? {
            Diversion::Capture(lane) => Some(lane),
            Diversion::Update(_) => None,
        }
    }

    /// For calls that make sense only inside a capture.
    pub fn capturing_lane(&self) -> Reply<Lane> {
        let message = || format!("stream {} is not capturing; call aclmdlRICaptureBegin first", self.number);
        self.lane().ok_or_else(|| Rejection::new(ACL_ERROR_RT_STREAM_NOT_CAPTURED, message()))
    }

    #[inline]
    pub fn check_not_capturing(&self) -> Reply {
        if self.lane().is_some() {
            let message =
                format!("stream {} is capturing, so its tasks do not run; end the capture first", self.number);
            return Err(Rejection::new(ACL_ERROR_RT_STREAM_CAPTURED, message));
        }
        Ok(())
    }
}
