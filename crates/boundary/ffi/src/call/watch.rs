//! What surrounds a call when a trace is written or a fault is armed.

use check::fault::Effect;
use input::options::{Backend, CheckLevel};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Map;
use sim::Call;
use sim::host::{fork, python};

use super::argument::{Argument, Read};
use super::stack_cache;
use crate::entries::{Entry, Shortcut};
use crate::guard::guarded;
use crate::process::{self, Settings};
use crate::rejection::{Code, Rejection, Reply};
use crate::torch;

thread_local! {
    /// The vendor's library calls our forwarders too, and those calls are not the program's.
    static IN_VENDOR: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// A watched call in progress.
pub(crate) struct Watched {
    site: usize,
    pub(crate) stack: u32,
    pub(crate) injected: Option<Rejection>,
    /// Why it was rejected.
    pub(crate) error: Option<String>,
    outputs: Vec<(&'static str, usize, Read)>,
    is_forwarded: bool,
}

#[cold]
#[inline(never)]
pub(crate) fn begin(
    entry: &Entry,
    site: usize,
    is_forwarded: bool,
    has_facade: bool,
    arguments: &[Argument],
) -> Option<Box<Watched>> {
    let watch = || {
        // An operator registers itself before `main`, which may still set the options.
        if !process::has_settings() && !Settings::would_watch() {
            return Ok(None);
        }
        let settings = process::settings().map_err(Clone::clone)?;
        if !settings.needs_watching() {
            match settings.options.backend {
                Backend::Sim if settings.options.check >= lowest_level_with_stacks() => Shortcut::ToChecker.open(),
                Backend::Sim => Shortcut::ToSimulator.open(),
                Backend::Vendor => Shortcut::ToVendor.open(),
            }
            // Another thread may have armed a fault meanwhile.
            if settings.needs_watching() {
                Shortcut::None.open();
            }
            return Ok(None);
        }
        if IN_VENDOR.get() {
            return Ok(None);
        }
        // In a forked child the holder of the stacks' lock may no longer exist.
        let lowest_level = if has_facade { CheckLevel::Api } else { lowest_level_with_stacks() };
        let keeps_stack = settings.options.check >= lowest_level && !is_forwarded && !fork::in_child();
        let stack = if keeps_stack { stack_cache::current(std::ptr::from_ref(entry).addr(), site) } else { 0 };
        let mut watched =
            Box::new(Watched { site, stack, injected: None, error: None, outputs: Vec::new(), is_forwarded });
        if let Some(tracer) = settings.tracer.filter(|_| is_traced(entry)) {
            let named = || entry.parameters.split(' ').zip(arguments);
            let mut shown: Map<_, _> = named().map(|(name, argument)| (name.to_owned(), argument.value())).collect();
            if let Some(line) = tracer.source_line(&Call { site, stack, ..Call::named(entry.name) }) {
                shown.entry("source line").or_insert(line.into());
            }
            tracer.begin_call(entry.name, shown);
            watched.outputs.extend(named().filter_map(|(name, argument)| match *argument {
                Argument::Output(address, read) => Some((name, address, read)),
                _ => None,
            }));
        }
        if settings.has_faults() && check::fault::can_target(entry.name) && !fork::in_child() {
            sim::inject::install(&settings.injector);
            let effects = settings.injector.call(&Call { site, ..Call::named(entry.name) }, entry.can_fail);
            watched.injected = effects.into_iter().map(apply).fold(Ok(()), Reply::and).err();
        }
        IN_VENDOR.set(is_forwarded);
        Ok(Some(watched))
    };
    Call::enter(entry.name, site, 0, || guarded(watch)).ok().flatten()
}

/// One return address says nothing of a call from Python.
fn lowest_level_with_stacks() -> CheckLevel {
    if python::is_present() { CheckLevel::Api } else { CheckLevel::All }
}

/// A call that opens or closes a range has no slice, since the two would not nest.
fn is_traced(entry: &Entry) -> bool {
    !entry.name.starts_with("npushim_range_") && !entry.name.starts_with("npushim_test_")
}

fn apply(effect: Effect) -> Reply {
    match effect {
        Effect::Fail(code, rule) => {
            let message = format!("the fault {rule:?} was injected");
            return Err(Rejection::because(code.map_or(Code::Internal, Code::Vendor), message).quiet());
        }
        Effect::Lose(device) => {
            if let Some(sim) = process::started_sim() {
                sim.streams.lose_device(device);
            }
        }
        Effect::Kill => _ = kill(Pid::this(), Signal::SIGKILL),
        Effect::Delay(time) => std::thread::sleep(time),
    }
    Ok(())
}

impl Watched {
    pub(crate) fn end(self: Box<Self>, entry: &Entry, result: Argument) {
        let Self { site, stack, .. } = *self;
        let end = move || {
            if self.is_forwarded {
                IN_VENDOR.set(false);
            }
            process::catch_up();
            torch::after_call(entry.name);
            let Ok(Some(tracer)) = process::settings().map(|settings| settings.tracer.filter(|_| is_traced(entry)))
            else {
                return Ok(());
            };
            let mut results = Map::from_iter([("result".to_owned(), result.value())]);
            match self.error {
                Some(reason) => _ = results.insert("error".to_owned(), reason.into()),
                None => results.extend(
                    self.outputs.iter().filter_map(|&(name, address, read)| Some((format!("*{name}"), read(address)?))),
                ),
            }
            tracer.end_call(entry.name, results);
            Ok(())
        };
        _ = Call::enter(entry.name, site, stack, || guarded(end));
    }
}
