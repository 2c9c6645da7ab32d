//! Sorts the arguments: the vendor's, which stop here, and those for each stage of the host's compiler.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

const PREPROCESSING_PAIRS: &[&str] = &["-I", "-D", "-U", "-include", "-imacros", "-isystem", "-iquote", "-idirafter"];
const LINKING_PAIRS: &[&str] = &["-L", "-l", "-Xlinker", "-z", "-u", "-T"];
/// The starts of options that only tune a card's code, or are only for the vendor's own compiler.
const IGNORED: &[&str] = &[
    "--cce-",
    "--asc-",
    "--npu-",
    "--run-mode",
    "--op_debug_config",
    "--save-temp-files",
    "--sanitizer",
    "--enable-simt",
    "--gcc-toolchain",
    "-Xaicore-",
    "-Xhost-",
    "-forward-options-to-host-compiler",
    "-fcce-",
    "-flto",
];
const MOST_RESPONSE_FILES: usize = 1000;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    Preprocess,
    Syntax,
    Compile,
    #[default]
    Link,
}

impl Stage {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Preprocess => "-E",
            Self::Syntax => "-fsyntax-only",
            _ => "-c",
        }
    }
}

/// In the order of the command line, which matters to the linker.
pub enum Input {
    Kernel(PathBuf),
    /// A C or C++ file, after the options that give its language.
    Plain(Vec<OsString>),
    Linked(OsString),
}

#[derive(Default)]
pub struct CommandLine {
    pub stage: Stage,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    pub preprocessing: Vec<OsString>,
    /// For every stage.
    pub compiling: Vec<OsString>,
    pub dependencies: Vec<OsString>,
    pub standard: Option<String>,
    pub launch_headers: Option<PathBuf>,
    /// An option such as `--version`, which compiles nothing.
    pub question: Option<String>,
    /// Its objects are for a fat binary.
    pub is_device_only: bool,
    pub writes_fat_binary: bool,
    pub lacks_auto_sync: bool,
    pub is_verbose: bool,
    /// The function of an operator's kernel. `npushim build-op` gives this and the next three.
    pub operator: Option<String>,
    pub lists_keys: bool,
    pub tiling_keys: Vec<u64>,
    /// What the listing said of the source.
    pub digest: Option<u64>,
}

fn check_architecture(name: &str) -> Result<()> {
    let lower = name.to_lowercase();
    let is_simulated =
        ["dav-2201", "dav-c220", "ascend910b", "ascend910_93"].iter().any(|known| lower.starts_with(known));
    ensure!(
        is_simulated && lower != "ascend910b",
        "npushim runs Ascend C for Atlas A2 and A3 only, and {} is another architecture; use dav-2201, or Ascend910B1",
        input::quote(name)
    );
    Ok(())
}

impl CommandLine {
    pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Self> {
        let mut line = Self::default();
        let mut rest: VecDeque<_> = arguments.collect();
        let mut language = rest.iter().any(|argument| argument == "--asc-aicore-lang").then(|| "asc".to_owned());
        let mut response_files = 0;
        while let Some(argument) = rest.pop_front() {
            let text = &*argument.to_string_lossy();
            let mut value = || rest.pop_front().with_context(|| format!("{text} needs a value"));
            let (name, given) = text.split_once('=').unwrap_or((text, ""));
            match name {
                "-c" => line.stage = Stage::Compile,
                "-E" => line.stage = Stage::Preprocess,
                "-fsyntax-only" => line.stage = Stage::Syntax,
                "-S" | "-M" | "-MM" => bail!("{text} is not supported; use -c, and -MD for dependencies"),
                "-o" => line.output = Some(value()?.into()),
                "-x" => language = Some(value()?.to_string_lossy().into_owned()),
                "-v" => line.is_verbose = true,
                "-std" | "--std" => line.standard = Some(format!("-std={given}")),
                "--npu-arch" | "--cce-aicore-arch" | "--npu-soc" | "--cce-soc-version" => {
                    check_architecture(&if given.is_empty() {
                        value()?.to_string_lossy().into_owned()
                    } else {
                        given.to_owned()
                    })?;
                }
                "--cce-aicore-only" | "--aicore-only" => (line.is_device_only, line.writes_fat_binary) = (true, true),
                "--aicore-object" => line.is_device_only = true,
                "--cce-auto-sync" => line.lacks_auto_sync = matches!(given, "off" | "false"),
                "--launch-headers" => line.launch_headers = Some(given.into()),
                "--operator" => line.operator = Some(given.to_owned()),
                "--list-keys" => line.lists_keys = true,
                "--tiling-keys" => line.tiling_keys = given.split(',').map(str::parse).collect::<Result<_, _>>()?,
                "--digest" => line.digest = Some(given.parse()?),
                "-mllvm" | "-Xclang" => _ = value()?,
                "-MF" | "-MT" | "-MQ" => line.dependencies.extend([argument.clone(), value()?]),
                "--param" if given.is_empty() => line.compiling.extend([argument.clone(), value()?]),
                "--help" | "--version" | "-dumpversion" | "-dumpmachine" => line.question = Some(text.to_owned()),
                _ if text.starts_with("-print-") => line.question = Some(text.to_owned()),
                _ if PREPROCESSING_PAIRS.contains(&text) => line.preprocessing.extend([argument.clone(), value()?]),
                _ if LINKING_PAIRS.contains(&text) => {
                    line.inputs.extend([argument.clone(), value()?].map(Input::Linked))
                }
                _ if IGNORED.iter().any(|start| text.starts_with(start)) => {}
                _ if text.starts_with("-x") => language = Some(text[2..].to_owned()),
                _ if text.starts_with("-o") => line.output = Some(text[2..].into()),
                _ if text.starts_with("-M") => line.dependencies.push(argument.clone()),
                _ if PREPROCESSING_PAIRS.iter().any(|start| text.starts_with(start)) => {
                    line.preprocessing.push(argument.clone())
                }
                _ if ["-l", "-L", "-Wl,", "-shared", "-static", "-rdynamic"]
                    .iter()
                    .any(|start| text.starts_with(start)) =>
                {
                    line.inputs.push(Input::Linked(argument.clone()));
                }
                _ if text.starts_with('-') => line.compiling.push(argument.clone()),
                _ if text.starts_with('@') => {
                    response_files += 1;
                    ensure!(response_files <= MOST_RESPONSE_FILES, "{text} includes itself");
                    let words =
                        std::fs::read_to_string(&text[1..]).with_context(|| format!("cannot read {}", &text[1..]))?;
                    let words = shlex::split(&words).with_context(|| format!("{} has an open quote", &text[1..]))?;
                    words.into_iter().rev().for_each(|word| rest.push_front(word.into()));
                }
                _ => line.inputs.push(Input::of(Path::new(&argument), language.as_deref())),
            }
        }
        Ok(line)
    }
}

impl Input {
    fn of(path: &Path, language: Option<&str>) -> Self {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let plain = |language: &str| Self::Plain(vec!["-x".into(), language.into(), path.into()]);
        match (language.filter(|&language| language != "none"), &*extension) {
            (_, "o" | "a" | "so") => Self::Linked(path.into()),
            (Some("asc" | "cce"), _) | (None, "asc" | "cce") => Self::Kernel(path.into()),
            (Some(language), _) => plain(language),
            (None, "c") => plain("c"),
            (None, "cc" | "cpp" | "cxx" | "C") => plain("c++"),
            _ => Self::Linked(path.into()),
        }
    }
}
