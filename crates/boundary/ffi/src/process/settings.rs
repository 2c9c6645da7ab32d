//! The options of this process, and what they switch on.

use std::sync::atomic::{AtomicBool, Ordering};

use check::Reporter;
use check::fault::{FaultRule, Injector};
use check::trace::Tracer;
use input::options::{CheckLevel, Options};
use once_cell::sync::OnceCell;

use super::hang;
use crate::entries::{self, Shortcut};

/// Threads may read the settings side by side, but only one may open the trace.
static TRACER: OnceCell<Tracer> = OnceCell::new();

pub struct Settings {
    pub options: Options,
    pub reporter: Reporter,
    pub tracer: Option<&'static Tracer>,
    pub injector: Injector,
    has_faults: AtomicBool,
}

impl Settings {
    #[cold]
    pub(crate) fn read() -> Result<Self, String> {
        let options = Options::from_env().map_err(|error| error.to_string())?;
        for notice in input::ignored::notices(&options) {
            check::stderr::say_once(&notice, &notice);
        }
        if let Some(journal) = options.run_faults.as_deref().filter(|_| options.run_sweep) {
            hang::install(journal);
        }
        let rules = options.fault.as_deref().map(check::fault::load).transpose()?.unwrap_or_default();
        // `npushim run` has emptied the file for all its processes.
        let open = |path| Tracer::open(path, options.run_findings.is_some(), input::options::rank());
        let tracer = options.trace.as_deref().map(|path| TRACER.get_or_try_init(|| open(path))).transpose()?;
        // After the trace, which it then refuses to take for its report.
        let reporter = Reporter::new(&options)?;
        let mark = move |rule: &str| {
            if let Some(tracer) = tracer {
                tracer.fault(rule);
            }
        };
        let injector = Injector::new(input::options::rank().unwrap_or(0), options.run_faults.clone(), mark);
        let settings = Self { options, reporter, tracer, injector, has_faults: AtomicBool::new(false) };
        settings.arm(rules, true).map(|()| settings)
    }

    /// Arms all of `rules`, or none. `from_options` says that the run's other processes have them too.
    pub(super) fn arm(&self, rules: Vec<FaultRule>, from_options: bool) -> Result<(), String> {
        if rules.is_empty() {
            return Ok(());
        }
        let functions: Vec<_> =
            entries::all().iter().map(|entry| entry.name).filter(|name| check::fault::can_target(name)).collect();
        check::fault::check(&rules, &functions, self.options.backend)?;
        self.injector.arm(rules, from_options);
        self.has_faults.store(true, Ordering::SeqCst);
        Shortcut::None.open();
        Ok(())
    }

    pub(crate) fn has_faults(&self) -> bool {
        self.has_faults.load(Ordering::SeqCst)
    }

    /// Whether calls would be watched or have their stacks kept, without settling the options.
    pub(crate) fn would_watch() -> bool {
        Options::from_env()
            .is_ok_and(|options| options.check == CheckLevel::All || options.trace.is_some() || options.fault.is_some())
    }

    pub(crate) fn needs_watching(&self) -> bool {
        self.tracer.is_some() || self.has_faults()
    }
}
