//! The scheduler's lock, and the condition variables that threads sleep on. It queues and runs nothing itself.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use input::options::Schedule;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::observe::{Emitter, Observer};
use super::polling::DeviceReads;
use super::state::{SchedulerState, TaskOrder};
use crate::host::threads;
use crate::id::Point;
use crate::memory::Memory;

/// How long we wait for the program's code before assuming that it waits for the caller.
pub(super) const PROGRAM_TIMEOUT: Duration = Duration::from_millis(200);

pub(super) type Locked<'a> = MutexGuard<'a, SchedulerState>;

/// All streams of the process.
pub struct Scheduler {
    pub(super) memory: &'static Memory,
    pub(super) events: Emitter,
    pub(super) breaks_deadlocks: bool,
    pub(super) state: Mutex<SchedulerState>,
    pub(super) has_fallout: Arc<AtomicBool>,
    pub(super) device_reads: DeviceReads,
    /// For the program's threads: anything happened that one may be waiting for.
    pub(super) wake_hosts: Condvar,
    pub(super) wake_watcher: Condvar,
    pub(super) wake_workers: Condvar,
    pub(super) wake_callback_threads: Condvar,
}

impl Scheduler {
    pub(crate) fn new(
        memory: &'static Memory,
        observer: Option<&'static dyn Observer>,
        schedule: Schedule,
        breaks_deadlocks: bool,
    ) -> Self {
        let events = Emitter::new(observer, memory);
        let state = SchedulerState::new(memory, events, schedule);
        Self {
            memory,
            events,
            breaks_deadlocks,
            has_fallout: state.fallout.exists.clone(),
            state: Mutex::new(state),
            device_reads: DeviceReads::default(),
            wake_hosts: Condvar::new(),
            wake_watcher: Condvar::new(),
            wake_workers: Condvar::new(),
            wake_callback_threads: Condvar::new(),
        }
    }

    /// Takes another schedule from now on, with its seed anew.
    pub fn set_schedule(&self, schedule: Schedule) {
        self.state.lock().order = TaskOrder::new(schedule);
        self.wake_watcher.notify_all();
    }

    /// Wakes the threads that may have been waiting for a change of `state`.
    #[inline]
    pub(super) fn notify_change(&self, state: &SchedulerState) {
        self.wake_hosts.notify_all();
        if state.background.has_due_work {
            self.wake_watcher.notify_one();
        }
    }

    /// Starts one of our threads, which is woken when the process exits.
    pub(super) fn spawn(
        &'static self,
        name: &str,
        body: impl FnOnce(&'static Self) + Send + 'static,
    ) -> std::io::Result<()> {
        let wake = || {
            let _state = self.state.lock();
            self.wake_watcher.notify_all();
            self.wake_workers.notify_all();
            self.wake_callback_threads.notify_all();
        };
        threads::spawn(name, wake, move || body(self))
    }

    /// Has the schedule wait a little for a task on another thread before it picks the next one.
    pub(super) fn expect_soon(&self, state: &mut SchedulerState, point: Point) {
        if state.order.schedule != Schedule::Lazy {
            state.order.in_flight.push((point, Instant::now() + PROGRAM_TIMEOUT));
        }
    }
}
