//! What the two tools share. They print the simulated machine in the vendors' layouts, and change nothing.
#![forbid(unsafe_code)]

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use houmo::Megabytes;
use input::options::{Backend, Options};
use machine::Machine;
use sim::memory::Ledger;

/// Why a tool has nothing to print.
pub struct Refusal(pub String);

impl<E: std::error::Error> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

/// The machine, and who uses its memory.
pub struct Host {
    pub machine: &'static Machine,
    pub ledger: Ledger,
}

impl Host {
    /// Starts no simulator: the faults and the trace of a run are the program's, not a tool's.
    pub fn open() -> Result<Self, Refusal> {
        let options = Options::from_env()?;
        if options.backend == Backend::Vendor {
            let reason = "this shows only the simulated machine; on the vendor backend, run the vendor's tool";
            return Err(Refusal(reason.into()));
        }
        let machine = options.machine.as_deref().map(Machine::load).transpose()?.unwrap_or_default();
        let ledger = Ledger::open(machine.capacities(), options.run_ledger.as_deref())?;
        Ok(Self { machine: Box::leak(Box::new(machine)), ledger })
    }

    /// `device` is a position in the machine.
    pub fn memory(&self, device: u32) -> Megabytes {
        self.ledger.usage(device).into()
    }
}

/// Prints what `report` makes of the arguments, or why it cannot.
pub fn run(tool: &str, report: impl FnOnce(&[&str]) -> Result<String, Refusal>) -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let print = |text: String| match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    };
    report(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).and_then(print).unwrap_or_else(
        |Refusal(reason)| {
            check::stderr::write_line(&format!("{tool} (npushim): "), &reason);
            ExitCode::FAILURE
        },
    )
}

pub fn not_simulated(word: &str, usage: &str) -> Refusal {
    Refusal(format!("{word:?} is not simulated\n{usage}"))
}

/// The value of `option`, which must be below `count`.
pub fn id(option: &str, value: Option<&str>, count: u32) -> Result<u32, Refusal> {
    let id = value.and_then(|value| value.parse().ok()).filter(|&id| id < count);
    id.ok_or_else(|| {
        Refusal(format!("{option} takes an id from 0 to {}, not {:?}", count - 1, value.unwrap_or_default()))
    })
}
