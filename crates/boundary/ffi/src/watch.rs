//! What surrounds a call when stacks are kept, a trace is written or a fault is armed.

use std::sync::atomic::{AtomicU8, Ordering};

use check::fault::Effect;
use check::stack;
use input::options::{Backend, CheckLevel};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Map;
use sim::Call;
use sim::host::fork;

use crate::argument::{Argument, Read};
use crate::dispatch::guarded;
use crate::settings::Settings;
use crate::{Code, Entry, Rejection, Reply, process};

/// What a call may skip. It starts as nothing, so that the first call reads the options.
static SHORTCUT: AtomicU8 = AtomicU8::new(Shortcut::None as u8);

#[derive(Clone, Copy)]
pub(crate) enum Shortcut {
    None,
    ToSimulator,
    ToVendor,
}

impl Shortcut {
    #[inline(always)]
    pub(crate) fn is_open(self) -> bool {
        SHORTCUT.load(Ordering::Relaxed) == self as u8
    }

    pub(crate) fn open(self) {
        SHORTCUT.store(self as u8, Ordering::SeqCst);
    }
}

thread_local! {
    /// The vendor's library calls our forwarders too, and those calls are not the program's.
    static IN_VENDOR: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// A watched call in progress.
pub(crate) struct Watched {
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
    show: impl FnOnce(&mut dyn FnMut(&[Argument])),
) -> Option<Box<Watched>> {
    let mut watched = None;
    show(&mut |arguments| watched = begin_with(entry, site, is_forwarded, arguments));
    watched
}

#[inline(never)]
fn begin_with(entry: &Entry, site: usize, is_forwarded: bool, arguments: &[Argument]) -> Option<Box<Watched>> {
    let watch = || {
        // An operator registers itself before `main`, which may still set the options.
        if !process::has_settings() && !Settings::would_watch() {
            return Ok(None);
        }
        let settings = process::settings().map_err(Clone::clone)?;
        if !settings.needs_watching() {
            if settings.options.backend == Backend::Sim { Shortcut::ToSimulator } else { Shortcut::ToVendor }.open();
            // Another thread may have armed a fault meanwhile.
            if settings.needs_watching() {
                Shortcut::None.open();
            }
            return Ok(None);
        }
        if IN_VENDOR.get() {
            return Ok(None);
        }
        let stack = if settings.options.check == CheckLevel::All && !is_forwarded { stack::keep(site) } else { 0 };
        let mut watched = Box::new(Watched { stack, injected: None, error: None, outputs: Vec::new(), is_forwarded });
        if let Some(tracer) = settings.tracer {
            let named = || entry.parameters.split(' ').zip(arguments);
            tracer
                .begin_call(entry.name, named().map(|(name, argument)| (name.to_owned(), argument.value())).collect());
            watched.outputs.extend(named().filter_map(|(name, argument)| match *argument {
                Argument::Output(address, read) => Some((name, address, read)),
                _ => None,
            }));
        }
        if settings.has_faults() && check::fault::can_target(entry.name) && !fork::in_child() {
            sim::sabotage::install(&settings.injector);
            let effects = settings.injector.call(&Call { site, ..Call::named(entry.name) }, entry.can_fail);
            watched.injected = effects.into_iter().map(suffer).fold(Ok(()), Reply::and).err();
        }
        IN_VENDOR.set(is_forwarded);
        Ok(Some(watched))
    };
    guarded(watch).ok().flatten()
}

fn suffer(effect: Effect) -> Reply {
    match effect {
        Effect::Fail(code, rule) => {
            let message = format!("the fault {rule:?} was injected");
            return Err(Rejection::because(code.map_or(Code::Internal, Code::Vendor), message).quiet());
        }
        Effect::Lose(device) if process::machine().is_ok_and(|machine| device >= machine.device_count()) => {
            check::stderr::say(&format!("a fault was to lose device {device}, which the machine does not have"));
        }
        Effect::Lose(device) => _ = process::started_sim().inspect(|sim| sim.streams.lose(device)),
        Effect::Kill => _ = kill(Pid::this(), Signal::SIGKILL),
        Effect::Delay(time) => std::thread::sleep(time),
    }
    Ok(())
}

impl Watched {
    #[cold]
    #[inline(never)]
    pub(crate) fn end<R>(
        self: Box<Self>,
        entry: &Entry,
        result: R,
        show: impl FnOnce(&R, &mut dyn FnMut(Argument)),
    ) -> R {
        let mut watched = Some(self);
        show(&result, &mut |shown| watched.take().into_iter().for_each(|watched| watched.end_with(entry, shown)));
        result
    }

    #[inline(never)]
    fn end_with(self: Box<Self>, entry: &Entry, result: Argument) {
        _ = guarded(move || {
            if self.is_forwarded {
                IN_VENDOR.set(false);
            }
            let Ok(Some(tracer)) = process::settings().map(|settings| settings.tracer) else { return Ok(()) };
            let mut results = Map::from_iter([("result".to_owned(), result.value())]);
            match self.error {
                Some(reason) => _ = results.insert("error".to_owned(), reason.into()),
                None => results.extend(
                    self.outputs.iter().filter_map(|&(name, address, read)| Some((format!("*{name}"), read(address)?))),
                ),
            }
            tracer.end_call(entry.name, results);
            Ok(())
        });
    }
}
