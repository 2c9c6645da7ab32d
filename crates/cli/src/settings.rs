//! The options that `run`, `sweep` and `doctor` share: flags first, then the environment.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::path::{self, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Error, Result, ensure};
use check::fault::FaultRule;
use check::{Document, Suppressions};
use input::ignored;
use input::options::{Backend, CardRules, CheckLevel, Options, Schedule, var};
use machine::Machine;

use crate::output::say;
use crate::sdk::Variables;

const SOC: &str = "SOC_VERSION";
const OUR_SOC: &str = "_NPUSHIM_SOC_VERSION";

/// Flags that choose what the program's calls reach.
#[derive(clap::Args)]
pub struct TargetFlags {
    /// A preset (atlas-a2, atlas-a3, atlas-350, ascend-310p, ascend-310b, ascend-910, m50, m30), a SoC name, one of each vendor
    /// as in a3,m50, or a machine file [default: 8 Atlas A2 and 4 M50]
    #[arg(long, value_name = "NAME|FILE")]
    pub machine: Option<PathBuf>,
    /// The simulator, or the vendor's libraries [default: sim]
    #[arg(long, value_name = "sim|vendor")]
    backend: Option<Backend>,
    /// Where the vendor's libraries are, separated by colons [default: the vendors' standard places]
    #[arg(long, value_name = "DIRS")]
    vendor_path: Vec<OsString>,
    /// Let HCCL reach ranks on other hosts, and listen for them, on this network interface [default: none]
    #[arg(long, value_name = "INTERFACE")]
    network: Option<OsString>,
}

/// Flags that choose how the program is run and checked.
#[derive(clap::Args, Clone, Default)]
pub struct BehaviourFlags {
    /// How much to check [default: api]
    #[arg(long, value_name = "off|api|all")]
    pub check: Option<CheckLevel>,
    /// Let warnings fail the run too
    #[arg(long)]
    pub strict: bool,
    /// End a process at its first error, in the function npushim_halt
    #[arg(long)]
    pub halt: bool,
    /// Refuse what the product's card refuses, or let it through with a warning [default: refuse]
    #[arg(long, value_name = "refuse|warn")]
    card_rules: Option<CardRules>,
    /// Write the findings to this file: .sarif, .xml (JUnit), .html, or else JSON Lines; repeat it for several formats
    #[arg(long, value_name = "FILE")]
    pub report: Vec<PathBuf>,
    /// The test's name, for its findings
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    test: Option<OsString>,
    /// When queued work runs [default: lazy]
    #[arg(long, value_name = "lazy|eager|random:SEED")]
    schedule: Option<Schedule>,
    /// Keep quiet about the findings that this file's KIND:PATTERN lines match
    #[arg(long, value_name = "FILE")]
    suppressions: Option<PathBuf>,
    /// Inject faults: rules such as fail:aclrtMalloc,nth=2,code=207001, or a file of them
    #[arg(long, value_name = "SPEC")]
    fault: Vec<OsString>,
    /// Write a timeline that Perfetto opens
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Shared libraries with stand-ins for device kernels, separated by colons
    #[arg(long, value_name = "LIBRARIES")]
    kernels: Vec<OsString>,
    /// Directories with the manifests of Houmo models, separated by colons
    #[arg(long, value_name = "DIRS")]
    models: Vec<OsString>,
}

pub struct RunSettings {
    /// Its report is one of JSON Lines, which the processes add to themselves.
    pub options: Options,
    /// The reports that are written at the end.
    pub documents: Vec<PathBuf>,
    pub machine: Machine,
    pub faults: Vec<FaultRule>,
    /// The files that these were read from, which no output may replace.
    pub sources: Vec<PathBuf>,
}

impl RunSettings {
    /// Every path comes out absolute, since the program may change its directory before it reads them.
    pub fn read(target: &TargetFlags, behaviour: &BehaviourFlags) -> Result<Self> {
        let list = |values: &[OsString]| (!values.is_empty()).then(|| values.join(":".as_ref()));
        let flags = [
            (var::MACHINE, target.machine.clone().map(Into::into)),
            (var::BACKEND, target.backend.map(word)),
            (var::VENDOR_PATH, list(&target.vendor_path)),
            (var::NETWORK, target.network.clone()),
            (var::CHECK, behaviour.check.map(word)),
            (var::STRICT, behaviour.strict.then(|| word(true))),
            (var::CARD_RULES, behaviour.card_rules.map(word)),
            (var::HALT, behaviour.halt.then(|| word(true))),
            (var::REPORT, behaviour.report.last().map(Into::into)),
            (var::TEST, behaviour.test.clone()),
            (var::SCHEDULE, behaviour.schedule.map(word)),
            (var::SUPPRESSIONS, behaviour.suppressions.clone().map(Into::into)),
            (var::TRACE, behaviour.trace.clone().map(Into::into)),
            (var::KERNELS, list(&behaviour.kernels)),
            (var::MODELS, list(&behaviour.models)),
        ];
        let flag = |name: &str| flags.iter().find(|(variable, _)| *variable == name)?.1.clone();
        let mut options = Options::read(|name| flag(name).or_else(|| env::var_os(name)))?;
        ensure!(
            target.vendor_path.is_empty() || options.backend == Backend::Vendor,
            "--vendor-path needs --backend vendor; the simulator does not use it"
        );
        if options.run_sweep {
            options.check = CheckLevel::All;
        }
        let machine = options.machine.as_deref().map(Machine::load).transpose()?.unwrap_or_default();

        let mut sources = Vec::from_iter(options.suppressions.clone());
        if let Some(file) = options.machine.as_mut().filter(|spec| Machine::named(spec).is_none()) {
            *file = path::absolute(&file)?.into();
            sources.push(file.clone().into());
        }
        options.suppressions.as_deref().map(Suppressions::load).transpose().map_err(Error::msg)?;
        // The flag wins over the variable, unless that holds the fault of an enclosing sweep.
        let inherited = options.fault.iter().filter(|_| behaviour.fault.is_empty() || options.run_sweep);
        let mut faults = Vec::new();
        for spec in behaviour.fault.iter().chain(inherited) {
            faults.extend(check::fault::load(spec).map_err(Error::msg)?);
            sources.push(spec.into());
        }
        check::fault::check_devices(&faults, machine.device_count()).map_err(Error::msg)?;
        let rules: Vec<_> = faults.iter().map(|rule| rule.text.as_str()).collect();
        options.fault = (!rules.is_empty()).then(|| rules.join(";").into());

        let reports = if behaviour.report.is_empty() { options.report.as_slice() } else { &behaviour.report };
        let (mut documents, lines): (Vec<_>, Vec<_>) =
            reports.iter().cloned().partition(|path| Document::of(path).is_some());
        options.report = lines.last().cloned();
        // A page still shows memory and streams.
        if options.check == CheckLevel::Off && documents.iter().any(|path| Document::of(path) != Some(Document::Html)) {
            say("--report (NPUSHIM_REPORT) gets no findings under --check off");
        }

        let files = [&mut options.report, &mut options.suppressions, &mut options.trace];
        let lists = [&mut options.vendor_path, &mut options.kernels, &mut options.models, &mut documents];
        for path in lists.into_iter().flatten().chain(files.into_iter().flatten()) {
            *path = path::absolute(&path).with_context(|| format!("cannot make {path:?} absolute"))?;
        }
        ignored::notices(&options).iter().for_each(say);
        Ok(Self { options, documents, machine, faults, sources })
    }

    /// The variables from which the library reads these options. An empty one counts as unset.
    pub fn variables(&self) -> Result<Variables> {
        let options = &self.options;
        let list = |paths: &[PathBuf]| env::join_paths(paths).with_context(|| format!("cannot pass on {paths:?}"));
        let mut variables = vec![
            (var::MACHINE, options.machine.clone().unwrap_or_default()),
            (var::BACKEND, word(options.backend)),
            (var::VENDOR_PATH, list(&options.vendor_path)?),
            (var::NETWORK, options.network.clone().unwrap_or_default().into()),
            (var::CHECK, if options.check_is_chosen || options.run_sweep { word(options.check) } else { word("") }),
            (var::STRICT, word(u8::from(options.strict))),
            (var::HALT, word(u8::from(options.halt))),
            (var::TEST, options.test.clone().unwrap_or_default().into()),
            (var::CARD_RULES, word(options.card_rules)),
            (var::REPORT, options.report.clone().unwrap_or_default().into()),
            (var::SCHEDULE, word(options.schedule)),
            (var::SUPPRESSIONS, options.suppressions.clone().unwrap_or_default().into()),
            (var::FAULT, options.fault.clone().unwrap_or_default()),
            (var::TRACE, options.trace.clone().unwrap_or_default().into()),
            (var::KERNELS, list(&options.kernels)?),
            (var::MODELS, list(&options.models)?),
            (var::RUN_NOTICES, ignored::all_notices(options).join("\n").into()),
        ];
        // Houmo's clients read this themselves, and many exit without it.
        let houmo = self.machine.houmo.as_ref().filter(|_| options.backend == Backend::Sim);
        variables.extend(houmo.map(|houmo| ("HOUMO_TARGET", word(houmo.product.target))));
        // Builds choose their chip by this. The user's own value stays, and the second variable tells it from ours.
        let is_ours = env::var_os(SOC).is_none_or(|soc| soc.is_empty() || Some(soc) == env::var_os(OUR_SOC));
        if let Some(ascend) = self.machine.ascend.as_ref().filter(|_| is_ours && options.backend == Backend::Sim) {
            variables.extend([SOC, OUR_SOC].map(|name| (name, word(ascend.soc.name))));
        }
        Ok(variables)
    }

    /// The flags that make `npushim run` behave as these options say, less its outputs and faults.
    pub fn flags(&self) -> Result<Vec<OsString>> {
        let defaults = [
            (var::MACHINE, OsString::new()),
            (var::BACKEND, word(Backend::default())),
            (var::VENDOR_PATH, OsString::new()),
            (var::NETWORK, OsString::new()),
            (var::CHECK, OsString::new()),
            (var::CARD_RULES, word(CardRules::default())),
            (var::SCHEDULE, word(Schedule::default())),
            (var::SUPPRESSIONS, OsString::new()),
            (var::KERNELS, OsString::new()),
            (var::MODELS, OsString::new()),
        ];
        let mut flags = Vec::new();
        for (name, value) in self.variables()? {
            let is_unused = name == var::VENDOR_PATH && self.options.backend == Backend::Sim;
            if !is_unused && defaults.iter().any(|(known, default)| *known == name && *default != value) {
                flags.extend([var::flag(name).into(), value]);
            }
        }
        Ok(flags)
    }
}

/// Prints nothing on the vendor backend, or for a machine with no Ascend device.
pub fn print_soc(out: &mut impl Write) -> Result<ExitCode> {
    let options = Options::from_env()?;
    let machine = options.machine.as_deref().map(Machine::load).transpose()?.unwrap_or_default();
    if let Some(ascend) = machine.ascend.filter(|_| options.backend == Backend::Sim) {
        writeln!(out, "{}", ascend.soc.name)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn word(value: impl ToString) -> OsString {
    value.to_string().into()
}
