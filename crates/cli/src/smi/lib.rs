//! What `npu-smi` and `hm_smi` share. They print the simulated machine in the vendors' layouts, and change nothing.
#![forbid(unsafe_code)]

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use houmo::Megabytes;
use input::options::{Backend, Options};
use machine::Machine;
use sim::memory::Ledger;

/// The machine, and who uses its memory.
pub struct Host {
    pub machine: &'static Machine,
    pub ledger: Ledger,
}

impl Host {
    /// Starts no simulator: the faults and the trace of a run are the program's, not a tool's.
    pub fn open() -> Result<Self> {
        let options = Options::from_env()?;
        ensure!(
            options.backend == Backend::Sim,
            "this shows only the simulated machine; on the vendor backend, run the vendor's tool"
        );
        let machine = options.machine.as_deref().map(Machine::load).transpose()?.unwrap_or_default();
        let ledger = Ledger::open(machine.capacities(), options.run_ledger.as_deref())?;
        Ok(Self { machine: Box::leak(Box::new(machine)), ledger })
    }

    /// `device` is a position in the machine.
    pub fn memory(&self, device: u32) -> Megabytes {
        self.ledger.usage(device).into()
    }
}

/// Prints what `report` makes of the command line, or why it cannot. Like the vendors' tools, it fails with status 1.
pub fn run<A: Parser>(report: impl FnOnce(A) -> Result<String>) -> ExitCode {
    match text(report).and_then(print) {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            check::stderr::write_line(&format!("{} (npushim): ", A::command().get_name()), &reason.to_string());
            ExitCode::FAILURE
        }
    }
}

fn text<A: Parser>(report: impl FnOnce(A) -> Result<String>) -> Result<String> {
    match A::try_parse() {
        Ok(arguments) => report(arguments),
        Err(help) if !help.use_stderr() => Ok(help.to_string()),
        Err(error) => bail!("this command line is wrong, or is not simulated\n{}", error.to_string().trim_end()),
    }
}

fn print(text: String) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// The value of `option`, which must be below `count`.
pub fn id(option: &str, value: u32, count: u32) -> Result<u32> {
    ensure!(value < count, "{option} takes an id from 0 to {}, not {value}", count - 1);
    Ok(value)
}
