//! What one process has one of: its options, its machine, its simulator and its findings. Each is made at first use.

use std::ffi::OsStr;
use std::iter::repeat_n;
use std::sync::Arc;

use check::{Finding, Kind, Reporter, Severity};
use machine::Machine;
use once_cell::race::OnceBox;
use once_cell::sync::OnceCell;
use options::{Backend, Options};
use sim::host::fork;
use sim::memory::AccessError;
use sim::stream::{Failure, Fault, Group};
use sim::{Call, Config, DeviceId, Sim};

use crate::{Code, Rejection, Reply, current_call};

struct Settings {
    options: Options,
    reporter: Reporter,
}

// Racing cells take no lock, so a fork can never leave one held.
static SETTINGS: OnceBox<Reply<Settings>> = OnceBox::new();
static MACHINE: OnceBox<Reply<Machine>> = OnceBox::new();

fn setup_error(error: impl ToString) -> Rejection {
    Rejection::because(Code::Setup, error.to_string())
}

#[inline]
fn settings() -> Result<&'static Settings, &'static Rejection> {
    let read = || Options::from_env().map(|options| Settings { reporter: Reporter::new(&options), options });
    SETTINGS.get_or_init(|| Box::new(read().map_err(setup_error))).as_ref()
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
    let load = || options()?.machine.as_deref().map_or_else(|| Ok(Machine::default()), load_machine);
    MACHINE.get_or_init(|| Box::new(load())).as_ref().map_err(Clone::clone)
}

fn load_machine(spec: &OsStr) -> Reply<Machine> {
    Machine::load(spec).map_err(setup_error)
}

/// Chooses the machine in place of the environment's, if nothing has used one yet.
pub fn choose_machine(spec: &OsStr) -> Reply {
    options()?;
    let chosen = Box::new(Ok(load_machine(spec)?));
    MACHINE.set(chosen).map_err(|_| setup_error("the machine is already in use; choose it before any other call"))
}

/// The simulator, which starts here. A child that is forked afterwards cannot use it.
#[inline]
pub fn sim() -> Reply<&'static Sim> {
    static SIM: OnceCell<Sim> = OnceCell::new();
    if fork::in_child() { Err(forked()) } else { SIM.get_or_try_init(start_sim) }
}

#[cold]
fn start_sim() -> Reply<Sim> {
    let (options, machine) = (options()?, machine()?);
    if options.backend == Backend::Vendor {
        return Err(Rejection::because(Code::Unsupported, "this needs the simulator, and the backend is the vendor's"));
    }
    fork::watch();
    let ascend = machine.ascend.iter().flat_map(|ascend| repeat_n(ascend.memory, ascend.devices as usize));
    let houmo = machine.houmo.iter().flat_map(|houmo| repeat_n(houmo.memory, houmo.chips.len()));
    let capacities = ascend.chain(houmo).collect();
    Sim::start(Config { capacities, ledger: options.run_ledger.clone(), schedule: options.schedule })
        .map_err(setup_error)
}

/// The simulator's number for the first Houmo chip. Ascend devices come first, from 0.
pub fn first_houmo_device(machine: &Machine) -> DeviceId {
    machine.ascend.as_ref().map_or(0, |ascend| ascend.devices)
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
    report(&Finding::new(Kind::Fork, Severity::Error, current_call().name, message.to_owned()));
    Rejection::because(Code::Forked, "the runtime does not work in a forked child")
}

pub fn reporter() -> Reply<&'static Reporter> {
    settings().map(|settings| &settings.reporter).map_err(Clone::clone)
}

/// Reports a finding, unless checks are off.
pub fn report(finding: &Finding) {
    if let Ok(reporter) = reporter() {
        reporter.report(finding);
    }
}

/// A group of streams whose failures become findings, and then go to `on_failure`.
pub fn stream_group(on_failure: impl Fn(&Failure) + Send + Sync + 'static) -> Arc<Group> {
    Group::new(move |failure| {
        if let Fault::Memory(error) = &failure.fault {
            report_access(error, failure.call);
        }
        on_failure(failure);
    })
}

/// Reports the mistake behind a failed access, if hardware would not have named it.
#[cold]
pub fn report_access(error: &AccessError, call: Call) {
    let kind = match error {
        AccessError::Overrun { .. } | AccessError::Stray(_) => Kind::OutOfBounds,
        AccessError::Freed(_) => Kind::UseAfterFree,
        AccessError::NoAccess(_) | AccessError::Impossible { .. } | AccessError::Memory(_) => return,
    };
    report(&Finding::new(kind, Severity::Error, call.name, error.to_string()).whatever_the_numbers());
}
