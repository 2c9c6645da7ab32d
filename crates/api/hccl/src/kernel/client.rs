//! The state behind one `AscendC::Hccl` object: its prepared tasks, and how far each is committed, run and waited for.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use ascend::mc2::{CcBlob, Tiling};
use check::{FindingKind, Severity};
use sim::stream::{Access, Point};

use super::rounds::{EvenTask, RoundPlan, UnevenTask};
use super::server::{KernelServer, read_tiling};
use super::writes::{BatchItem, WindowWrite};
use crate::failure::{self, fatal};
use crate::prelude::*;

const MAX_HANDLES: usize = 63;
const NO_COMMUNICATION: u8 = 1;

/// One prepared task. It is committed, run and waited for in units: a round, or some steps of one.
struct PreparedTask {
    plan: Arc<RoundPlan>,
    units: u32,
    committed: u32,
    done: u32,
    waited: u32,
    /// Steps that `Iterate` has listed.
    listed: u32,
}

/// How far a task has got, in units.
#[derive(Clone, Copy)]
pub struct TaskProgress {
    pub units: u32,
    pub committed: u32,
    pub done: u32,
    pub step_size: Option<u32>,
}

pub struct KernelClient {
    pub server: Arc<KernelServer>,
    tiling: Tiling,
    /// The index of the blob in force for each op.
    bound: BTreeMap<u32, usize>,
    tasks: Vec<PreparedTask>,
    is_finalized: bool,
    /// The launch that opened it. The kernel's own threads run no task.
    launch: Option<Point>,
    /// A unit has failed, so later ones may have wrong inputs.
    has_failed: bool,
    /// What the units have used, if the launch checks that itself. Otherwise the checks of streams are told.
    pub used: Option<Vec<Access>>,
}

impl KernelClient {
    pub fn open(server: Arc<KernelServer>, tiling: Addr) -> Reply<Self> {
        let tiling = read_tiling("tiling", tiling)?;
        Ok(Self {
            server,
            tiling,
            bound: BTreeMap::new(),
            tasks: Vec::new(),
            is_finalized: false,
            launch: sim::observe::running(),
            has_failed: false,
            used: None,
        })
    }

    pub fn queues(&self) -> u16 {
        if self.server.rules.kernels.has_steps { self.tiling.init.queue_num } else { 0 }
    }

    /// Whether the tiling's debug mode turns communication off.
    pub fn is_silent(&self) -> bool {
        self.tiling.init.debug_mode == NO_COMMUNICATION && !self.server.rules.kernels.has_ccu
    }

    pub fn bind(&mut self, offset: u64) -> Reply {
        let offsets = &self.tiling.init.offsets;
        let index = offsets.iter().position(|&known| u64::from(known) == offset);
        let index = index
            .ok_or_else(|| invalid(format!("offset is {offset}, and the init blob has cc blobs at {offsets:?}")))?;
        self.bound.insert(self.tiling.tasks[index].op.0 as u32, index);
        Ok(())
    }

    fn blob(&self, op: HcclCMDType) -> Reply<&CcBlob> {
        ensure!(!self.is_finalized, invalid, "the object was finalized");
        ensure!(self.tasks.len() < MAX_HANDLES, invalid, "an object takes at most {MAX_HANDLES} tasks");
        let unbound =
            || invalid(format!("no cc blob with the opType {op:?} is bound; call SetCcTilingV2 with one first"));
        let blob = &self.tiling.tasks[*self.bound.get(&(op.0 as u32)).ok_or_else(unbound)?];
        if self.server.rules.kernels.checks_group_name && blob.group != self.server.name {
            let named = ascend::mc2::quoted(&blob.group);
            let own = ascend::mc2::quoted(&self.server.name);
            return fatal(Err(invalid(format!(
                "the cc blob names the group {named}, and the context is that of {own}"
            ))));
        }
        Ok(blob)
    }

    fn add(&mut self, plan: RoundPlan, repeat: u8, commits: bool) -> Reply<i8> {
        ensure!(repeat > 0, invalid, "repeat is 0");
        let units = u32::from(repeat) * plan.units_per_round();
        self.tasks.push(PreparedTask {
            plan: Arc::new(plan),
            units,
            committed: if commits { units } else { 0 },
            done: 0,
            waited: 0,
            listed: 0,
        });
        Ok(self.tasks.len() as i8 - 1)
    }

    pub fn prepare_even(&mut self, task: &EvenTask, repeat: u8, commits: bool) -> Reply<i8> {
        self.add(task.plan(&self.server, self.blob(task.op)?, repeat)?, repeat, commits)
    }

    pub fn prepare_uneven(&mut self, task: &UnevenTask, repeat: u8, commits: bool) -> Reply<i8> {
        self.add(task.plan(&self.server, self.blob(HcclCMDType::HCCL_CMD_ALLTOALLV)?)?, repeat, commits)
    }

    pub fn prepare_window_write(&mut self, task: WindowWrite, commits: bool) -> Reply<i8> {
        self.blob(HcclCMDType::HCCL_CMD_HALF_ALLTOALLV)?;
        let rules = self.server.rules;
        ensure!(rules.kernels.has_ccu, not_supported, "{} has no AlltoAllvWrite", rules.product.title);
        self.add(RoundPlan::WindowWrite(task), 1, commits)
    }

    /// Runs at once: the kernel may next poll its own window for a peer's answer, and never wait.
    pub fn batch_write(&mut self, items: Addr, count: u32, queue: u16) -> Reply<i8> {
        self.blob(HcclCMDType::HCCL_CMD_BATCH_WRITE)?;
        self.check_queue(queue)?;
        let plan = RoundPlan::BatchWrite(BatchItem::batch(&self.server, items, count)?);
        if self.queues() > 0 {
            let outcome = self.run_unit(&plan, 0);
            self.has_failed |= outcome.is_err();
            return outcome.map(|()| 0);
        }
        let handle = self.add(plan, 1, true)?;
        self.run_committed(self.tasks.len()).map(|()| handle)
    }

    pub fn check_queue(&self, queue: u16) -> Reply {
        let last = self.queues().max(1) - 1;
        ensure!(queue <= last, invalid, "queueID is {queue}, and may be at most {last}");
        Ok(())
    }

    fn index(&self, handle: i8) -> Reply<usize> {
        ensure!(!self.is_finalized, invalid, "the object was finalized");
        let index = usize::try_from(handle).ok().filter(|&index| index < self.tasks.len());
        index.ok_or_else(|| invalid(format!("the handle is {handle}, which this object did not give")))
    }

    pub fn commit(&mut self, handle: i8) -> Reply {
        if self.queues() > 0 {
            return Ok(());
        }
        let index = self.index(handle)?;
        let task = &mut self.tasks[index];
        let rules = self.server.rules;
        let is_harmless = task.committed < task.units || !rules.kernels.has_ccu;
        ensure!(is_harmless, invalid, "all {} rounds of task {handle} are committed already", task.units);
        task.committed = task.units.min(task.committed + 1);
        Ok(())
    }

    pub fn wait(&mut self, handle: i8) -> Reply {
        if self.queues() > 0 {
            return Ok(());
        }
        let index = self.index(handle)?;
        let PreparedTask { waited, committed, .. } = self.tasks[index];
        ensure!(
            waited < committed,
            invalid,
            "this is wait {} for task {handle}, after {committed} commits",
            waited + 1
        );
        self.finish(index, waited + 1)
    }

    pub fn progress(&self, index: usize) -> Option<TaskProgress> {
        let PreparedTask { ref plan, units, committed, done, .. } = *self.tasks.get(index)?;
        Some(TaskProgress { units, committed, done, step_size: plan.step_size() })
    }

    /// The task of the unit that the server would run next, if that is committed.
    pub fn next_task(&self) -> Option<usize> {
        let index = self.tasks.iter().position(|task| task.done < task.units)?;
        (self.tasks[index].done < self.tasks[index].committed).then_some(index)
    }

    /// The peer in a stepped task's `step`: the source, or the destination.
    pub fn peer_in(&self, step: u32, is_source: bool) -> u16 {
        let (rank, size) = (self.server.group.rank(), self.server.group.size());
        (if is_source { (rank + size - step % size) % size } else { (rank + step) % size }) as u16
    }

    /// The units that are done. Those that are committed run now, so that polling ends.
    pub fn query(&mut self, handle: i8) -> Reply<u32> {
        if self.queues() > 0 {
            return Ok(0);
        }
        let index = self.index(handle)?;
        self.run_committed(index + 1).map(|()| self.tasks[index].done)
    }

    /// The peers of a stepped task's next steps: the sources, once their data is here, or the destinations.
    pub fn iterate(&mut self, handle: i8, count: u16, waits: bool) -> Reply<Vec<u16>> {
        let index = self.index(handle)?;
        let task = &mut self.tasks[index];
        let step_size = task.plan.step_size().ok_or_else(|| invalid(format!("task {handle} has no stepSize")))?;
        let steps = task.listed..task.listed + u32::from(count);
        if steps.end > task.units * step_size {
            return Ok(Vec::new());
        }
        task.listed = steps.end;
        if waits {
            self.finish(index, steps.end.div_ceil(step_size))?;
        }
        Ok(steps.map(|step| self.peer_in(step, waits)).collect())
    }

    /// Without `waits`, rounds that were never committed are left alone.
    pub fn finalize(&mut self, waits: bool) -> Reply {
        if std::mem::replace(&mut self.is_finalized, true) {
            return Ok(());
        }
        match self.tasks.last() {
            Some(last) if waits => self.finish(self.tasks.len() - 1, last.units),
            _ => self.run_committed(self.tasks.len()),
        }
    }

    /// Runs a task up to `units`. The server takes tasks in order, so all before it must end first.
    fn finish(&mut self, index: usize, units: u32) -> Reply {
        let needed = |other: usize| if other == index { units } else { self.tasks[other].units };
        if let Some(stuck) = (0..=index).find(|&other| self.tasks[other].committed < needed(other) && !self.is_silent())
        {
            let PreparedTask { committed, units, .. } = self.tasks[stuck];
            let message = format!(
                "the kernel waits for task {index}, which cannot end while only {committed} of the {units} rounds of \
                 task {stuck} are committed; tasks run in the order in which they were prepared"
            );
            failure::report(FindingKind::Deadlock, Severity::Error, message.clone());
            return Err(refuse(HcclResult::HCCL_E_TIMEOUT, message));
        }
        self.run_committed(index)?;
        self.tasks[index].waited = self.tasks[index].waited.max(units);
        self.run_up_to(index, units)
    }

    /// Runs the first `count` tasks as far as the server could.
    fn run_committed(&mut self, count: usize) -> Reply {
        for index in 0..count {
            let PreparedTask { committed, units, .. } = self.tasks[index];
            self.run_up_to(index, committed)?;
            if committed < units {
                break;
            }
        }
        Ok(())
    }

    pub fn run_up_to(&mut self, index: usize, units: u32) -> Reply {
        while self.tasks[index].done < units {
            self.tasks[index].done += 1;
            let task = &self.tasks[index];
            let outcome = self.run_unit(&task.plan.clone(), task.done - 1);
            self.has_failed |= outcome.is_err();
            outcome?;
        }
        Ok(())
    }

    fn run_unit(&mut self, plan: &RoundPlan, unit: u32) -> Reply {
        if self.is_silent() {
            return Ok(());
        }
        let stopped = |why: String| refuse(HcclResult::HCCL_E_INTERNAL, format!("the task moved no data, since {why}"));
        if self.has_failed {
            return Err(stopped("an earlier one failed".to_owned()).quiet());
        }
        // Ranks match rounds by their order, and nothing says how many of them the failure has cost this rank.
        if let Some(why) = self.earlier_failure()? {
            self.server.group.abandon("gave up its kernels' tasks after a failure of its own");
            return Err(stopped(why));
        }
        let Self { server, used, .. } = self;
        if !matches!(plan, RoundPlan::BatchWrite(_)) {
            server.offer_round();
            server.rounds.fetch_add(1, Relaxed);
        }
        let outcome = plan.run(server, unit, &mut |access| match used {
            Some(used) => used.push(access),
            None => sim::observe::running().into_iter().for_each(|task| server.memory.touch(task, access)),
        });
        if outcome.is_err() && !plan.fails_on_all_ranks() {
            self.server.group.abandon("could not do a task of its kernel");
        }
        outcome
    }

    /// What has failed in this kernel, or before it.
    fn earlier_failure(&self) -> Reply<Option<String>> {
        if let Some(reason) = ascend::kernel_fault::own_fault() {
            return Ok(Some(reason));
        }
        let streams = runtime()?.sim.streams;
        Ok(self.launch.and_then(|launch| streams.missed_before(launch)).map(|missed| missed.to_string()))
    }
}
