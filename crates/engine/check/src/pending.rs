//! Memory that is freed while a task that names it is pending, found at almost no cost.
//!
//! It follows what the host has been told, not what has run, so its answer is the same under every schedule. Where the
//! order cannot be followed cheaply it takes work to be complete, and `--check all` knows better.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use sim::memory::{Memory, Place, Region};
use sim::observe::{Label, TaskInfo};
use sim::stream::{Access, Blocking, Op, Point, StreamId, Word};
use sim::{Call, DeviceId};

use crate::sweeper::Sweeper;

/// The host may poll a write this small to its memory, to learn that the stream got there.
const FLAG_BYTES: usize = 8;
/// A stream's waits and kernels before this many latest count as complete, for a host that never waits.
const REMEMBERED: usize = 4096;

pub fn is_flag(region: &Region) -> bool {
    region.size() <= FLAG_BYTES && !region.place().is_device()
}

/// Whether the host can tell, without a call, that the stream has started `op`, other than by its accesses.
pub fn tells_the_host(op: &Op) -> bool {
    match op {
        Op::Post { .. } => true,
        Op::Signal { word: Word::Memory(region), .. } => is_flag(region),
        _ => false,
    }
}

/// A stream's last task that names a block.
#[derive(Clone, Copy)]
struct Use {
    task: u64,
    call: Call,
    stream: Label,
}

/// A pending task that names a block.
pub struct PendingUser {
    pub call: Call,
    pub stream: Label,
    /// A wait for it has timed out.
    pub is_given_up: bool,
}

/// How much of a stream the host has seen complete.
#[derive(Default)]
struct Progress {
    seen: u64,
    /// The last task of a wait that timed out.
    given_up: u64,
    /// The last task that is noted here.
    last: u64,
    /// Tasks that wait for a position in another stream, in order.
    waits: VecDeque<(u64, Point)>,
    /// Tasks that name their memory only when they run, in order.
    kernels: VecDeque<Use>,
}

#[derive(Default)]
struct Log {
    streams: BTreeMap<StreamId, Progress>,
    /// How many of them have not been seen to their last task.
    unseen: usize,
    /// By block and stream. `None` only starts a search.
    uses: BTreeMap<(u64, Option<StreamId>), Use>,
    sweeper: Sweeper,
    /// The device of the first collective.
    rank: Option<Option<DeviceId>>,
    /// A stream has waited for work that we cannot name, so any completion may tell of all.
    has_hidden_order: bool,
}

#[derive(Default)]
pub struct Pending {
    log: Mutex<Log>,
    /// Whether any task is pending, so that most frees take no lock.
    is_busy: AtomicBool,
}

impl Log {
    /// The stream's progress, with `point` pending in it.
    #[inline]
    fn note(&mut self, point: Point) -> &mut Progress {
        let progress = self.streams.entry(point.stream).or_default();
        self.unseen += usize::from(progress.seen == progress.last);
        progress.last = point.task;
        progress
    }

    #[inline]
    fn add_use(&mut self, stream: StreamId, new: Use, region: &Region, memory: &Memory) {
        if region.block() != 0 {
            self.uses.insert((region.block(), Some(stream)), new);
        } else if region.place() != Place::Pageable {
            self.add_mappings(stream, new, region, memory);
        }
    }

    /// A region of mapped memory names no block, and may run through several.
    #[cold]
    fn add_mappings(&mut self, stream: StreamId, new: Use, region: &Region, memory: &Memory) {
        for block in memory.blocks_of(region) {
            self.uses.insert((block.id, Some(stream)), new);
        }
    }

    fn is_pending(streams: &BTreeMap<StreamId, Progress>, stream: Option<StreamId>, task: u64) -> bool {
        stream.and_then(|stream| streams.get(&stream)).is_some_and(|progress| task > progress.seen)
    }

    /// Takes `point` to be complete, and so all that it waited for.
    fn see(&mut self, point: Point) {
        if self.has_hidden_order {
            return self.see_all();
        }
        let mut sources = Vec::new();
        let mut next = Some(point);
        while let Some(Point { stream, task }) = next {
            if let Some(progress) = self.streams.get_mut(&stream).filter(|it| it.seen < task.min(it.last)) {
                progress.seen = task.min(progress.last);
                self.unseen -= usize::from(progress.seen == progress.last);
                while let Some(&(_, source)) = progress.waits.front().filter(|wait| wait.0 <= task) {
                    sources.push(source);
                    progress.waits.pop_front();
                }
                while progress.kernels.front().is_some_and(|kernel| kernel.task <= task) {
                    progress.kernels.pop_front();
                }
            }
            next = sources.pop();
        }
    }

    fn see_all(&mut self) {
        self.streams.clear();
        self.uses.clear();
        self.unseen = 0;
    }

    #[inline]
    fn queued(&mut self, &TaskInfo { point, stream, call, op }: &TaskInfo, memory: &Memory) {
        match op {
            Op::Reach(_) => {}
            Op::After { milestone, .. } => {
                let Some(source) = milestone.point() else { return };
                let waits = &mut self.note(point).waits;
                waits.push_back((point.task, source));
                if waits.len() > REMEMBERED {
                    let oldest = waits[0].0;
                    self.see(Point { task: oldest, ..point });
                }
            }
            // A signal can reach the host through a copy or another process.
            Op::Post { .. } | Op::Signal { .. } => self.see(point),
            Op::Await { word, .. } => self.has_hidden_order |= !matches!(word, Word::Cell(cell) if !cell.is_shared()),
            _ => {
                let new = Use { task: point.task, call, stream };
                let blocking = op.blocking();
                let kernels = &mut self.note(point).kernels;
                if blocking != Blocking::Never {
                    kernels.drain(..kernels.len().saturating_sub(REMEMBERED));
                    kernels.push_back(new);
                }
                if blocking == Blocking::Peers {
                    self.has_hidden_order |= *self.rank.get_or_insert(stream.device) != stream.device;
                }
                let mut is_visible = false;
                op.for_each_rows(|rows| {
                    let region = rows.access.region();
                    self.add_use(point.stream, new, &region, memory);
                    is_visible |= rows.access.writes() && is_flag(&region);
                });
                if is_visible {
                    self.see(point);
                }
            }
        }
        if self.sweeper.is_due(self.uses.len() + self.streams.len()) {
            self.uses.retain(|&(_, stream), last| Self::is_pending(&self.streams, stream, last.task));
            self.streams.retain(|_, progress| progress.seen < progress.last);
            self.sweeper.swept(self.uses.len() + self.streams.len());
        }
    }

    fn touched(&mut self, point: Point, access: Access) {
        let Some(Progress { kernels, .. }) = self.streams.get(&point.stream) else { return };
        let Ok(index) = kernels.binary_search_by_key(&point.task, |kernel| kernel.task) else { return };
        let kernel = kernels[index];
        let region = access.region();
        // A later task may have named the block already.
        if self.uses.get(&(region.block(), Some(point.stream))).is_none_or(|last| last.task < point.task)
            && region.block() != 0
        {
            self.uses.insert((region.block(), Some(point.stream)), kernel);
        }
        if access.writes() && is_flag(&region) {
            self.see(point);
        }
    }
}

impl Pending {
    #[inline]
    fn change(&self, change: impl FnOnce(&mut Log)) {
        let log = &mut *self.log.lock();
        change(log);
        self.is_busy.store(log.unseen > 0, Relaxed);
    }

    #[inline]
    pub fn is_busy(&self) -> bool {
        self.is_busy.load(Relaxed)
    }

    #[inline]
    pub fn queued(&self, task: &TaskInfo, memory: &Memory) {
        self.change(|log| log.queued(task, memory));
    }

    pub fn touched(&self, point: Point, access: Access) {
        self.change(|log| log.touched(point, access));
    }

    #[inline]
    pub fn seen(&self, point: Point) {
        if self.is_busy() {
            self.change(|log| log.see(point));
        }
    }

    /// The host copies `region` from a device. If that is a flag, it may be polling for the tasks that use its block.
    pub fn host_reads(&self, region: &Region) {
        if region.size() > FLAG_BYTES {
            return;
        }
        self.change(|log| {
            let uses = log.uses.range((region.block(), None)..).take_while(|(key, _)| key.0 == region.block());
            let points = uses.filter_map(|(&(_, stream), last)| Some(Point { stream: stream?, task: last.task }));
            for point in points.collect::<Vec<_>>() {
                log.see(point);
            }
        });
    }

    pub fn give_up(&self, point: Point) {
        if let Some(progress) = self.log.lock().streams.get_mut(&point.stream) {
            progress.given_up = progress.given_up.max(point.task);
        }
    }

    /// Whether a wait for this task has timed out.
    pub fn is_given_up(&self, point: Point) -> bool {
        self.log.lock().streams.get(&point.stream).is_some_and(|progress| point.task <= progress.given_up)
    }

    pub fn assume_all_complete(&self) {
        self.change(Log::see_all);
    }

    pub fn has(&self, point: Point) -> bool {
        Log::is_pending(&self.log.lock().streams, Some(point.stream), point.task)
    }

    /// The call and the stream of a pending task that names its memory only when it runs.
    pub fn kernel(&self, point: Point) -> Option<(Call, Label)> {
        let log = self.log.lock();
        let kernels = &log.streams.get(&point.stream)?.kernels;
        let kernel = kernels[kernels.binary_search_by_key(&point.task, |kernel| kernel.task).ok()?];
        Some((kernel.call, kernel.stream))
    }

    /// Each stream's last pending task that uses memory.
    pub fn last_tasks(&self) -> Vec<(Point, Call, Label)> {
        let log = self.log.lock();
        let users = log.uses.iter().filter_map(|(&(_, stream), task)| Some((stream?, task)));
        let kernels = log.streams.iter().filter_map(|(&stream, progress)| Some((stream, progress.kernels.back()?)));
        let mut tasks: Vec<_> = users.chain(kernels).collect();
        tasks.retain(|&(stream, it)| Log::is_pending(&log.streams, Some(stream), it.task));
        tasks.sort_by_key(|&(stream, it)| (stream, std::cmp::Reverse(it.task)));
        tasks.dedup_by_key(|&mut (stream, _)| stream);
        tasks.into_iter().map(|(stream, it)| (Point { stream, task: it.task }, it.call, it.stream)).collect()
    }

    /// Forgets the uses of `block`, and gives a task among them that is pending, if possible one that is not given up.
    pub fn take_user(&self, block: u64) -> Option<PendingUser> {
        let log = &mut *self.log.lock();
        let mut user: Option<PendingUser> = None;
        while let Some((&key, &last)) = log.uses.range((block, None)..).next().filter(|(key, _)| key.0 == block) {
            log.uses.remove(&key);
            if let Some(progress) = key.1.and_then(|stream| log.streams.get(&stream))
                && last.task > progress.seen
                && user.as_ref().is_none_or(|user| user.is_given_up)
            {
                let is_given_up = last.task <= progress.given_up;
                user = Some(PendingUser { call: last.call, stream: last.stream, is_given_up });
            }
        }
        user
    }
}
