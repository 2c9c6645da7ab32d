//! The `npushim` command, with a module for each subcommand. The `smi` folder has this crate's other two programs.

mod build_op;
mod completions;
mod coverage;
mod demo;
mod doctor;
mod elf;
mod explain;
mod files;
mod link;
mod manifest;
mod output;
mod report;
mod run;
mod sdk;
mod settings;
mod wait;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use output::say;

/// The status when npushim could not do what was asked. clap uses the same for a bad command line.
const TROUBLE: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  npushim demo                                  Run the example programs
  npushim run --machine atlas-a3 -- ./my_test   Run on 16 simulated Atlas A3 devices
  npushim run --report page.html -- ctest       Show findings, memory and streams on one page
  npushim sweep -- ./my_test                    Fail its calls in turn
  npushim build-op my_op --out build            Build a custom operator
  npushim doctor                                Check the installation
  npushim link /usr/local/Ascend                Put the SDK where builds look for the vendor's
  npushim coverage ./my_test                    List what a binary needs and the simulator lacks
  npushim explain 107002                        Say what an error code means";

/// Runs programs written for Huawei Ascend and Houmo NPUs on a simulated machine, or on the vendor's drivers.
#[derive(Parser)]
#[command(name = "npushim", version, after_help = EXAMPLES)]
enum Command {
    Run(run::RunCommand),
    Sweep(run::Sweep),
    Report(report::ReportCommand),
    Demo(demo::Demo),
    BuildOp(build_op::BuildOp),
    Doctor(doctor::Doctor),
    Link(link::Link),
    Coverage(coverage::Coverage),
    Explain(explain::Explain),
    Manifest(manifest::ManifestCommand),
    /// Print the directory of the SDK tree, as in `source "$(npushim prefix)/set_env.sh"`
    Prefix,
    Completions(completions::Completions),
    #[command(hide = true)]
    DescribeOperators(build_op::Describe),
    #[command(hide = true, subcommand)]
    Msopgen(build_op::Msopgen),
    #[command(hide = true, name = "op_build")]
    OpBuild(build_op::OpBuild),
    #[command(hide = true)]
    Opc(build_op::Opc),
    #[command(hide = true, subcommand)]
    Probe(doctor::Probe),
    /// Print the machine's SoC, for set_env.sh
    #[command(hide = true)]
    Soc,
}

/// clap quotes a bad argument as it is, so its message is made from the arguments with their line ends spelled out.
fn parse() -> Command {
    let arguments = build_op::as_subcommand(std::env::args_os().collect());
    Command::try_parse_from(&arguments).unwrap_or_else(|error| {
        let escaped = arguments.iter().map(|argument| input::show::escape(&argument.to_string_lossy()));
        Command::try_parse_from(escaped).err().unwrap_or(error).exit()
    })
}

fn main() -> ExitCode {
    // It takes colours out unless it is a terminal that wants them.
    let out = &mut anstream::stdout();
    let outcome = match parse() {
        Command::Run(command) => command.execute(),
        Command::Sweep(command) => command.execute(out),
        Command::Report(command) => command.execute(),
        Command::Demo(command) => command.execute(out),
        Command::BuildOp(command) => command.execute(out),
        Command::DescribeOperators(command) => command.execute(),
        Command::Msopgen(command) => command.execute(),
        Command::OpBuild(command) => command.execute(),
        Command::Opc(command) => command.execute(),
        Command::Doctor(command) => command.execute(out),
        Command::Link(command) => command.execute(out),
        Command::Coverage(command) => command.execute(out),
        Command::Explain(command) => command.execute(out),
        Command::Manifest(command) => command.execute(out),
        Command::Completions(command) => command.execute(&Command::command(), out),
        Command::Probe(command) => command.execute(out),
        Command::Prefix => sdk::print_root(out),
        Command::Soc => settings::print_soc(out),
    };
    outcome.unwrap_or_else(|error| {
        // A reader such as `head` has seen enough.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
            say(format_args!("{error:#}"));
        }
        ExitCode::from(TROUBLE)
    })
}
