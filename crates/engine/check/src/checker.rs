//! The observer that turns the simulator's events into findings.

use std::collections::VecDeque;
use std::ops::Range;

use input::options::CheckLevel;
use parking_lot::Mutex;
use sim::Call;
use sim::memory::{AccessError, Addr, Block, Memory, Region};
use sim::observe::{Label, Observation, Observer, TaskInfo, running};
use sim::stream::{Blocking, ExecutionError, Op, Point, Scheduler};

use crate::deep::Deep;
use crate::kernel_use::KernelUse;
use crate::leaks::Leftover;
use crate::pending::{Pending, PendingUser};
use crate::pools::{Pools, User};
use crate::tensors::{GraphTensors, Tensors};
use crate::{Advisor, Finding, FindingKind, Severity, access, deadlock, torch};

pub struct Checker {
    report: Box<dyn Fn(&Finding) + Send + Sync>,
    advisor: Advisor,
    pending: Pending,
    pools: Mutex<Pools>,
    tensors: Mutex<Tensors>,
    /// Under `--check all`.
    deep: Option<Deep>,
    /// The latest blocks whose free was reported, so that their tasks fail without a second report.
    reported_frees: Mutex<VecDeque<u64>>,
}

impl Checker {
    pub fn new(level: CheckLevel, advisor: Advisor, report: impl Fn(&Finding) + Send + Sync + 'static) -> Self {
        let deep = (level == CheckLevel::All).then(|| Deep::new(advisor));
        Self {
            report: Box::new(report),
            advisor,
            pending: Pending::default(),
            pools: Mutex::default(),
            tensors: Mutex::default(),
            deep,
            reported_frees: Mutex::default(),
        }
    }

    /// Reports the mistake behind a failed access by `call`, or by its task on `stream`.
    #[cold]
    pub fn access_failed(&self, error: &AccessError, call: Call, stream: Option<Label>, memory: &Memory) {
        let is_known = matches!(error, AccessError::Freed(stale) if stream.is_some()
            && memory.past_lifetime(*stale).is_some_and(|past| self.reported_frees.lock().contains(&past.block.id)));
        if !is_known && let Some(finding) = access::failed(error, call, stream, memory, self.advisor) {
            let is_freed = matches!(error, AccessError::Freed(_));
            self.report_use(finding, is_freed && running().is_some_and(|task| self.pending.is_given_up(task)));
        }
    }

    /// Working programs, the vendor's samples among them, free the memory of work that they have given up waiting for.
    fn report_use(&self, mut finding: Finding, is_given_up: bool) {
        if is_given_up && self.deep.is_none() {
            finding.severity = Severity::Warning;
        }
        (self.report)(&finding);
    }

    /// Whether races and unwritten bytes are looked for.
    pub fn is_deep(&self) -> bool {
        self.deep.is_some()
    }

    /// The parts of `region` that nothing has written, as offsets. There are none unless [`Self::is_deep`].
    pub fn unwritten(&self, region: &Region, memory: &Memory) -> Vec<Range<usize>> {
        self.deep.as_ref().map_or_else(Vec::new, |deep| deep.unwritten(region, memory))
    }

    /// Notes what a compiled kernel, which is the running `task`, has done with device memory.
    pub fn kernel_used(&self, task: Point, used: KernelUse, memory: &Memory) {
        if let KernelUse::Access(access) = used {
            self.pending.touched(task, access);
            if memory.has_pools() {
                self.observe_for_tensors(&Observation::Touched(task, access));
            }
        }
        if let Some(deep) = &self.deep {
            deep.kernel_used(task, used, memory, &self.report);
        }
    }

    /// Does what was put off while locks were held. This thread is about to return to the program.
    #[inline]
    pub fn catch_up(&self, memory: &Memory) {
        if let Some(deep) = &self.deep {
            deep.catch_up(memory, &self.report);
        }
    }

    /// Reports the mistakes of the tasks that never started.
    pub fn finish(&self, scheduler: &Scheduler, memory: &Memory) {
        let unstarted = scheduler.unstarted();
        for &(point, stream, call, ref op) in &unstarted {
            if let Op::Work(work) = op {
                self.check_arguments(work.arguments(), TaskInfo { point, stream, call, op }, memory);
            }
        }
        let Some(deep) = &self.deep else { return };
        let tasks: Vec<_> =
            unstarted.iter().map(|&(point, stream, call, ref op)| TaskInfo { point, stream, call, op }).collect();
        for TaskInfo { call, stream, op, .. } in deep.finish(&tasks, memory, &self.report) {
            op.for_each_rows(|rows| {
                let region = rows.access.region();
                if !memory.is_live(&region)
                    && let Err(error) = memory.bytes(&region)
                {
                    self.access_failed(&error, call, Some(stream), memory);
                }
            });
        }
    }

    /// A kernel that never ran has named no memory, so its arguments must tell whether that was freed under it.
    fn check_arguments(&self, arguments: &[u8], task: TaskInfo, memory: &Memory) {
        for word in arguments.as_chunks().0 {
            if let Some(error) = memory.stale_access(usize::from_ne_bytes(*word))
                && let Some(finding) = access::failed(&error, task.call, Some(task.stream), memory, self.advisor)
            {
                self.report_use(finding, self.pending.is_given_up(task.point));
            }
        }
    }

    /// Where each stream's pending work ends.
    pub fn pending_work(&self) -> Vec<Point> {
        self.pending.last_tasks().into_iter().map(|(point, ..)| point).collect()
    }

    /// Reports the work that a test leaves pending, beyond what was so `before` it. That then runs, so that its own
    /// mistakes count for this test and not for the next.
    pub fn end_test(&self, before: &[Point], scheduler: &'static Scheduler, memory: &Memory) {
        let mut tasks = self.pending.last_tasks();
        tasks.retain(|(point, ..)| !before.iter().any(|old| old.stream == point.stream && old.task >= point.task));
        // PyTorch's tensors stay valid under their work, so its users need not wait for results that they do not read.
        for &(_, call, stream) in tasks.iter().filter(|(_, call, _)| !torch::is_caller(call.site)) {
            let message = format!("the test ended while a task on {stream} was pending");
            let finding = Finding::new(FindingKind::UnfinishedWork, Severity::Warning, call.name, message);
            let fix = format!("{} before the test ends", self.advisor.about(call).synchronize);
            (self.report)(&finding.with("queued", call, Some(stream)).fixed_by(fix));
        }
        scheduler.run_unblocked(tasks.iter().map(|&(point, ..)| point));
        // A query that answers "complete" orders that work before all that follows.
        tasks.iter().for_each(|&(point, ..)| _ = scheduler.poll(point));
        self.deep.iter().for_each(Deep::confirm_doubts);
        self.catch_up(memory);
    }

    /// Runs the pending work, so that its mistakes are found now. The host has not waited for it by that.
    pub fn run_pending(&self, scheduler: &'static Scheduler, memory: &Memory) {
        scheduler.run_unblocked(self.pending_work());
        self.deep.iter().for_each(Deep::confirm_doubts);
        self.catch_up(memory);
    }

    /// The current call declares `region` a block of the program's own pool.
    pub fn declare_pool_block(&self, region: Region, memory: &Memory) -> Result<(), Box<Finding>> {
        memory.note_pool();
        self.pools.lock().declare(region, memory)
    }

    /// The current call frees such a block. With `is_ordered`, queued tasks may still use it.
    pub fn free_pool_block(&self, addr: Addr, is_ordered: bool) -> Result<(), Box<Finding>> {
        let finding = self.pools.lock().free(addr, is_ordered, &self.pending, self.advisor)?;
        finding.iter().for_each(&self.report);
        Ok(())
    }

    pub fn pool_leftovers(&self) -> Vec<Leftover> {
        self.pools.lock().leftovers()
    }

    /// PyTorch's allocator gives `region` to a tensor. `is_graphs` says that a capture is open.
    pub fn tensor_allocated(&self, region: Region, is_graphs: bool, memory: &Memory) {
        memory.note_pool();
        self.tensors.lock().allocated(region, is_graphs);
        // A graph's tensors pass from one to the next at each replay, and not when they are allocated.
        if let Some(deep) = self.deep.as_ref().filter(|_| !is_graphs) {
            deep.tensor_allocated(region, memory);
        }
    }

    pub fn tensor_freed(&self, addr: Addr) {
        self.tensors.lock().freed(addr);
    }

    /// The current call adds `op` to a graph, which then needs the tensors that it uses.
    pub fn captured(&self, op: &Op, graph: &mut GraphTensors) {
        self.tensors.lock().captured(op, graph);
    }

    #[inline(never)]
    fn observe_for_tensors(&self, event: &Observation) {
        let mut tensors = self.tensors.lock();
        let mut findings = Vec::new();
        match *event {
            // A graph's tasks have the calls that captured them, and are judged by its `GraphTensors`.
            Observation::Queued(task) if task.call == Call::current() => {
                findings = tensors.check(task.op, task.call, Some(task.stream));
                tensors.launched(&task);
            }
            Observation::Performing(op, call) if running().is_none() => findings = tensors.check(op, call, None),
            // At the default level a kernel names only whole segments.
            Observation::Touched(point, access) if self.is_deep() => findings.extend(tensors.touched(point, access)),
            Observation::Freed(block) => tensors.segment_freed(block),
            Observation::Closed(stream, _) => tensors.stream_closed(stream),
            _ => {}
        }
        drop(tensors);
        findings.iter().for_each(&self.report);
    }

    #[inline(never)]
    fn observe_for_pools(&self, event: &Observation, memory: &Memory) {
        let check = |region, user| {
            let finding = self.pools.lock().access(region, user, memory);
            finding.iter().for_each(&self.report);
        };
        match *event {
            Observation::Queued(TaskInfo { point, stream, call, op }) => {
                op.for_each_rows(|rows| {
                    check(rows.access.region(), User { call, task: Some((point, stream)), is_late: false })
                });
            }
            Observation::Performing(op, call) if running().is_none() => {
                op.for_each_rows(|rows| check(rows.access.region(), User { call, task: None, is_late: false }));
            }
            Observation::Touched(point, access) => {
                let (call, stream) = self.pending.kernel(point).unzip();
                let task = stream.map(|stream| (point, stream));
                check(access.region(), User { call: call.unwrap_or_else(Call::current), task, is_late: true });
            }
            Observation::Freed(block) | Observation::MarkedInternal(block) => self.pools.lock().arena_freed(block),
            _ => {}
        }
    }

    fn freed(&self, block: &Block, memory: &Memory) {
        const REMEMBERED: usize = 512;
        let user = self.pending.take_user(block.id);
        // A free from inside a task is the runtime's own, of memory that no later task needs.
        if running().is_some() {
            return;
        }
        let unseen_user = || {
            let (call, stream) = self.deep.as_ref()?.unseen_user_of(block)?;
            Some(PendingUser { call, stream, is_given_up: false })
        };
        let Some(PendingUser { call, stream, is_given_up }) = user.or_else(unseen_user) else {
            if let Some(deep) = &self.deep {
                deep.freed_unnoticed(block, memory);
            }
            return;
        };
        let mut reported_frees = self.reported_frees.lock();
        reported_frees.truncate(REMEMBERED - 1);
        reported_frees.push_front(block.id);
        drop(reported_frees);
        self.report_use(access::freed_while_pending(block, call, stream, memory, self.advisor), is_given_up);
    }

    #[inline(never)]
    fn observe_in_full(&self, event: &Observation, memory: &Memory) {
        let end_of = |stream| Point { stream, task: u64::MAX };
        match *event {
            Observation::Queued(ref task) => {
                self.pending.queued(task, memory);
                // A kernel follows bare addresses, and must not find another block there.
                if task.op.blocking() == Blocking::Program {
                    memory.hold_back_freed(true);
                }
            }
            Observation::HostRead(region) => self.pending.host_reads(&region),
            Observation::Touched(point, access) => self.pending.touched(point, access),
            // A free after polling is no mistake, since the task is over once its data is there.
            Observation::Seen(point) | Observation::Polled(point) => {
                self.pending.seen(point);
                if !self.pending.is_busy() {
                    memory.hold_back_freed(false);
                }
            }
            Observation::GaveUp(point) => self.pending.give_up(point),
            Observation::CellSeen(_) => self.pending.assume_all_complete(),
            Observation::Dropped(stream) => self.pending.seen(end_of(stream)),
            Observation::Closed(stream, label) if label.lane == 0 => self.pending.seen(end_of(stream)),
            Observation::Freed(block) => self.freed(block, memory),
            Observation::MarkedInternal(block) => _ = self.pending.take_user(block.id),
            Observation::Failed(failure, stream) => {
                if let ExecutionError::Memory(error) = &failure.error {
                    self.access_failed(error, failure.call, Some(stream), memory);
                }
            }
            // No thread can go on, so none is kept waiting for the scheduler's lock.
            Observation::Deadlock(stuck) => (self.report)(&deadlock::report(stuck)),
            Observation::SuspectedDeadlock(stuck) => (self.report)(&deadlock::suspect(stuck)),
            _ => {}
        }
        if memory.has_pools() {
            self.observe_for_pools(event, memory);
            self.observe_for_tensors(event);
        }
        if let Some(deep) = &self.deep {
            deep.observe(event, memory, &self.report);
        }
    }
}

impl Observer for Checker {
    /// The default level's common cases end here, in a few instructions.
    fn observe(&self, event: &Observation, memory: &Memory) {
        match *event {
            _ if self.deep.is_some() || memory.has_pools() => self.observe_in_full(event, memory),
            Observation::Freed(_) | Observation::HostRead(_) if !self.pending.is_busy() => {}
            Observation::Queued(TaskInfo { op: Op::Reach(_), .. }) => {}
            _ => self.observe_in_full(event, memory),
        }
    }

    fn wants_details(&self) -> bool {
        self.deep.is_some()
    }
}
