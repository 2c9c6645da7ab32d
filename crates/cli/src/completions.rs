//! `npushim completions`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::Arg;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;
use machine::Machine;

const AFTER_HELP: &str = "\
Examples:
  source <(npushim completions bash)
  npushim completions zsh > ~/.zfunc/_npushim
  npushim completions fish > ~/.config/fish/completions/npushim.fish";

/// Print a script that completes npushim's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    /// `all` describes the whole command line.
    pub fn execute(self, all: &clap::Command, out: &mut impl Write) -> Result<ExitCode> {
        let shown = all.get_subcommands().filter(|command| !command.is_hide_set());
        let shown = shown.map(|command| command.clone().mut_args(with_choices));
        let mut command = clap::Command::new("npushim").version(env!("CARGO_PKG_VERSION")).subcommands(shown);
        // The generator panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "npushim", &mut script);
        out.write_all(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// These options have parsers of their own, so clap does not know their words.
fn with_choices(option: Arg) -> Arg {
    let choices: Vec<_> = match option.get_long() {
        Some("machine") => Machine::preset_names().collect(),
        Some("backend") => vec!["sim", "vendor"],
        Some("check") => vec!["off", "api", "all"],
        Some("card-rules") => vec!["refuse", "warn"],
        Some("schedule") => vec!["lazy", "eager", "random:1"],
        _ => return option,
    };
    option.value_parser(PossibleValuesParser::new(choices))
}
