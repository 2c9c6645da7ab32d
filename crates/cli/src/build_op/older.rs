//! `op_build` and `opc`, which projects with a `cmake` folder of their own call.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf, absolute};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use input::operator::package::{self, UNITS};
use input::operator::{Config, Definition, types};
use serde_json::Value;

use super::command::{find_kernel, unit, word};
use super::described::Described;
use super::jobs::{Workshop, write_if_changed};
use super::kernels::{self, Variant};
use super::{api, tiling_header};
use crate::output::say;
use crate::sdk::SdkTree;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// Generate the aclnn sources and the INI files of the operators in a library
#[derive(clap::Args)]
pub struct OpBuild {
    library: PathBuf,
    out: PathBuf,
    #[arg(long, env = "OPS_PROJECT_NAME", default_value = "aclnn", value_parser = word)]
    prefix: String,
    /// Ignored: a file is written for each SoC that a definition has
    #[arg(long = "compute_unit")]
    _units: Option<String>,
}

fn section(definition: &Definition, config: &Config) -> String {
    let mut lines = vec![format!("[{}]", definition.name)];
    for (side, parameters) in [("input", &config.inputs), ("output", &config.outputs)] {
        for (index, it) in parameters.iter().enumerate() {
            let list = |numbers: &[u32], name: fn(u32) -> String| {
                numbers.iter().map(|&it| name(it)).collect::<Vec<_>>().join(",")
            };
            let (types, formats) = (list(&it.types, types::type_name), list(&it.formats, types::format_name));
            let values = [
                ("name", &*it.name),
                ("dtype", &types),
                ("format", &formats),
                ("shape", "all"),
                ("paramType", &it.kind.to_string()),
            ];
            lines.extend(values.map(|(key, value)| format!("{side}{index}.{key}={value}")));
        }
    }
    let names: Vec<_> = definition.attributes.iter().map(|attribute| &*attribute.name).collect();
    lines.extend((!names.is_empty()).then(|| format!("attr.list={}", names.join(","))));
    for it in &definition.attributes {
        let (name, presence) = (&it.name, if it.required { "required" } else { "optional" });
        lines.push(format!("attr_{name}.type={}\nattr_{name}.value=all\nattr_{name}.paramType={presence}", it.kind));
        let default = it.default.as_str().map_or_else(|| it.default.to_string(), |text| text.replace('\n', " "));
        lines.extend((!it.required).then(|| format!("attr_{name}.defaultValue={default}")));
    }
    let mut settings = config.settings.clone();
    settings.insert("opFile.value".to_owned(), definition.kernel_file(config));
    settings.insert("opInterface.value".to_owned(), definition.kernel_function(config));
    lines.extend(settings.iter().map(|(key, value)| format!("{key}={value}")));
    lines.join("\n") + "\n"
}

impl OpBuild {
    pub fn execute(self) -> Result<ExitCode> {
        let note = "// npushim runs no graphs, so it generates no prototypes of operators.\n";
        let mut files = BTreeMap::from(["op_proto.h", "op_proto.cc"].map(|name| (name.to_owned(), note.to_owned())));
        for definition in &Described::read(&self.library)?.operators {
            files.extend(api::generate(definition, &self.prefix)?);
            for config in &definition.configs {
                *files.entry(format!("aic-{}-ops-info.ini", config.unit)).or_default() += &section(definition, config);
            }
        }
        fs::create_dir_all(&self.out).with_context(|| format!("cannot make {:?}", self.out))?;
        files.iter().try_for_each(|(name, text)| write_if_changed(&self.out.join(name), text))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Compile one combination of an operator, whose tiling library is installed
#[derive(clap::Args)]
pub struct Opc {
    /// TYPE.py, beside the kernel's source
    script: PathBuf,
    #[arg(long = "input_param")]
    parameters: PathBuf,
    #[arg(long = "soc_version")]
    soc: String,
    #[arg(long)]
    output: PathBuf,
    #[arg(long = "tiling_key", value_delimiter = ',')]
    keys: Vec<u64>,
    /// Ignored, as the others of the vendor's are
    #[arg(
        long = "main_func",
        aliases = ["impl_mode", "simplified_key_mode", "op_mode", "op_debug_config", "log", "deterministic", "op_debug_level"]
    )]
    _ignored: Vec<String>,
}

/// The options that the project has put in the script, as Python's text of a dictionary of lists, by SoC.
fn flags(script: &str, unit: &str) -> Result<Vec<OsString>> {
    let mut flags = Vec::new();
    for name in ["custom_all_compile_options = ", "custom_compile_options = "] {
        let Some(text) = script.lines().find_map(|line| line.trim().strip_prefix(name)) else { continue };
        let by_soc: BTreeMap<String, Vec<String>> =
            serde_json::from_str(&text.trim_end_matches(',').replace('\'', "\""))
                .with_context(|| format!("cannot read the options {text}"))?;
        flags.extend(["__ALLSOC__", unit].iter().filter_map(|soc| by_soc.get(*soc)).flatten().map(Into::into));
    }
    Ok(flags)
}

fn combination(entry: &Value) -> Option<Vec<(u32, u32)>> {
    let parameters = entry["inputs"].as_array()?.iter().chain(entry["outputs"].as_array()?);
    let pair =
        |it: &Value| Some((types::find(it["dtype"].as_str()?)?.number, types::find_format(it["format"].as_str()?)?));
    parameters.map(|parameter| pair(parameter.get(0).unwrap_or(parameter))).collect()
}

/// The first installed package that defines the operator.
fn installed(operator: &str, sdk: &SdkTree) -> Result<Described> {
    let packages = package::installed(&sdk.path(""));
    for [library, _] in packages.iter().map(|root| package::host_libraries(root)).filter(|[it, _]| it.exists()) {
        let described = Described::read(&library)?;
        if described.operators.iter().any(|definition| definition.name == operator) {
            return Ok(described);
        }
    }
    bail!("none of the installed packages, {packages:?}, defines {operator}; install the project's .run file first")
}

impl Opc {
    pub fn execute(self) -> Result<ExitCode> {
        let read = |path: &Path| {
            input::file::read_text(path, "a file of the build", MAX_FILE_BYTES)
                .with_context(|| format!("cannot read {path:?}"))
        };
        let json: Value = serde_json::from_str(&read(&self.parameters)?)?;
        let entry = &json["op_list"][0];
        let given = json["op_type"].as_str().zip(entry["bin_filename"].as_str()).zip(combination(entry));
        let ((operator, name), combination) = given
            .with_context(|| format!("{:?} lacks op_type, bin_filename, or a known type or format", self.parameters))?;
        ensure!(word(name).is_ok(), "bin_filename, {name:?}, is no plain name");
        let Ok(unit) = unit(&self.soc) else {
            // The project's script stops unless both exist. The runtime refuses such a SoC before it looks for them.
            say(format_args!(
                "no kernel is built for {}; kernels run on {} and {} only",
                self.soc, UNITS[0].0, UNITS[1].0
            ));
            fs::create_dir_all(&self.output)?;
            fs::write(self.output.join(format!("{name}.o")), "")?;
            fs::write(self.output.join(format!("{name}.json")), "{}")?;
            return Ok(ExitCode::SUCCESS);
        };
        let (sdk, script, scratch) = (SdkTree::locate()?, absolute(&self.script)?, tempfile::tempdir()?);
        let (described, workshop) =
            (installed(operator, &sdk)?, Workshop::open(scratch.path().to_owned(), Some(1), false)?);
        let definition = described.operators.iter().find(|it| it.name == operator).context("it was found")?;
        let config = definition.config(unit).with_context(|| format!("{operator} has no AddConfig for {unit}"))?;
        let variant = [Variant {
            definition,
            config,
            combination,
            source: find_kernel(definition, config, &[script.with_file_name("")])?,
            header: workshop.write("generated.h", &tiling_header::generate(operator, &described))?,
            flags: flags(&read(&script)?, unit)?,
            keys: &self.keys,
        }];
        variant[0].install(&kernels::build(&variant, &sdk, &workshop)?[0], &self.output, name)?;
        Ok(ExitCode::SUCCESS)
    }
}
