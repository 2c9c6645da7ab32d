//! `bisheng`, also called `ccec`: compiles Ascend C with the host's C++ compiler, for the simulator.
//!
//! A kernel's source is preprocessed, `rewrite` turns the language's extensions into C++, and that is compiled with a
//! hook before each load and store. `object` then joins it with the hooks' library, so it links like any other object.

mod command_line;
mod core_counts;
mod kernels;
mod keys;
mod launch_header;
mod listing;
mod notes;
mod object;
mod operator;
mod rewrite;
mod specializations;
mod tokens;
mod tools;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use command_line::{CommandLine, Input, Stage};
use tools::{Failed, Tools};

const HELP: &str = "\
Compiles Ascend C for npushim's simulated Atlas A2 and A3.

Usage: bisheng [--npu-arch=dav-2201] [OPTION]... FILE... [-o OUTPUT]

A file is Ascend C if it ends in .asc or .cce, or follows -x asc or -x cce. Other files, and the usual options such as
-c, -E, -g, -O2, -I, -D, -MD and -shared, go to the C++ compiler: NPUSHIM_CXX, or else c++.

  --cce-aicore-only       write a fat binary, for aclrtBinaryLoadFromFile
  --aicore-object         with -c, write an object to link into one
  --cce-auto-sync=off     report the races with the scalar pipe that the vendor's compiler would repair
  --launch-headers=DIR    write aclrtlaunch_KERNEL.h there, and define those functions
  -v                      show each command";

fn beside(source: &Path, extension: &str) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension(extension)
}

fn compile_only(line: &CommandLine, tools: &Tools) -> Result<()> {
    let sources: Vec<_> = line.inputs.iter().filter(|input| !matches!(input, Input::Linked(_))).collect();
    ensure!(sources.len() == 1 || line.output.is_none(), "-o names one file, and there are {} sources", sources.len());
    for source in sources {
        match source {
            Input::Kernel(source) if line.stage == Stage::Preprocess => {
                let mut command = object::preprocessor(line, tools, source, object::VECTOR_MACROS);
                tools.run(
                    command.args(&line.dependencies).args(line.output.iter().flat_map(|path| [Path::new("-o"), path])),
                )?;
            }
            Input::Kernel(source) => {
                let output = line.output.clone().unwrap_or_else(|| beside(source, "o"));
                object::build(line, tools, source, &output, &output)?;
            }
            Input::Plain(arguments) => {
                let mut command = tools.compiler();
                command.args(&line.preprocessing).args(&line.compiling).args(&line.dependencies).args(&line.standard);
                command.arg("-I").arg(tools.sdk.join("include")).arg(line.stage.flag()).args(arguments);
                tools.run(command.args(line.output.iter().flat_map(|path| [Path::new("-o"), path])))?;
            }
            Input::Linked(_) => {}
        }
    }
    Ok(())
}

fn link(line: &CommandLine, tools: &Tools) -> Result<()> {
    let output = line.output.clone().unwrap_or_else(|| "a.out".into());
    let mut command = tools.compiler();
    command
        .args(&line.preprocessing)
        .args(&line.compiling)
        .args(&line.standard)
        .arg("-I")
        .arg(tools.sdk.join("include"));
    for (index, input) in line.inputs.iter().enumerate() {
        match input {
            Input::Kernel(source) => {
                let object = tools.scratch(&format!("{index}.o"));
                object::build(line, tools, source, &object, &output)?;
                command.arg(object)
            }
            Input::Plain(arguments) => command.args(arguments).args(["-x", "none"]),
            Input::Linked(argument) => command.arg(argument),
        };
    }
    command.arg("-L").arg(tools.sdk.join("lib64"));
    command.args(["-Wl,--no-as-needed", "-lascendcl", "-Wl,--as-needed", "-ltiling_api", "-ldl", "-pthread"]);
    if !line.writes_fat_binary {
        return tools.run(command.arg("-o").arg(output));
    }
    let library = tools.scratch("kernels.so");
    tools.run(command.args(["-shared", "-Wl,-Bsymbolic-functions,-z,lazy", "-o"]).arg(&library))?;
    let mut bytes = fs::read(library)?;
    bytes.extend(input::kernel_binary::trailer(&bytes));
    fs::write(&output, bytes).with_context(|| format!("cannot write {}", output.display()))
}

fn run() -> Result<()> {
    let line = CommandLine::parse(std::env::args_os().skip(1))?;
    let tools = Tools::new(line.is_verbose)?;
    match line.question.as_deref() {
        Some("--help") => Ok(writeln!(std::io::stdout(), "{HELP}")?),
        Some(question) => {
            if question == "--version" {
                writeln!(std::io::stdout(), "bisheng (npushim {})", env!("CARGO_PKG_VERSION"))?;
            }
            tools.run(tools.compiler().arg(question))
        }
        None if line.inputs.is_empty() => anyhow::bail!("no input files; see bisheng --help"),
        None if line.lists_keys => match (&line.inputs[..], &line.operator, &line.output) {
            ([Input::Kernel(source)], Some(function), Some(output)) => {
                listing::write(&line, &tools, source, function, output)
            }
            _ => anyhow::bail!("--list-keys needs one kernel's source, --operator and -o"),
        },
        None if line.stage == Stage::Link || line.stage == Stage::Compile && line.writes_fat_binary => {
            link(&line, &tools)
        }
        None => compile_only(&line, &tools),
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => return ExitCode::SUCCESS,
        // The tool has said why.
        Err(error) if error.is::<Failed>() => {}
        Err(error) => eprintln!("bisheng: error: {error:#}"),
    }
    ExitCode::FAILURE
}
