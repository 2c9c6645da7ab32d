//! What one process has one of: its options, its machine, its simulator and its findings. Each is made at first use.

mod halt;
mod hang;
mod host_access;
mod settings;
mod termination;

use std::ffi::OsStr;

use check::fault::FaultRule;
use check::recording::Recorder;
use check::{Checker, Finding, FindingKind, Note, Reporter, Severity, Written};
use input::options::{Backend, CheckLevel, Options, Schedule};
use machine::Machine;
use nix::sys::signal::Signal;
use once_cell::race::OnceBox;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use sim::host::{fork, sanitizer, threads};
use sim::memory::{AccessError, Addr, Memory, MemoryError};
use sim::observe::{Observation, Observer};
use sim::{Call, Sim, SimConfig};

pub use self::settings::Settings;
use crate::entries::ADVISOR;
use crate::rejection::{Code, Rejection, Reply};

// Racing cells take no lock, so a fork can never leave one held.
static SETTINGS: OnceBox<Reply<Settings>> = OnceBox::new();
static MACHINE: OnceBox<Reply<Machine>> = OnceBox::new();
static SIM: OnceCell<Sim> = OnceCell::new();
/// The program's choice, in place of the option.
static SCHEDULE: Mutex<Option<Schedule>> = Mutex::new(None);
/// Made with the simulator, unless checks are off.
static CHECKER: OnceCell<Checker> = OnceCell::new();
/// Used only for a run that writes an HTML page.
static RECORDER: Recorder = Recorder::new();

fn setup_error(error: impl ToString) -> Rejection {
    Rejection::because(Code::Setup, error.to_string())
}

#[inline]
pub fn settings() -> Result<&'static Settings, &'static Rejection> {
    // The choice of backend reads them before a call has its guard.
    SETTINGS.get_or_init(|| Box::new(threads::uncancellable(Settings::read).map_err(setup_error))).as_ref()
}

pub(crate) fn has_settings() -> bool {
    SETTINGS.get().is_some()
}

#[inline]
pub fn options() -> Reply<&'static Options> {
    settings().map(|settings| &settings.options).map_err(Clone::clone)
}

/// `None` if the options are wrong.
#[inline]
pub fn backend() -> Option<Backend> {
    settings().ok().map(|settings| settings.options.backend)
}

/// The simulated machine.
#[inline]
pub fn machine() -> Reply<&'static Machine> {
    let load = || load_machine(options()?.machine.as_deref());
    MACHINE.get_or_init(|| Box::new(load())).as_ref().map_err(Clone::clone)
}

fn load_machine(spec: Option<&OsStr>) -> Reply<Machine> {
    let machine = spec.map(Machine::load).transpose().map_err(setup_error)?.unwrap_or_default();
    settings().map_err(Clone::clone)?.injector.check_devices(machine.device_count()).map_err(setup_error)?;
    Ok(machine)
}

/// Arms all of the program's own `rules`, or none.
pub fn arm_faults(settings: &Settings, rules: Vec<FaultRule>) -> Result<(), String> {
    // A machine that is not yet chosen checks the rules when it is.
    if let Some(Ok(machine)) = MACHINE.get() {
        check::fault::check_devices(&rules, machine.device_count())?;
    }
    settings.arm(rules, false)
}

/// Chooses the machine in place of the environment's, if nothing has used one yet.
pub fn choose_machine(spec: &OsStr) -> Reply {
    options()?;
    let chosen = Box::new(Ok(load_machine(Some(spec))?));
    MACHINE.set(chosen).map_err(|_| setup_error("the machine is already in use; choose it before any other call"))
}

/// Chooses the schedule from now on. `None` goes back to the option's.
pub fn choose_schedule(schedule: Option<Schedule>) -> Reply {
    let schedule = schedule.unwrap_or(options()?.schedule);
    ready()?;
    *SCHEDULE.lock() = Some(schedule);
    started_sim().iter().for_each(|sim| sim.streams.set_schedule(schedule));
    Ok(())
}

/// The simulator, which starts here. A child that is forked afterwards cannot use it.
#[inline]
pub fn sim() -> Reply<&'static Sim> {
    if fork::in_child() { Err(forked()) } else { SIM.get_or_try_init(start_sim) }
}

#[inline]
pub fn started_sim() -> Option<&'static Sim> {
    SIM.get().filter(|_| !fork::in_child())
}

struct ObserverPair(&'static dyn Observer, &'static dyn Observer);

impl Observer for ObserverPair {
    fn observe(&self, event: &Observation, memory: &Memory) {
        self.0.observe(event, memory);
        self.1.observe(event, memory);
    }

    fn wants_details(&self) -> bool {
        self.0.wants_details() || self.1.wants_details()
    }
}

fn observer(Settings { options, tracer, .. }: &'static Settings) -> Option<&'static dyn Observer> {
    let checker = (options.check != CheckLevel::Off)
        .then(|| CHECKER.get_or_init(|| Checker::new(options.check, ADVISOR, report)));
    let observers: [Option<&'static dyn Observer>; 3] =
        [tracer.map(|it| it as _), checker.map(|it| it as _), options.run_record.then_some(&RECORDER as _)];
    observers.into_iter().flatten().reduce(|first, second| Box::leak(Box::new(ObserverPair(first, second))))
}

#[cold]
fn start_sim() -> Reply<Sim> {
    let options = options()?;
    let machine = machine()?;
    if options.backend == Backend::Vendor {
        return Err(Rejection::because(Code::Unsupported, "this needs the simulator, and the backend is the vendor's"));
    }
    fork::watch();
    let config = SimConfig {
        capacities: machine.capacities(),
        ledger: options.run_ledger.clone(),
        schedule: SCHEDULE.lock().unwrap_or(options.schedule),
        observer: settings().ok().and_then(observer),
        breaks_deadlocks: options.check != CheckLevel::Off,
    };
    let sim = Sim::start(config).map_err(setup_error)?;
    if options.check == CheckLevel::All {
        host_access::install(explain_host_access);
    }
    if options.check != CheckLevel::Off {
        termination::install(describe_waits);
    }
    if options.run_record {
        sim::memory::observe_charges(&RECORDER);
        reporter()?.note(&Note::Records { pid: std::process::id() });
    }
    if let Ok(Settings { tracer: Some(tracer), .. }) = settings() {
        tracer.machine(&machine.to_string());
    }
    Ok(sim)
}

/// Checks that the simulator can serve a call.
#[inline]
pub fn ready() -> Reply {
    if fork::in_child() { Err(forked()) } else { machine().map(drop) }
}

#[cold]
fn forked() -> Rejection {
    let message = "this process was forked after its parent had opened a device, so it has the runtime's state \
                   but none of its threads; fork before the first device call, or exec a new program";
    report(&Finding::new(FindingKind::Fork, Severity::Error, Call::current().name, message.to_owned()));
    Rejection::because(Code::Forked, "the runtime does not work in a forked child")
}

pub fn reporter() -> Reply<&'static Reporter> {
    settings().map(|settings| &settings.reporter).map_err(Clone::clone)
}

/// The checker and its simulator, if checks are on and that has started.
#[inline]
pub fn checker() -> Option<(&'static Checker, &'static Sim)> {
    CHECKER.get().zip(started_sim())
}

/// Reports a finding, unless checks are off. Under `--halt`, an error ends the process.
pub fn report(finding: &Finding) {
    halt_if_asked(write(finding));
}

fn write(finding: &Finding) -> Written {
    let Ok(Settings { options, reporter, tracer, .. }) = settings() else { return Written::No };
    let written = reporter.report(&finding.clone().located());
    if let Some(tracer) = tracer.filter(|_| written != Written::No) {
        tracer.finding(finding);
    }
    // A crash often follows.
    if written == Written::AsFirstError {
        send_recording(options.halt);
    }
    written
}

fn halt_if_asked(written: Written) {
    if written == Written::AsFirstError && options().is_ok_and(|options| options.halt) {
        halt::npushim_halt();
    }
}

/// Gives the launcher what was recorded so far, if it has asked. `is_final` says that the process is about to end.
pub fn send_recording(is_final: bool) {
    let Ok(Settings { options, reporter, .. }) = settings() else { return };
    let (Some(_), Some(Ok(machine))) = (started_sim().filter(|_| options.run_record), MACHINE.get()) else { return };
    let describe = |device| {
        let (noun, number) = machine.device_name(device);
        (format!("{noun} {number}"), machine.capacities()[device as usize])
    };
    reporter.note(&Note::Recording(RECORDER.snapshot(reporter.origin(), is_final, describe)));
}

fn describe_waits(signal: Signal) {
    let (Some(sim), Ok(reporter)) = (started_sim(), reporter()) else { return };
    if let Some(text) = check::stopped::describe(signal.as_str(), sim.streams.survey(), sim::waits::all()) {
        reporter.stopped(text);
    }
    send_recording(true);
}

/// Lines for after the message of `error`, which say who holds the memory of a device that is full.
#[cold]
pub fn holders(error: &MemoryError) -> String {
    checker().map(|(_, sim)| check::holders::describe(error, sim.memory)).unwrap_or_default()
}

/// Reports the mistake behind a failed access, if hardware would not have named it.
#[cold]
pub fn report_access(error: &AccessError, call: Call) {
    if let Some((checker, sim)) = checker() {
        checker.access_failed(error, call, None, sim.memory);
    }
}

/// Reports a failure to release memory, if the program passed a pointer that it cannot release so.
#[cold]
pub fn report_bad_free(error: &MemoryError) {
    if let Some(finding) = started_sim().and_then(|sim| check::access::invalid_free(error, sim.memory)) {
        report(&finding);
    }
}

/// Reports the mistake behind a rejection, if it has one. A call that returns the rejection need not.
pub fn report_rejected(rejection: &Rejection) {
    if let Some(finding) = rejection.finding() {
        report(finding);
    }
}

/// It allocates, which is sound here: no allocator faults on a device address.
fn explain_host_access(addr: Addr, instruction: usize) {
    let Some(sim) = started_sim().filter(|sim| sim.memory.owns(addr)) else { return };
    let thread = threads::current_id();
    let mut stack = check::stack::unwind(instruction);
    // The other entries are return addresses, which are looked up one byte earlier.
    stack[0] += 1;
    // Reading debug information needs more room than a signal's stack may have.
    let report = move || sanitizer::hidden(|| write(&check::access::by_host(addr, thread, stack, sim.memory, ADVISOR)));
    if let Ok(Ok(written)) = std::thread::Builder::new().spawn(report).map(|reporter| reporter.join()) {
        halt_if_asked(written);
    }
}

/// Reports what only the end of the process shows.
pub(crate) fn report_at_exit() {
    if let Some((checker, sim)) = checker() {
        checker.finish(sim.streams, sim.memory);
    }
}

/// Does the checks that a call has put off until it holds no lock.
#[inline]
pub(crate) fn catch_up() {
    if let Some((checker, sim)) = checker() {
        checker.catch_up(sim.memory);
    }
}
