//! The options of a run. `npushim run` writes them to the environment, and the library reads them there.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use strum::{Display, VariantArray};

use crate::{name, quote};

/// Names of the environment variables.
pub mod var {
    pub const MACHINE: &str = "NPUSHIM_MACHINE";
    pub const BACKEND: &str = "NPUSHIM_BACKEND";
    pub const VENDOR_PATH: &str = "NPUSHIM_VENDOR_PATH";
    pub const CHECK: &str = "NPUSHIM_CHECK";
    pub const STRICT: &str = "NPUSHIM_STRICT";
    pub const CARD_RULES: &str = "NPUSHIM_CARD_RULES";
    pub const HALT: &str = "NPUSHIM_HALT";
    pub const REPORT: &str = "NPUSHIM_REPORT";
    pub const TEST: &str = "NPUSHIM_TEST";
    pub const SCHEDULE: &str = "NPUSHIM_SCHEDULE";
    pub const SUPPRESSIONS: &str = "NPUSHIM_SUPPRESSIONS";
    pub const FAULT: &str = "NPUSHIM_FAULT";
    pub const TRACE: &str = "NPUSHIM_TRACE";
    pub const KERNELS: &str = "NPUSHIM_KERNELS";
    /// Set by `npushim run`: tells the processes of one run from all others.
    pub const JOB: &str = "NPUSHIM_JOB";
    pub const MODELS: &str = "NPUSHIM_MODELS";
    /// Where ONNX Runtime is. It is read when the first model runs.
    pub const ONNXRUNTIME: &str = "NPUSHIM_ONNXRUNTIME";
    pub const NETWORK: &str = "NPUSHIM_NETWORK";
    /// For a rank table on several hosts. It is no option, so that nothing shows it.
    pub const SECRET: &str = "NPUSHIM_SECRET";
    /// For a rank table on several hosts: where rank 0 listens.
    pub const RENDEZVOUS: &str = "NPUSHIM_RENDEZVOUS";
    /// Internal: the file from which `npushim run` counts findings, in the format of a report.
    pub const RUN_FINDINGS: &str = "NPUSHIM_RUN_FINDINGS";
    /// Internal: the file in which processes note the faults that fired.
    pub const RUN_FAULTS: &str = "NPUSHIM_RUN_FAULTS";
    /// Internal: the file, empty at first, in which the processes of one run count their device memory.
    pub const RUN_LEDGER: &str = "NPUSHIM_RUN_LEDGER";
    /// Internal: which simulated server a rank is on, when `npushim run -n` needs more than one.
    pub const RUN_SERVER: &str = "NPUSHIM_RUN_SERVER";
    /// Internal: set in the runs of `npushim sweep`.
    pub const RUN_SWEEP: &str = "NPUSHIM_RUN_SWEEP";
    /// Internal: set when a run's processes are to record their memory and streams for its HTML page.
    pub const RUN_RECORD: &str = "NPUSHIM_RUN_RECORD";
    /// Internal: the notices about options that the command has given, which its processes do not repeat.
    pub const RUN_NOTICES: &str = "NPUSHIM_RUN_NOTICES";

    /// The flag of `npushim run` that sets `variable`.
    pub fn flag(variable: &str) -> String {
        format!("--{}", variable.trim_start_matches("NPUSHIM_").to_ascii_lowercase().replace('_', "-"))
    }

    /// Those that users set.
    pub const ALL: &[&str] = &[
        MACHINE,
        BACKEND,
        VENDOR_PATH,
        CHECK,
        STRICT,
        HALT,
        CARD_RULES,
        REPORT,
        TEST,
        SCHEDULE,
        SUPPRESSIONS,
        FAULT,
        TRACE,
        KERNELS,
        JOB,
        MODELS,
        ONNXRUNTIME,
        NETWORK,
        SECRET,
        RENDEZVOUS,
    ];
    pub const INTERNAL: &[&str] =
        &[RUN_FINDINGS, RUN_FAULTS, RUN_LEDGER, RUN_SERVER, RUN_SWEEP, RUN_RECORD, RUN_NOTICES];
}

/// This process's rank, as `npushim run -n`, torchrun, MPI launchers or Slurm give it.
pub fn rank() -> Option<u32> {
    let variables = ["RANK", "RANK_ID", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"];
    variables.into_iter().find_map(|name| std::env::var(name).ok()?.trim().parse().ok())
}

/// A value that its option does not take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not one of: {allowed}", quote(.value))]
pub struct BadValue {
    value: String,
    allowed: String,
}

/// An environment variable with a value that its option does not take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadVariable {
    #[error("{variable}: {cause}")]
    Value { variable: &'static str, cause: BadValue },
    /// A job that was meant for a card must not pass on the simulator.
    #[error("--vendor-path (NPUSHIM_VENDOR_PATH) needs --backend vendor (NPUSHIM_BACKEND=vendor)")]
    VendorPathAlone,
}

impl BadValue {
    fn new(value: &str, allowed: impl Into<String>) -> Self {
        Self { value: value.to_owned(), allowed: allowed.into() }
    }
}

/// The variant that `text` names, whatever its letter case and surrounding spaces.
fn choose<T: VariantArray + fmt::Display + Copy>(text: &str) -> Result<T, BadValue> {
    let found = T::VARIANTS.iter().find(|variant| variant.to_string().eq_ignore_ascii_case(text.trim()));
    found.copied().ok_or_else(|| BadValue::new(text, name::list(T::VARIANTS)))
}

/// What serves the program's calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Backend {
    #[default]
    Sim,
    Vendor,
}

impl FromStr for Backend {
    type Err = BadValue;

    fn from_str(text: &str) -> Result<Self, BadValue> {
        choose(text)
    }
}

/// How much is checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum CheckLevel {
    Off,
    #[default]
    Api,
    All,
}

impl FromStr for CheckLevel {
    type Err = BadValue;

    fn from_str(text: &str) -> Result<Self, BadValue> {
        choose(text)
    }
}

/// What becomes of a call that the simulator could serve, and a card would refuse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum CardRules {
    #[default]
    Refuse,
    Warn,
}

impl FromStr for CardRules {
    type Err = BadValue;

    fn from_str(text: &str) -> Result<Self, BadValue> {
        choose(text)
    }
}

/// When queued work runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Schedule {
    /// As late as is legal.
    #[default]
    Lazy,
    /// As soon as it is queued.
    Eager,
    /// In a legal order that the seed picks.
    #[strum(to_string = "random:{0}")]
    Random(u64),
}

impl FromStr for Schedule {
    type Err = BadValue;

    fn from_str(text: &str) -> Result<Self, BadValue> {
        let bad = || BadValue::new(text, "lazy, eager, random:SEED (SEED is a whole number)");
        let lower = text.to_ascii_lowercase();
        match lower.split(':').map(str::trim).collect::<Vec<_>>()[..] {
            ["lazy"] => Ok(Self::Lazy),
            ["eager"] => Ok(Self::Eager),
            ["random", seed] => seed.parse().map(Self::Random).map_err(|_| bad()),
            _ => Err(bad()),
        }
    }
}

fn switch(text: &str) -> Result<bool, BadValue> {
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => Err(BadValue::new(text, "1, true, yes, on, 0, false, no, off")),
    }
}

/// Every option, with its default where the environment is silent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// A preset's name or a machine file's path.
    pub machine: Option<OsString>,
    pub backend: Backend,
    pub vendor_path: Vec<PathBuf>,
    pub check: CheckLevel,
    /// Whether `check` is the user's choice, and not the default.
    pub check_is_chosen: bool,
    pub strict: bool,
    pub halt: bool,
    pub card_rules: CardRules,
    pub report: Option<PathBuf>,
    /// The name of the test, for findings.
    pub test: Option<String>,
    pub schedule: Schedule,
    pub suppressions: Option<PathBuf>,
    /// Rules, or the path of a file with rules.
    pub fault: Option<OsString>,
    pub trace: Option<PathBuf>,
    /// Shared libraries with kernel stand-ins.
    pub kernels: Vec<PathBuf>,
    /// Directories with the manifests of Houmo models.
    pub models: Vec<PathBuf>,
    /// The interface on which ranks reach other hosts.
    pub network: Option<String>,
    pub run_findings: Option<PathBuf>,
    pub run_faults: Option<PathBuf>,
    pub run_ledger: Option<PathBuf>,
    pub run_sweep: bool,
    pub run_record: bool,
}

impl Options {
    pub fn from_env() -> Result<Self, BadVariable> {
        Self::read(|name| std::env::var_os(name))
    }

    /// Reads the options through `lookup`. An empty variable counts as unset.
    pub fn read(lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self, BadVariable> {
        let get = |name: &str| lookup(name).filter(|value| !value.is_empty());
        let paths = |name| {
            let list = get(name).unwrap_or_default();
            std::env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()).collect()
        };
        if get(var::VENDOR_PATH).is_some() && get(var::BACKEND).is_none() {
            return Err(BadVariable::VendorPathAlone);
        }
        Ok(Self {
            machine: get(var::MACHINE),
            backend: parse(var::BACKEND, get, str::parse)?,
            vendor_path: paths(var::VENDOR_PATH),
            check: parse(var::CHECK, get, str::parse)?,
            check_is_chosen: get(var::CHECK).is_some(),
            strict: parse(var::STRICT, get, switch)?,
            halt: parse(var::HALT, get, switch)?,
            card_rules: parse(var::CARD_RULES, get, str::parse)?,
            report: get(var::REPORT).map(PathBuf::from),
            test: get(var::TEST).map(|name| name.to_string_lossy().into_owned()),
            schedule: parse(var::SCHEDULE, get, str::parse)?,
            suppressions: get(var::SUPPRESSIONS).map(PathBuf::from),
            fault: get(var::FAULT),
            trace: get(var::TRACE).map(PathBuf::from),
            kernels: paths(var::KERNELS),
            models: paths(var::MODELS),
            network: get(var::NETWORK)
                .map(|name| name.to_string_lossy().trim().to_owned())
                .filter(|name| !name.is_empty()),
            run_findings: get(var::RUN_FINDINGS).map(PathBuf::from),
            run_faults: get(var::RUN_FAULTS).map(PathBuf::from),
            run_ledger: get(var::RUN_LEDGER).map(PathBuf::from),
            run_sweep: get(var::RUN_SWEEP).is_some(),
            run_record: get(var::RUN_RECORD).is_some(),
        })
    }
}

fn parse<T: Default>(
    variable: &'static str,
    get: impl Fn(&str) -> Option<OsString>,
    read: impl Fn(&str) -> Result<T, BadValue>,
) -> Result<T, BadVariable> {
    let Some(value) = get(variable) else { return Ok(T::default()) };
    read(&value.to_string_lossy()).map_err(|cause| BadVariable::Value { variable, cause })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(pairs: &[(&str, &str)]) -> Result<Options, BadVariable> {
        Options::read(|name| pairs.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into()))
    }

    #[test]
    fn empty_variables_give_the_defaults() {
        let options = read(&[(var::BACKEND, ""), (var::MACHINE, "")]).unwrap();
        assert_eq!((options.backend, options.check, options.schedule), (Backend::Sim, CheckLevel::Api, Schedule::Lazy));
        assert_eq!((options.machine, options.strict), (None, false));
    }

    #[test]
    fn case_and_spaces_do_not_matter() {
        let options = read(&[(var::BACKEND, " Vendor"), (var::SCHEDULE, "RANDOM: 7 "), (var::STRICT, "On")]).unwrap();
        assert_eq!((options.backend, options.schedule, options.strict), (Backend::Vendor, Schedule::Random(7), true));
    }

    #[test]
    fn a_line_end_from_a_file_of_variables_does_not_matter() {
        let options = read(&[(var::CHECK, "all\r"), (var::SCHEDULE, "random:7\r"), (var::STRICT, "1\r")]).unwrap();
        assert_eq!((options.check, options.schedule, options.strict), (CheckLevel::All, Schedule::Random(7), true));
    }

    #[test]
    fn a_bad_value_is_escaped_and_cut() {
        let message = read(&[(var::CHECK, &"\x1b[2J".repeat(10_000))]).unwrap_err().to_string();
        assert!(message.starts_with(r#"NPUSHIM_CHECK: "\u{1b}[2J"#) && message.len() < 400, "{message}");
    }

    #[test]
    fn values_print_as_they_are_typed() {
        let printed = [Schedule::Lazy, Schedule::Eager, Schedule::Random(7)].map(|schedule| schedule.to_string());
        assert_eq!(printed, ["lazy", "eager", "random:7"]);
        assert_eq!(name::list(CheckLevel::VARIANTS), "off, api, all");
    }

    #[test]
    fn path_lists_skip_empty_entries() {
        assert_eq!(read(&[(var::MODELS, "/a::/b c:")]).unwrap().models, ["/a", "/b c"].map(PathBuf::from));
    }

    #[test]
    fn a_vendor_path_needs_a_choice_of_backend() {
        assert_eq!(read(&[(var::VENDOR_PATH, "/cann")]), Err(BadVariable::VendorPathAlone));
        assert!(read(&[(var::VENDOR_PATH, "/cann"), (var::BACKEND, "vendor")]).is_ok());
    }

    #[test]
    fn a_bad_value_names_its_variable_and_the_choices() {
        let error = read(&[(var::BACKEND, "real")]).unwrap_err();
        assert_eq!(error.to_string(), "NPUSHIM_BACKEND: \"real\" is not one of: sim, vendor");
        for schedule in ["random", "random:", "random:-1", "lazy:3"] {
            assert!(read(&[(var::SCHEDULE, schedule)]).is_err(), "{schedule}");
        }
    }
}
