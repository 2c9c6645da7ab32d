//! `msopgen gen`: a CMake project with the skeletons of the operators that a JSON file describes.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use input::operator::{snake_case, types};
use minijinja::{Environment, context};
use serde::Deserialize;
use serde_json::Value;

use super::api::c_string;
use super::command::unit;
use crate::output::say;
use crate::sdk::SdkTree;

const MAX_FILE_BYTES: u64 = 16 << 20;
const PROJECT: [(&str, &str); 5] = [
    ("CMakeLists.txt", include_str!("project/top.cmake")),
    ("CMakePresets.json", include_str!("project/presets.json")),
    ("build.sh", include_str!("project/build.sh")),
    ("op_host/CMakeLists.txt", include_str!("project/host.cmake")),
    ("op_kernel/CMakeLists.txt", include_str!("project/kernel.cmake")),
];
const OPERATOR: [(&str, &str); 3] = [
    ("op_host/STEM.cpp", include_str!("project/host.cpp.in")),
    ("op_host/STEM_tiling.h", include_str!("project/tiling.h.in")),
    ("op_kernel/STEM.cpp", include_str!("project/kernel.cpp.in")),
];

/// Start a project of custom operators
#[derive(clap::Subcommand)]
pub enum Msopgen {
    /// Write a project for the operators of a JSON file
    Gen {
        #[arg(short, long, value_name = "FILE.json")]
        input: PathBuf,
        /// Such as ai_core-Ascend910B1; several with commas
        #[arg(short, long = "compute_unit", value_delimiter = ',', required = true)]
        compute_unit: Vec<String>,
        #[arg(long, default_value = ".")]
        output: PathBuf,
        /// 1 adds the operators to an existing project
        #[arg(short, long, default_value_t = 0, value_parser = clap::value_parser!(u8).range(0..=1))]
        mode: u8,
        /// Only this operator of the file
        #[arg(long)]
        operator: Option<String>,
        #[arg(long = "language", value_parser = ["cpp"], ignore_case = true)]
        _language: Option<String>,
        /// aclnn makes build_out/op_api, which needs no installing. npushim writes no plugin for the others
        #[arg(short, long)]
        framework: Option<String>,
    },
}

#[derive(Deserialize)]
struct Item {
    name: String,
    #[serde(default)]
    param_type: String,
    #[serde(rename = "type")]
    types: Value,
    #[serde(default)]
    format: Value,
    #[serde(default)]
    default_value: Value,
}

#[derive(Deserialize)]
struct Operator {
    op: String,
    #[serde(default)]
    input_desc: Vec<Item>,
    #[serde(default)]
    output_desc: Vec<Item>,
    #[serde(default)]
    attr: Vec<Item>,
}

fn identifier(name: &str) -> Result<&str> {
    let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    ensure!(is_plain && name.starts_with(|it: char| !it.is_ascii_digit()), "{name:?} is no name in C");
    Ok(name)
}

/// Of a list, or of one string.
fn names(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

impl Item {
    fn presence(&self) -> Result<&'static str> {
        let given = if self.param_type.is_empty() { "required" } else { &self.param_type };
        let known = ["REQUIRED", "OPTIONAL", "DYNAMIC"].into_iter().find(|known| known.eq_ignore_ascii_case(given));
        known.with_context(|| {
            format!("the param_type of {} is {given:?}, and not required, optional or dynamic", self.name)
        })
    }

    fn tensor(&self, side: &str) -> Result<String> {
        let name = identifier(&self.name)?;
        let element = |given| {
            types::find(given)
                .map(|it| format!("ge::{}", it.constant))
                .with_context(|| format!("{name} has the unknown type {given:?}"))
        };
        let elements = names(&self.types).map(element).collect::<Result<Vec<_>>>()?;
        let mut formats =
            names(&self.format).map(|it| Ok(format!("ge::FORMAT_{}", identifier(it)?))).collect::<Result<Vec<_>>>()?;
        if formats.len() < 2 {
            formats = vec![formats.pop().unwrap_or("ge::FORMAT_ND".to_owned()); elements.len()];
        }
        let (presence, elements, formats) = (self.presence()?, elements.join(", "), formats.join(", "));
        Ok(format!("{side}(\"{name}\").ParamType({presence}).DataType({{{elements}}}).Format({{{formats}}})"))
    }

    fn attribute(&self) -> Result<String> {
        let (name, given) = (identifier(&self.name)?, names(&self.types).next().unwrap_or_default());
        let plain = given.replace('_', "").to_lowercase().replace("string", "str").replace("str", "string");
        let kinds = ["Bool", "Int", "Float", "String", "ListBool", "ListInt", "ListFloat"];
        let kind = kinds.into_iter().find(|it| it.eq_ignore_ascii_case(&plain));
        let kind = kind.with_context(|| format!("attribute {name} has the unknown type {given:?}"))?;
        let default = match &self.default_value {
            Value::Null => String::new(),
            Value::String(text) if kind == "String" => c_string(text),
            Value::String(text) if text.is_empty() => String::new(),
            other => {
                let text = other.as_str().map_or_else(|| other.to_string(), str::to_lowercase);
                let is_plain = text.chars().all(|it| it.is_ascii_alphanumeric() || "[],.+- ".contains(it));
                ensure!(is_plain, "the default_value of {name}, {text:?}, is no {given}");
                text.replace('[', "{").replace(']', "}")
            }
        };
        Ok(format!("Attr(\"{name}\").AttrType({}).{kind}({default})", self.presence()?))
    }
}

impl Msopgen {
    pub fn execute(self) -> Result<ExitCode> {
        let Self::Gen { input, compute_unit, output, mode, operator, framework, .. } = self;
        let read = || -> Result<Vec<Operator>> {
            let json = serde_json::from_str(&input::file::read_text(&input, "a list of operators", MAX_FILE_BYTES)?)?;
            Ok(serde_json::from_value(if let Value::Object(_) = json { Value::Array(vec![json]) } else { json })?)
        };
        let mut operators = read().with_context(|| format!("cannot read {input:?}"))?;
        operators.retain(|it| operator.as_ref().is_none_or(|name| it.op == *name));
        ensure!(!operators.is_empty(), "{input:?} has no such operator");
        let mut units = Vec::new();
        for given in &compute_unit {
            match unit(given.split_once('-').map_or(given, |(_, soc)| soc)) {
                Ok(unit) => units.push(unit),
                Err(reason) => say(format_args!("{given} is left out: {reason}")),
            }
        }
        ensure!(!units.is_empty(), "give -c ai_core-Ascend910B1, or another SoC of those");

        let templates = Environment::new();
        let sdk = serde_json::to_string(&SdkTree::locate()?.path(""))?;
        let mut files = Vec::new();
        for (name, text) in PROJECT.into_iter().filter(|_| mode == 0) {
            let text = text.replace("@ALONE@", if framework.as_deref() == Some("aclnn") { "True" } else { "False" });
            files.push((output.join(name), text.replace("@UNITS@", &units.join(";")).replace("\"@SDK@\"", &sdk)));
        }
        for Operator { op, input_desc, output_desc, attr } in &operators {
            let tensors =
                input_desc.iter().map(|it| it.tensor("Input")).chain(output_desc.iter().map(|it| it.tensor("Output")));
            let lines = tensors.chain(attr.iter().map(Item::attribute)).collect::<Result<Vec<_>>>();
            let (lines, stem) = (lines.with_context(|| format!("{input:?}: {op}"))?, snake_case(identifier(op)?));
            let ending = |it: &Item| if input_desc.iter().any(|input| input.name == it.name) { "_ref" } else { "" };
            let outputs = output_desc.iter().map(|it| format!("{}{}", it.name, ending(it)));
            let names: Vec<_> = input_desc.iter().map(|it| it.name.clone()).chain(outputs).collect();
            let values = context! { op, stem => &stem, lines, names, units => units.clone() };
            for (name, text) in OPERATOR {
                files.push((output.join(name.replace("STEM", &stem)), templates.render_str(text, &values)? + "\n"));
            }
        }
        if let Some((path, _)) =
            files.iter().find(|(path, text)| fs::read(path).is_ok_and(|old| old != text.as_bytes()))
        {
            bail!("{path:?} exists; choose another -out, or add new operators to a project with -m 1");
        }
        for folder in ["op_host", "op_kernel", "framework"] {
            fs::create_dir_all(output.join(folder)).with_context(|| format!("cannot make {output:?}"))?;
        }
        for (path, text) in files {
            fs::write(&path, text).with_context(|| format!("cannot write {path:?}"))?;
            if path.ends_with("build.sh") {
                fs::set_permissions(path, fs::Permissions::from_mode(0o755))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
