//! What `--check all` adds: races, and reads of bytes that were never written.
//!
//! Most events come with the scheduler's lock held, and only change the [`State`]. Checksums and reports wait in a
//! backlog, which a thread works off when it holds no lock: before it moves bytes, and before it returns to the program.

mod accesses;
mod clock;
mod downloads;
mod events;
mod intervals;
mod marker;
mod order;
mod padding;
mod pinned;
mod race;
mod recycled;
mod shadow;
mod shape;
mod state;
mod unstarted;
mod unwritten;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Release, Ordering::SeqCst};
use std::time::Duration;

use marker::Markers;
use parking_lot::Mutex;
use pinned::{Prepared, Watch};
use sim::Call;
use sim::memory::{Block, Memory, Place, Region};
use sim::observe::{Label, Observation, TaskInfo};
use sim::stream::{Access, Op, Point, StreamId, Word};
use state::State;
use unwritten::Fate;

use crate::advice::Advisor;
use crate::kernel_use::KernelUse;
use crate::{Finding, torch};

/// How long a thread waits for another's reports. That one may be waiting for the loader's lock, which this one holds.
const REPORT_TIMEOUT: Duration = Duration::from_secs(5);

pub type Report<'a> = &'a dyn Fn(&Finding);

#[derive(Default)]
struct Backlog {
    watches: Vec<Watch>,
    findings: Vec<Finding>,
}

struct MarkedView {
    markers: Markers,
    call: Call,
    stream: Option<Label>,
}

#[derive(Default)]
pub struct Deep {
    advisor: Advisor,
    state: Mutex<State>,
    /// The process is ending, and the state has gone ahead of the streams.
    is_finished: AtomicBool,
    /// Whether the state has checksums that a call must forget or take before it returns. Most calls leave none.
    has_checksums_due: AtomicBool,
    backlog: Mutex<Backlog>,
    /// The items in the backlog, and those that a thread is working on.
    unfinished: AtomicUsize,
    /// Held by that thread, so that no other goes on before it is done.
    comparing: Mutex<()>,
    reporting: Mutex<()>,
    /// The views of each stream's running stand-in.
    marked: Mutex<BTreeMap<StreamId, Vec<MarkedView>>>,
}

impl Deep {
    pub fn new(advisor: Advisor) -> Self {
        Self { advisor, state: Mutex::new(State::new(advisor)), ..Self::default() }
    }

    /// Changes the state, and moves what that leaves to do into the backlog.
    fn change<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        let state = &mut *self.state.lock();
        let result = change(state);
        self.has_checksums_due.store(state.pinned.has_checksums_due(), Release);
        let count = state.pinned.ended.len() + state.findings.len();
        if count > 0 {
            self.unfinished.fetch_add(count, SeqCst);
            let backlog = &mut *self.backlog.lock();
            backlog.watches.append(&mut state.pinned.ended);
            backlog.findings.append(&mut state.findings);
        }
        result
    }

    /// A task that has used `block`, and that the host has not seen complete.
    pub fn unseen_user_of(&self, block: &Block) -> Option<(Call, Label)> {
        self.state.lock().unseen_user_of(block)
    }

    /// The host frees `block`, and no task is known to use it.
    pub fn freed_unnoticed(&self, block: &Block, memory: &Memory) {
        self.state.lock().freed_unnoticed(block, memory);
    }

    pub fn tensor_allocated(&self, region: Region, memory: &Memory) {
        self.state.lock().tensor_allocated(region, memory);
    }

    /// All queued work that can run has run, so nothing is left to excuse a read of unwritten bytes.
    pub fn confirm_doubts(&self) {
        self.change(|state| state.findings.extend(state.doubts.confirm(u64::MAX)));
    }

    pub fn observe(&self, event: &Observation, memory: &Memory, report: Report) {
        if self.is_finished.load(SeqCst) {
            return;
        }
        match *event {
            Observation::Submitting(op) => return self.prepare(op, memory),
            Observation::Allocated(block) => padding::mark(block, memory),
            Observation::Resuming => return self.work_off(memory, report),
            Observation::Touched(point, Access::Write(view)) => self.mark(point, view, memory),
            _ => {}
        }
        self.change(|state| {
            if !self.is_finished.load(SeqCst) {
                state.observe(event, memory);
            }
        });
        match *event {
            Observation::Performing(..) | Observation::Touched(..) => self.work_off(memory, report),
            Observation::Ran(point) => {
                self.read_markers(point, memory, report);
                // Inside a call this can wait, since the host may be about to see the copy complete.
                if Call::current().site == 0 {
                    self.catch_up(memory, report);
                }
            }
            // The word changes before the scheduler's lock is released.
            Observation::Started(TaskInfo { op: Op::Signal { word: Word::Memory(word), .. }, .. })
                if !matches!(word.place(), Place::Device(_)) =>
            {
                self.compare(memory);
            }
            _ => {}
        }
    }

    pub fn unwritten(&self, region: &Region, memory: &Memory) -> Vec<Range<usize>> {
        self.state.lock().unwritten_in(region, memory)
    }

    pub fn kernel_used(&self, task: Point, used: KernelUse, memory: &Memory, report: Report) {
        if !self.is_finished.load(SeqCst) {
            self.change(|state| state.kernel_used(task, used, memory));
            self.work_off(memory, report);
        }
    }

    /// Takes the checksums that `op` will be queued with.
    fn prepare(&self, op: &Op, memory: &Memory) {
        let accesses = pinned::watched(op, memory);
        let call = Call::current();
        let depth = (&raw const call).addr();
        let is_download = || accesses.iter().any(|access| access.writes()) || pinned::flag(op).is_some();
        if torch::is_caller(call.site) && is_download() && !self.state.lock().downloads.knows_stack(&call, depth) {
            let is_new = downloads::is_making_tensor(&call);
            self.state.lock().downloads.learn_stack(&call, depth, is_new);
        }
        if accesses.is_empty() {
            return;
        }
        let (host, prunings) = self.change(|state| (state.order.snapshot(0), state.prunings));
        for region in accesses.into_iter().map(Access::region) {
            let prepared = Prepared { checksum: pinned::checksum(&region, memory), host: host.clone(), prunings };
            self.change(|state| state.pinned.prepare(&region, prepared));
        }
    }

    /// Does all that was put off. This thread is about to leave memory to the program.
    #[inline]
    pub fn catch_up(&self, memory: &Memory, report: Report) {
        if self.has_checksums_due.load(SeqCst) {
            self.take_checksums(memory);
        }
        self.work_off(memory, report);
    }

    fn take_checksums(&self, memory: &Memory) {
        let tickets = self.change(|State { pinned, .. }| {
            pinned.forget_prepared();
            let mut tickets = std::mem::take(&mut pinned.unhashed);
            tickets.retain(|&ticket| pinned.watch(ticket).is_some());
            tickets
        });
        for ticket in tickets {
            let checksum = pinned::checksum(&ticket.region, memory);
            self.state.lock().hashed(ticket, checksum, memory);
        }
    }

    fn compare(&self, memory: &Memory) {
        let _turn = self.comparing.lock();
        let watches = std::mem::take(&mut self.backlog.lock().watches);
        for watch in watches {
            match watch.compare(memory, self.advisor) {
                Some(finding) => self.backlog.lock().findings.push(finding),
                None => _ = self.unfinished.fetch_sub(1, SeqCst),
            }
        }
    }

    fn work_off(&self, memory: &Memory, report: Report) {
        if self.unfinished.load(SeqCst) > 0 {
            self.compare(memory);
        }
        if self.unfinished.load(SeqCst) > 0 {
            let _turn = self.reporting.try_lock_for(REPORT_TIMEOUT);
            let findings = std::mem::take(&mut self.backlog.lock().findings);
            findings.iter().for_each(report);
            self.unfinished.fetch_sub(findings.len(), SeqCst);
        }
    }

    fn mark(&self, point: Point, view: Region, memory: &Memory) {
        let Some((call, stream, parts)) = self.state.lock().unwritten_in_view(point, &view, memory) else { return };
        if let Some(markers) = Markers::place(view, &parts, memory) {
            self.marked.lock().entry(point.stream).or_default().push(MarkedView { markers, call, stream });
        }
    }

    fn read_markers(&self, point: Point, memory: &Memory, report: Report) {
        let views = self.marked.lock().remove(&point.stream).unwrap_or_default();
        for MarkedView { markers, call, stream } in views {
            let parts = markers.computed_with(memory);
            let fate = Fate::ComputedWith;
            let lifetime = || memory.lifetime(markers.view.addr());
            if let Some(finding) = unwritten::report(markers.view, &parts, fate, (call, stream), lifetime, self.advisor)
            {
                report(&finding);
            }
        }
    }

    /// Checks the `tasks` that never started. Returns the tasks that could have run.
    pub fn finish<'a>(&self, tasks: &[TaskInfo<'a>], memory: &Memory, report: Report) -> Vec<TaskInfo<'a>> {
        let could_run = self.change(|state| {
            self.is_finished.store(true, SeqCst);
            let could_run = state.finish(tasks, memory);
            // The program may have unmapped memory that it had registered.
            state.pinned.ended.retain(|watch| watch.access.region().check_exists().is_ok());
            could_run
        });
        self.work_off(memory, report);
        could_run
    }
}
