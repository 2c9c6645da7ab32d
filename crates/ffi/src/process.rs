//! What one process has one of: its options, its machine and its findings. Each is made at first use.

use std::ffi::OsStr;

use check::{Finding, Kind, Reporter, Severity};
use machine::Machine;
use once_cell::race::OnceBox;
use options::{Backend, Options};
use sim::host::fork;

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

/// Checks that the simulator can serve a call.
#[inline]
pub fn ready() -> Reply {
    if fork::in_child() { Err(forked()) } else { machine().map(drop) }
}

#[cold]
fn forked() -> Rejection {
    let message = "this process was forked after its parent had opened a device, so it has the runtime's state \
                   but none of its threads; fork before the first device call, or exec a new program";
    report(&Finding::new(Kind::Fork, Severity::Error, current_call(), message.to_owned()));
    Rejection::because(Code::Forked, message)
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
