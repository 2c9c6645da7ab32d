//! Giving a launch's cores their turns, until all have ended or none can go on.

use std::ffi::c_void;

use check::FindingKind;
use sim::stream::Computing;

use crate::architecture::{Architecture, CoreId, Grid};
use crate::cores::Core;
use crate::crash::Protection;
use crate::fiber::{Fiber, Pause, Port, Request};
use crate::idling::Idling;
use crate::launch::{Host, Launch};
use crate::mistake::{Mistake, Outcome, Stop};
use crate::peers::Peers;
use crate::polls::Activity;
use crate::reports::Party;
use crate::server::{Occasion, Server};
use crate::sites;
use crate::step::Step;

/// A deadlock shows at most this many of the places where cores wait.
const SHOWN: usize = 4;

/// A vendor's language: how its kernel starts, and what its instructions do.
pub trait InstructionSet {
    /// What it keeps for one core.
    type Registers: Default;

    /// The code that `core` runs.
    fn program(&self, core: CoreId) -> Box<dyn FnOnce(&Port)>;

    /// # Safety
    /// `instruction` is what that code passed to [`Port::call`], which has not returned.
    unsafe fn execute(&mut self, step: &mut Step, registers: &mut Self::Registers, instruction: *mut c_void)
    -> Outcome;

    /// Does a piece of the work that the cores have left to the server, and says whether there was any.
    fn serve(&mut self, server: &mut Server, occasion: Occasion) -> Result<bool, String>;
}

struct Running<R> {
    core: Core,
    fiber: Fiber,
    registers: R,
    /// The instruction that was blocked.
    pending: Option<Request>,
    /// Why its last turn ended.
    wait: Option<(Box<Mistake>, Party)>,
}

/// How a core's turn went. Of several, the greatest describes the round.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Blocked,
    /// It spins, and only another's write can end that.
    Cycling,
    Spinning,
    /// It may be working, or waiting.
    Repeating,
    Advanced,
    Ended,
}

fn endless_poll(step: &mut Step) -> (Box<Mistake>, Party) {
    step.name("a poll");
    let message = format!("it polls {:#x}, which nothing will change", step.core.polls.address());
    let fix = "see that another block sets this flag on every path, and at this address";
    (Box::new(Mistake::new(FindingKind::Deadlock, message, fix)), step.party())
}

struct Scheduler<'a, I> {
    launch: Launch<'a>,
    instructions: &'a mut I,
    idling: Idling,
    /// `None` from a round in which no core advanced, until one does.
    computing: Option<Computing>,
}

impl<I: InstructionSet> Scheduler<'_, I> {
    fn turn(&mut self, running: &mut Running<I::Registers>) -> Result<Turn, String> {
        let Running { core, fiber, registers, pending, wait } = running;
        let launch = &mut self.launch;
        let mut least = Turn::Blocked;
        for done in 0u64.. {
            let request = match pending.take().map_or_else(|| fiber.resume(), Pause::Requested) {
                Pause::Requested(request) => request,
                Pause::Returned => break,
                Pause::Crashed(crash) => {
                    let line = sites::source_line(&[crash.instruction + 1], launch.architecture.headers);
                    return Err(format!("{} failed{line}: {}", launch.grid.describe(core.number), crash.describe()));
                }
            };
            let position = fiber.position(request);
            // A turn ends before an instruction, since a load follows its hook with nothing between them.
            if let Some(activity) = core.polls.end_run() {
                let sites = core.history.as_mut().map(|history| std::mem::take(&mut history.reading_sites));
                if activity == Activity::Advancing {
                    least = Turn::Advanced;
                    self.computing.get_or_insert_with(Computing::begin);
                } else {
                    *pending = Some(request);
                    if activity == Activity::Repeating {
                        return Ok(least.max(Turn::Repeating));
                    }
                    launch.races.polling_sites.extend(sites.into_iter().flatten());
                    self.idling.instructions += done;
                    *wait = Some(endless_poll(&mut Step::new(launch, core, position)));
                    let is_cycling = core.polls.is_in_cycle(position.fingerprint());
                    return Ok(least.max(if is_cycling { Turn::Cycling } else { Turn::Spinning }));
                }
            }
            let mut step = Step::new(launch, core, position);
            // SAFETY: the fiber is suspended in the call that passed it.
            let outcome = unsafe { self.instructions.execute(&mut step, registers, request.instruction) };
            step.launch.global.hold(None);
            step.flush();
            match outcome {
                Ok(()) => {}
                Err(Stop::Blocked(mistake)) => {
                    (*pending, *wait) = (Some(request), Some((mistake, step.party())));
                    self.idling.instructions += done;
                    // A loop that polls may have a barrier in it.
                    let is_polling = least == Turn::Blocked && core.polls.rereads.is_stale;
                    return Ok(match done {
                        0 => Turn::Blocked,
                        _ if is_polling => Turn::Spinning,
                        _ => Turn::Advanced,
                    });
                }
                Err(Stop::Failed(mistake)) => {
                    let (party, culprit) = (step.party(), step.culprit);
                    return Err(launch.fail(&mistake, &[("issued", party)], culprit));
                }
            }
        }
        if let Some(history) = &mut core.history {
            launch.races.convict(history);
            launch.report_races();
        }
        Ok(Turn::Ended)
    }

    fn start(&self, id: CoreId, ended: Option<Running<I::Registers>>) -> Result<Running<I::Registers>, String> {
        let Launch { architecture, grid, is_deep, .. } = self.launch;
        let (core, fiber) = ended.map(|ended| (ended.core, ended.fiber)).unzip();
        let fiber = Fiber::new(fiber, self.instructions.program(id));
        Ok(Running {
            fiber: fiber.map_err(|error| format!("cannot map a core's stack: {error}"))?,
            core: Core::new(id, grid.number(id), architecture, is_deep, core),
            registers: I::Registers::default(),
            pending: None,
            wait: None,
        })
    }

    fn deadlock(&mut self, stuck: Vec<Running<I::Registers>>, unstarted: u32) -> String {
        let count = stuck.len();
        let mut waits: Vec<(Box<Mistake>, Party)> = Vec::new();
        for wait in stuck.into_iter().filter_map(|running| running.wait) {
            if waits.len() < SHOWN && waits.iter().all(|(_, party)| party.site != wait.1.site) {
                waits.push(wait);
            }
        }
        let parties: Vec<_> = waits.iter().map(|&(_, party)| ("waiting", party)).collect();
        let mut mistake = waits.swap_remove(0).0;
        let Grid { blocks, resident, members } = *self.launch.grid;
        mistake.message += &format!("; {count} of the {} cores wait", blocks as usize * members.len());
        if unstarted > 0 {
            mistake.message += &format!(", and {unstarted} blocks cannot start until one of those ends");
            mistake.fix = format!("launch at most {resident} blocks, which is how many the chip runs at once");
        }
        self.launch.fail(&mistake, &parties, None)
    }

    /// Fails the launch for the `reason` that no peer will end its polls.
    fn forsaken(&mut self, stuck: Vec<Running<I::Registers>>, reason: Mistake) -> String {
        let polls = stuck.into_iter().filter_map(|it| Some((it.core.polls.rereads.polled_window?, it.wait?.1)));
        let Some((address, party)) = polls.min_by_key(|&(_, party)| party.core) else { return reason.message };
        let message = format!("it polls {address:#x} in vain: {}", reason.message);
        self.launch.fail(&Mistake { message, ..reason }, &[("waiting", party)], None)
    }

    fn serve(&mut self, occasion: Occasion) -> Result<bool, String> {
        self.instructions.serve(&mut Server(&mut self.launch), occasion)
    }

    fn run(&mut self) -> Result<(), String> {
        let Grid { blocks, resident, members } = *self.launch.grid;
        let mut cores: Vec<Running<I::Registers>> = Vec::new();
        let mut ended = Vec::new();
        let mut started = 0;
        while !(cores.is_empty() && started == blocks) {
            if started > 0 && (self.launch.host.is_aborted)() {
                return Ok(());
            }
            let mut round = Turn::Blocked;
            let mut index = 0;
            while let Some(running) = cores.get_mut(index) {
                let turn = self.turn(running)?;
                round = round.max(turn);
                if turn == Turn::Ended { ended.push(cores.remove(index)) } else { index += 1 }
            }
            // Blocks start only when they are needed, so one that never waits leaves its stack and memory to the next.
            let running_blocks = cores.chunk_by(|one, other| one.core.id.block == other.core.id.block).count();
            if started < blocks && running_blocks < resident as usize {
                for member in 0..members.len() as u32 {
                    cores.push(self.start(CoreId { block: started, member }, ended.pop())?);
                }
                (started, round) = (started + 1, Turn::Advanced);
            }
            let polls_window = || cores.iter().any(|running| running.core.polls.rereads.polled_window.is_some());
            let occasion = match round {
                Turn::Advanced | Turn::Ended => None,
                Turn::Blocked => Some(Occasion::Blocked),
                _ if polls_window() => Some(Occasion::PollingPeers),
                _ => Some(Occasion::Polling),
            };
            self.computing.take_if(|_| occasion.is_some());
            let has_advanced = occasion.map_or(Ok(true), |occasion| self.serve(occasion))?;
            if has_advanced {
                self.computing.get_or_insert_with(Computing::begin);
            }
            if has_advanced || round == Turn::Repeating {
                self.idling = Idling::default();
                self.launch.global.peers.advance();
            } else if occasion == Some(Occasion::PollingPeers) {
                match self.idling.wait_for_peers(&mut self.launch, round == Turn::Cycling) {
                    Ok(true) => cores.iter_mut().for_each(|running| running.core.polls.forget_states()),
                    Ok(false) => {}
                    Err(reason) => return Err(self.forsaken(cores, reason)),
                }
            } else if round == Turn::Blocked || self.idling.wait(&mut self.launch, round == Turn::Cycling) {
                return Err(self.deadlock(cores, blocks - started));
            }
        }
        while self.serve(Occasion::Ended)? {}
        Ok(())
    }
}

/// Runs the kernel `name` on this thread, until it ends or its stream is aborted. An error says why it has failed.
pub fn run(
    name: &str,
    host: Host,
    architecture: &Architecture,
    grid: &Grid,
    peers: &dyn Peers,
    instructions: &mut impl InstructionSet,
) -> Result<(), String> {
    let _protection = Protection::new();
    let launch = Launch::new(name, host, architecture, grid, peers);
    let mut scheduler = Scheduler { launch, instructions, idling: Idling::default(), computing: None };
    let outcome = scheduler.run();
    scheduler.launch.publish();
    match scheduler.launch.jumped_for.take() {
        Some(cause) => outcome.map_err(|reason| format!("{reason}; before that, it polled in vain: {cause}")),
        None => outcome,
    }
}
