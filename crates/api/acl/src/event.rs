//! Events. The three calls that make them give three behaviours.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use ascend::capture::CapturedEvent;
use ascend::{Numbering, Permit};
use sim::stream::{Cell, Milestone, Op, Point, Step, Word, WordTest, WordUpdate};

use crate::prelude::*;
use crate::sharing::IpcExport;

pub static EVENTS: Objects<Arc<AclEvent>> =
    Objects::new("event", ACL_ERROR_RT_INVALID_HANDLE).destroyed_by("aclrtDestroyEvent");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    /// From `aclrtCreateEvent`: it can be timed, and waited for once recorded.
    Plain,
    /// From `aclrtCreateEventWithFlag`: a latch, for which a wait may come first.
    Latch,
    /// From `aclrtCreateEventExWithFlag`: a wait is for the latest record.
    Ex,
    /// An Ex event whose records are counted in a cell that processes share.
    Ipc,
}

#[derive(Clone, Default)]
enum Record {
    #[default]
    None,
    Queued(Arc<Milestone>),
    Captured(CapturedEvent),
}

#[derive(Clone, Copy)]
enum Use {
    Record,
    Wait,
}

#[derive(Default)]
struct State {
    record: Record,
    was_reset: bool,
    last_wait: Option<Point>,
    /// By [`Use`]: whether it is external, which is to say between a graph and what is outside. The first use decides.
    external: [Option<bool>; 2],
}

pub struct AclEvent {
    pub kind: EventKind,
    pub flags: u32,
    pub number: u32,
    /// A latch, or for an IPC event the records queued (high half) and done (low half).
    pub cell: Arc<Cell>,
    pub export: Mutex<Option<IpcExport>>,
    state: Mutex<State>,
    _permit: Option<Permit>,
}

/// Passes once `count` records of an IPC event have run.
fn done_up_to(count: u64) -> WordTest {
    WordTest(|word, count| word & 0xFFFF_FFFF >= count, count)
}

fn wrong_event(message: &str) -> Rejection {
    not_supported(format!("{message}; see the flags and the call that made this event"))
}

impl AclEvent {
    pub fn new(runtime: &Runtime, kind: EventKind, flags: u32, cell: Cell, permit: Option<Permit>) -> Arc<Self> {
        // Starts the clock, if this is the first event.
        origin();
        Arc::new(Self {
            kind,
            flags,
            number: runtime.next_number(Numbering::Events),
            cell: Arc::new(cell),
            export: Mutex::default(),
            state: Mutex::default(),
            _permit: permit,
        })
    }

    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    fn word(&self) -> Word {
        Word::Cell(self.cell.clone())
    }

    fn latest(&self) -> Record {
        self.state.lock().record.clone()
    }

    fn set_latest(&self, record: Record) {
        let mut state = self.state.lock();
        state.record = record;
        state.was_reset = false;
    }

    /// Checks a record or a wait. Only a use that passes settles whether the event is external.
    fn check_use(&self, usage: Use, stream: &Stream, external: bool) -> Reply {
        ensure!(
            !self.has(ACL_EVENT_DEVICE_USE_ONLY),
            bad_value,
            "only device code may use an ACL_EVENT_DEVICE_USE_ONLY event"
        );
        if external && (self.kind, self.flags) != (EventKind::Ex, ACL_EVENT_SYNC) {
            return Err(wrong_event("external use needs an Ex event whose flag is exactly ACL_EVENT_SYNC"));
        }
        if external {
            stream.capturing_lane()?;
        }
        let first = *self.state.lock().external[usage as usize].get_or_insert(external);
        ensure!(
            first == external,
            bad_value,
            "one event cannot mix default and external {}",
            ["records", "waits"][usage as usize]
        );
        Ok(())
    }

    pub fn record(self: &Arc<Self>, stream: &Stream, external: bool) -> Reply {
        self.check_use(Use::Record, stream, external)?;
        if external {
            let event = self.clone();
            return stream.capturing_lane()?.record(Step::PerLaunch(Box::new(move || {
                let milestone = Arc::<Milestone>::default();
                event.set_latest(Record::Queued(milestone.clone()));
                Op::Reach(milestone)
            })));
        }
        if self.has(ACL_EVENT_EXTERNAL) {
            return stream.submit(Op::Signal { word: self.word(), update: WordUpdate::set(1) });
        }
        if let Some(lane) = stream.lane() {
            if self.kind != EventKind::Ex {
                return Err(wrong_event(
                    "a capturing stream records only events from aclrtCreateEventExWithFlag, and not IPC ones",
                ));
            }
            self.set_latest(Record::Captured(lane.record_event()?));
            return Ok(());
        }
        match self.kind {
            EventKind::Ipc => {
                // The high half counts this record now, and the low half catches up when it runs.
                let one_more_queued = WordUpdate(u64::wrapping_add, 1 << 32);
                let count = runtime()?.sim.streams.update(&self.cell, one_more_queued) >> 32;
                let finish = WordUpdate(|word, count| word & !0xFFFF_FFFF | count.max(word & 0xFFFF_FFFF), count);
                return stream.submit(Op::Signal { word: self.word(), update: finish });
            }
            EventKind::Latch if self.has(ACL_EVENT_SYNC) => {
                stream.submit(Op::Signal { word: self.word(), update: WordUpdate::set(1) })?
            }
            _ => {}
        }
        let milestone = Arc::<Milestone>::default();
        stream.submit(Op::Reach(milestone.clone()))?;
        self.set_latest(Record::Queued(milestone));
        Ok(())
    }

    pub fn wait(self: &Arc<Self>, stream: &Arc<Stream>, timeout: Option<Duration>, external: bool) -> Reply {
        self.check_use(Use::Wait, stream, external)?;
        if external {
            let event = self.clone();
            return stream.capturing_lane()?.record(Step::PerLaunch(Box::new(move || {
                let milestone = if let Record::Queued(milestone) = event.latest() { milestone } else { Arc::default() };
                Op::After { milestone, timeout: None }
            })));
        }
        if self.kind != EventKind::Plain && self.flags & !(ACL_EVENT_TIME_LINE | ACL_EVENT_CAPTURE_STREAM_PROGRESS) == 0
        {
            return Err(wrong_event("a stream can wait only for an event with ACL_EVENT_SYNC"));
        }
        let record = self.latest();
        let was_reset = self.state.lock().was_reset;
        if let Record::Captured(recorded) = &record
            && let Some(model) = recorded.open_model()
        {
            return recorded.join(&model, stream);
        }
        let capturing = stream.lane().is_some();
        if capturing && self.kind != EventKind::Ex && !self.has(ACL_EVENT_EXTERNAL) {
            return Err(wrong_event("a capturing stream waits only for Ex events and external ones"));
        }
        let awaiting = |until| Op::Await { word: self.word(), until, then: None, timeout };
        stream.submit(match (self.kind, record) {
            (EventKind::Ipc, _) => awaiting(done_up_to(self.cell.get() >> 32)),
            (_, Record::Queued(_)) if capturing => {
                let message = "the event was recorded outside the capture, so a replay could not wait for it";
                return Err(Rejection::new(ACL_ERROR_RT_CAPTURE_DEPENDENCY, message));
            }
            (_, Record::Queued(milestone)) if !was_reset => Op::After { milestone, timeout },
            (EventKind::Latch, _) => awaiting(WordTest::equals(1)),
            (EventKind::Plain, _) => return Err(bad_value("the event was never recorded; record it first")),
            (EventKind::Ex, _) => return Ok(()),
        })?;
        if matches!(self.kind, EventKind::Plain | EventKind::Latch) {
            self.state.lock().last_wait = Some(runtime()?.sim.streams.end(stream.id));
        }
        Ok(())
    }

    pub fn reset(&self, stream: &Stream) -> Reply {
        self.check_use(Use::Record, stream, false)?;
        let is_latch = self.kind == EventKind::Latch && self.has(ACL_EVENT_SYNC | ACL_EVENT_EXTERNAL);
        if !is_latch && self.kind != EventKind::Plain {
            return Err(wrong_event(
                "only a plain event, or one made by aclrtCreateEventWithFlag with ACL_EVENT_SYNC, is reset",
            ));
        }
        if stream.lane().is_some() && !self.has(ACL_EVENT_EXTERNAL) {
            return Err(wrong_event("a capturing stream resets only ACL_EVENT_EXTERNAL events"));
        }
        stream.submit(Op::Signal { word: self.word(), update: WordUpdate::set(0) })?;
        self.state.lock().was_reset = is_latch;
        Ok(())
    }

    /// The latest record that the host may look at.
    fn milestone(&self) -> Reply<Option<Arc<Milestone>>> {
        if self.has(ACL_EVENT_EXTERNAL) {
            return Err(wrong_event("the host cannot wait for, query or time an ACL_EVENT_EXTERNAL event"));
        }
        match self.latest() {
            Record::Queued(milestone) => Ok(Some(milestone)),
            Record::Captured(recorded) if recorded.open_model().is_some() => Err(Rejection::new(
                ACL_ERROR_RT_EVENT_CAPTURED,
                "the event was recorded in a capture, so it has not run",
            )),
            _ => Ok(None),
        }
    }

    pub fn synchronize(&self, timeout: Option<Duration>) -> Reply {
        ffi::torch::expect_live_queue()?;
        let streams = runtime()?.sim.streams;
        let outcome = match self.milestone()?.and_then(|milestone| milestone.point()) {
            _ if self.kind == EventKind::Ipc => {
                streams.wait_for_cell(&self.cell, done_up_to(self.cell.get() >> 32), timeout)
            }
            Some(point) => streams.wait(point, timeout),
            None => Ok(()),
        };
        outcome.map_err(|error| failure::rejection(&error, ACL_ERROR_RT_EVENT_SYNC_TIMEOUT))
    }

    /// Whether the latest record has run, or `None` if there is none.
    pub fn query(&self) -> Reply<Option<bool>> {
        let streams = runtime()?.sim.streams;
        if self.kind == EventKind::Ipc {
            let queued = done_up_to(self.cell.get() >> 32);
            return Ok(Some(streams.wait_for_cell(&self.cell, queued, Some(Duration::ZERO)).is_ok()));
        }
        Ok(self.milestone()?.and_then(|milestone| milestone.point()).map(|point| streams.poll(point)))
    }

    /// Whether the latest wait for the event has run.
    pub fn waits_are_done(&self) -> Reply<bool> {
        self.milestone()?;
        let last_wait = self.state.lock().last_wait;
        let streams = runtime()?.sim.streams;
        Ok(last_wait.is_none_or(|point| streams.poll(point)))
    }

    /// The latest record, for timing.
    pub fn timed_record(&self) -> Reply<Arc<Milestone>> {
        if self.kind == EventKind::Ipc {
            return Err(wrong_event("an IPC event has no time"));
        }
        self.milestone()?.ok_or_else(|| Rejection::new(ACL_ERROR_RT_INTERNAL_ERROR, "the event was never recorded"))
    }

    /// When `record` ran, from the first event's creation on.
    pub fn time(&self, record: &Milestone) -> Reply<Duration> {
        let code = ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID;
        ensure!(
            self.has(ACL_EVENT_TIME_LINE),
            Rejection::with_code(code),
            "the event was made without ACL_EVENT_TIME_LINE"
        );
        // A program may wait by asking for the time, so this is a query too.
        let streams = runtime()?.sim.streams;
        let time = record.point().filter(|&point| streams.poll(point)).and_then(|_| record.time());
        let time = time.ok_or_else(|| Rejection::new(code, "the event's record has not run; synchronize first"))?;
        Ok(time - origin())
    }
}

/// The zero of timestamps, which on a card is its boot.
fn origin() -> Instant {
    static ORIGIN: OnceLock<Instant> = OnceLock::new();
    *ORIGIN.get_or_init(Instant::now)
}
