//! The `Hccl` calls of a launch's cores. Every core makes them, and counts its own handles, commits and waits. Only the
//! one that the class's configuration names sends tasks, and all wait for those.

use std::collections::BTreeMap;
use std::rc::Rc;

use check::FindingKind;
use kernel::{Mistake, Occasion, Outcome, Peers, Pipe, Server, Step, Stop};
use sim::Call;
use sim::stream::Computing;

use super::session::{Gate, Session};
use super::windows::LaunchPeers;
use crate::kernel::{EvenTask, KernelClient, UnevenTask};
use crate::prelude::*;

const FAILED: i64 = -1;

pub enum TaskRequest {
    Even(EvenTask),
    Uneven(UnevenTask),
    BatchWrite { items: Addr, count: u32, queue: u16 },
}

/// One core's counts for a handle, in units. `listed` is in steps.
#[derive(Default)]
struct Counts {
    committed: u32,
    waited: u32,
    listed: u32,
}

/// What one core's objects know of one context.
#[derive(Default)]
struct Caller {
    /// How many sessions it has finalized, and the one that it is in.
    finalized: usize,
    session: Option<usize>,
    sends: bool,
    /// The offsets of the blobs that it has bound, in order.
    bound: Vec<u64>,
    handles: Vec<Counts>,
}

pub struct HcclCalls {
    peers: Rc<LaunchPeers>,
    launched: Call,
    sessions: Vec<Session>,
    /// By context, block and member.
    callers: BTreeMap<(usize, u32, u32), Caller>,
}

fn misuse(message: impl Into<String>) -> Stop {
    let fix = "call InitV2 with the launch's context and tiling, bind the task's blob, and check the task's arguments";
    Mistake::new(FindingKind::Kernel, message, fix).into()
}

/// A card checks few arguments, and its server then hangs or stops. Other refusals have had their finding.
fn refused(rejection: Rejection) -> Stop {
    let is_argument = [ffi::Code::Null, ffi::Code::Vendor(HcclResult::HCCL_E_PARA.0)].contains(&rejection.code());
    if is_argument { misuse(rejection.message()) } else { Mistake::failure(rejection.message()).into() }
}

/// Blocks the core until a task's first `units` are done.
fn wait_for(step: &mut Step, session: &mut Session, index: usize, units: u32) -> Outcome {
    if let Some(end) = session.tasks.get(index).and_then(|task| task.ends.get(units as usize - 1)) {
        step.acquire(Pipe::SCALAR, end);
        return Ok(());
    }
    if session.client().is_some_and(KernelClient::is_silent) {
        return Ok(());
    }
    session.is_awaited = true;
    let mut tasks = (0..=index).map_while(|other| Some((other, session.progress(other)?)));
    let message = match tasks.find(|(_, task)| task.done < task.units) {
        Some((stuck, task)) => format!(
            "it waits for task {index}, which cannot end while only {} of the {} rounds of task {stuck} are committed",
            task.committed, task.units
        ),
        None => format!("it waits for task {index}, which the core that sends tasks has not prepared"),
    };
    Err(Stop::blocked(message, "prepare and commit every round on the core that sends tasks, block 0 by default"))
}

impl HcclCalls {
    pub fn new(peers: Rc<LaunchPeers>, launched: Call) -> Self {
        Self { peers, launched, sessions: Vec::new(), callers: BTreeMap::new() }
    }

    fn caller(&mut self, step: &Step, context: usize) -> Outcome<(&mut Caller, &mut Session)> {
        let caller = self.callers.get_mut(&(context, step.core().block, step.core().member));
        match caller.and_then(|caller| Some((caller.session?, caller))) {
            Some((session, caller)) => Ok((caller, &mut self.sessions[session])),
            None => Err(misuse("the object has had no InitV2, or was finalized")),
        }
    }

    pub fn init(&mut self, step: &Step, context: usize, tiling: Addr, sends: bool) -> Outcome {
        let server = self.peers.server(context).map_err(|rejection| {
            let fix = "name the group in the operator's definition with MC2().HcclGroup, or pass the kernel a context";
            Mistake::new(FindingKind::Kernel, rejection.message(), fix)
        })?;
        let caller = self.callers.entry((context, step.core().block, step.core().member)).or_default();
        let mut known = (0..self.sessions.len()).filter(|&index| Arc::ptr_eq(&self.sessions[index].server, &server));
        let index = known.nth(caller.finalized).unwrap_or(self.sessions.len());
        if index == self.sessions.len() {
            self.sessions.push(Session::new(server, self.launched));
        }
        self.sessions[index].read_tiling(tiling);
        (caller.session, caller.sends) = (Some(index), sends);
        Ok(())
    }

    /// The rank, the number of ranks, and the addresses of the input and output windows of rank `of`.
    pub fn describe(&self, context: usize, of: u32) -> Outcome<[usize; 4]> {
        let server = self.peers.server(context).map_err(|_| misuse("the object has had no InitV2"))?;
        let input = (of < server.group.size()).then(|| server.window_address(of));
        let [input, output] = input.map_or([0; 2], |input| [input, input + server.window_size]);
        Ok([server.group.rank() as usize, server.group.size() as usize, input, output])
    }

    pub fn queues(&mut self, step: &Step, context: usize) -> Outcome<u16> {
        self.caller(step, context).map(|(_, session)| session.queues())
    }

    pub fn bind(&mut self, step: &Step, context: usize, offset: u64) -> Outcome {
        let (caller, session) = self.caller(step, context)?;
        caller.bound.retain(|&other| other != offset);
        caller.bound.push(offset);
        session.with_client(|client| client.bind(offset)).map_err(refused)
    }

    /// Gives the handle.
    pub fn prepare(
        &mut self,
        step: &mut Step,
        context: usize,
        task: &TaskRequest,
        repeat: u8,
        commits: bool,
    ) -> Outcome<i64> {
        let (caller, session) = self.caller(step, context)?;
        // Kernels count on this for a tail that is empty.
        if repeat == 0 {
            return Ok(FAILED);
        }
        let (index, has_queues) = (caller.handles.len(), session.queues() > 0);
        let is_write = matches!(task, TaskRequest::BatchWrite { .. });
        // With queues, each core sends its own writes.
        if has_queues && is_write || caller.sends && index == session.tasks.len() {
            // A write is done at once, so its turn must have come.
            if let Some(last) = index.checked_sub(1).filter(|_| is_write && !has_queues) {
                wait_for(step, session, last, session.progress(last).map_or(1, |task| task.units))?;
            }
            let prepared = session.with_client(|client| {
                caller.bound.iter().try_for_each(|&offset| client.bind(offset))?;
                match *task {
                    TaskRequest::Even(ref task) => client.prepare_even(task, repeat, false),
                    TaskRequest::Uneven(ref task) => client.prepare_uneven(task, repeat, false),
                    TaskRequest::BatchWrite { items, count, queue } => client.batch_write(items, count, queue),
                }
            });
            prepared.map_err(refused)?;
            if has_queues && is_write {
                let (site, start) = (step.site(), step.release(Pipe::SCALAR));
                let end = step.server().has_done(site, &start, &session.take_accesses());
                step.acquire(Pipe::SCALAR, &end);
                return Ok(0);
            }
            session.add_task(step.site());
        }
        let committed = if commits || is_write { u32::MAX } else { 0 };
        caller.handles.push(Counts { committed, ..Counts::default() });
        if caller.sends {
            session.commit(index, committed, &step.release(Pipe::SCALAR)).map_err(refused)?;
            if is_write && session.tasks[index].ends.is_empty() {
                session.end_unit(index, &mut step.server());
            }
        }
        Ok(index as i64)
    }

    /// Makes this context's later tasks follow the task `handle` of the context `source`.
    pub fn follow(&mut self, step: &Step, context: usize, source: usize, handle: usize) -> Outcome {
        let other = self.callers.get(&(source, step.core().block, step.core().member));
        let other = other.filter(|other| handle < other.handles.len()).and_then(|other| other.session);
        let (caller, session) = self.caller(step, context)?;
        if !session.server.rules.kernels.has_group_sync {
            return Err(
                Mistake::failure(format!("{} has no InterHcclGroupSync", session.server.rules.product.title)).into()
            );
        }
        let other = other.ok_or_else(|| {
            misuse("this core has no such handle in the context that GetHcclContext gives for that group")
        })?;
        if caller.sends {
            session.gates.push(Gate { first: caller.handles.len(), session: other, task: handle });
        }
        Ok(())
    }

    pub fn commit(&mut self, step: &mut Step, context: usize, handle: usize) -> Outcome {
        let (caller, session) = self.caller(step, context)?;
        let Some(counts) = caller.handles.get_mut(handle) else { return Ok(()) };
        counts.committed = counts.committed.saturating_add(1);
        if caller.sends {
            session.commit(handle, counts.committed, &step.release(Pipe::SCALAR)).map_err(refused)?;
        }
        Ok(())
    }

    /// As on a card, a wait for more than this core has committed gives -1 at once.
    pub fn wait(&mut self, step: &mut Step, context: usize, handle: usize) -> Outcome<i64> {
        let (caller, session) = self.caller(step, context)?;
        if session.queues() > 0 {
            return Ok(0);
        }
        let units = session.progress(handle).map_or(u32::MAX, |task| task.units);
        let counts = caller.handles.get_mut(handle).filter(|counts| counts.waited < counts.committed.min(units));
        let Some(counts) = counts else { return Ok(FAILED) };
        wait_for(step, session, handle, counts.waited + 1)?;
        counts.waited += 1;
        Ok(0)
    }

    /// The units that are done. The server gets on while the core asks again and again.
    pub fn query(&mut self, step: &mut Step, context: usize, handle: usize) -> Outcome<i64> {
        let (caller, session) = self.caller(step, context)?;
        if handle >= caller.handles.len() {
            return Ok(if session.queues() > 0 { 0 } else { FAILED });
        }
        let ends = session.tasks.get(handle).map_or(&[][..], |task| &task.ends);
        ends.last().into_iter().for_each(|end| step.acquire(Pipe::SCALAR, end));
        step.poll_server(context + handle, ends.len() as u32);
        Ok(ends.len() as i64)
    }

    /// The peer of a stepped task's next step, or -1 after the last: with `waits` the source, once its data is here.
    pub fn next_peer(&mut self, step: &mut Step, context: usize, handle: usize, waits: bool) -> Outcome<i64> {
        let (caller, session) = self.caller(step, context)?;
        let counts = caller.handles.get_mut(handle).ok_or_else(|| misuse("the object did not give this handle"))?;
        let Some(task) = session.progress(handle) else { return wait_for(step, session, handle, 1).map(|()| FAILED) };
        let step_size = task.step_size.ok_or_else(|| misuse(format!("task {handle} has no stepSize")))?;
        if counts.listed == task.units * step_size {
            return Ok(FAILED);
        }
        if waits {
            let units = counts.listed / step_size + 1;
            wait_for(step, session, handle, units)?;
            counts.waited = counts.waited.max(units);
        }
        counts.listed += 1;
        Ok(session.client().map_or(FAILED, |client| client.peer_in(counts.listed - 1, waits).into()))
    }

    /// Writes are done when they are prepared.
    pub fn queue_barrier(&mut self, step: &Step, context: usize, queue: u16) -> Outcome {
        self.caller(step, context)?.1.with_client(|client| client.check_queue(queue)).map_err(refused)
    }

    /// Only the core that sends tasks waits for them here.
    pub fn finalize(&mut self, step: &mut Step, context: usize, waits: bool) -> Outcome {
        let Ok((caller, session)) = self.caller(step, context) else { return Ok(()) };
        if caller.sends {
            if let Some(last) = caller.handles.len().checked_sub(1).filter(|_| waits) {
                wait_for(step, session, last, session.progress(last).map_or(1, |task| task.units))?;
            }
            session.is_finalized = true;
        }
        *caller = Caller { finalized: caller.finalized + 1, ..Caller::default() };
        Ok(())
    }

    /// Runs a unit that is committed, if the cores need that, and says whether it did.
    pub fn serve(&mut self, server: &mut Server, occasion: Occasion) -> Result<bool, String> {
        let is_needed = occasion != Occasion::Blocked || self.sessions.iter().any(|session| session.is_awaited);
        for number in (0..self.sessions.len()).filter(|_| is_needed) {
            let Some(index) = self.sessions[number].client().and_then(KernelClient::next_task) else { continue };
            let gates = self.sessions[number].gates.iter().filter(|gate| gate.first <= index);
            let Some(ends) = gates.map(|gate| self.sessions[gate.session].end_of(gate.task).cloned()).collect() else {
                continue;
            };
            let session = &mut self.sessions[number];
            let (group, are_ready) = (&session.server.group, session.server.offer_round());
            if occasion == Occasion::PollingPeers && !are_ready {
                continue;
            }
            let _computing = (are_ready && !(0..group.size()).any(|rank| group.is_remote(rank))).then(Computing::begin);
            self.peers.advance();
            session.is_awaited = false;
            let (site, outcome) = (session.tasks[index].site, session.run_unit(index, ends, server));
            return outcome.map(|()| true).map_err(|it| server.fail(site, &Mistake::failure(it.message())));
        }
        let unfinalized = self.sessions.iter().filter(|session| occasion == Occasion::Ended && !session.is_finalized);
        for task in unfinalized.filter_map(|session| session.tasks.first()) {
            let message = "the kernel ends without Finalize, for which a card's server would go on waiting";
            let fix = "call Finalize on the core that sends tasks, on every path";
            server.report(task.site, &Mistake::new(FindingKind::Kernel, message, fix));
        }
        Ok(false)
    }
}
