//! The `npushim` command.

mod completions;
mod coverage;
mod demo;
mod doctor;
mod elf;
mod explain;
mod manifest;
mod run;
mod sdk;
mod settings;

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::Parser;

/// The status when npushim could not do what was asked. clap uses the same for a bad command line.
const TROUBLE: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  npushim demo                                  Run the example programs
  npushim run --machine atlas-a3 -- ./my_test   Run on 16 simulated Atlas A3 devices
  npushim sweep -- ./my_test                    Fail each of its calls in turn
  npushim doctor                                Check the installation
  npushim coverage ./my_test                    List what a binary needs and the simulator lacks
  npushim explain 107002                        Say what an error code means";

/// Runs programs written for Huawei Ascend and Houmo NPUs on a simulated machine, or on the vendor's drivers.
#[derive(Parser)]
#[command(name = "npushim", version, after_help = EXAMPLES)]
enum Command {
    Run(run::Run),
    Sweep(run::Sweep),
    Demo(demo::Demo),
    Doctor(doctor::Doctor),
    Coverage(coverage::Coverage),
    Explain(explain::Explain),
    Manifest(manifest::Manifest),
    Completions(completions::Completions),
    #[command(hide = true, subcommand)]
    Probe(doctor::Probe),
}

fn main() -> ExitCode {
    // It takes colours out unless it is a terminal that wants them.
    let out = &mut anstream::stdout();
    let outcome = match Command::parse() {
        Command::Run(command) => command.execute(),
        Command::Sweep(command) => command.execute(out),
        Command::Demo(command) => command.execute(out),
        Command::Doctor(command) => command.execute(out),
        Command::Coverage(command) => command.execute(out),
        Command::Explain(command) => command.execute(out),
        Command::Manifest(command) => command.execute(out),
        Command::Completions(command) => command.execute(out),
        Command::Probe(command) => command.execute(out),
    };
    outcome.unwrap_or_else(|error| {
        // A reader such as `head` has seen enough.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
            say(format_args!("{error:#}"));
        }
        ExitCode::from(TROUBLE)
    })
}

fn say(message: impl Display) {
    check::stderr::say(&message.to_string());
}

/// The status of a command whose answer is yes or no.
fn verdict(good: bool) -> ExitCode {
    if good { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// `1 error`, `2 errors`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
