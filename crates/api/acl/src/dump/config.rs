//! The "dump" section of the JSON that `aclInit` and `aclmdlSetDump` take.

use std::path::PathBuf;
use std::time::SystemTime;

use check::stderr::say_once;
use input::json;
use serde_json::Value;

use crate::config::member;
use crate::prelude::*;

#[derive(Clone, Default)]
pub struct DumpConfig {
    pub tensors: Option<TensorDump>,
    /// Where the program saves what it wants kept of a failure.
    pub exceptions: Option<PathBuf>,
}

#[derive(Clone)]
pub struct TensorDump {
    pub directory: PathBuf,
    pub has_inputs: bool,
    pub has_outputs: bool,
    /// The operators to dump. None stands for all.
    pub layers: Vec<String>,
}

fn wrong(message: String) -> Rejection {
    Rejection::new(ACL_ERROR_INVALID_DUMP_CONFIG, message)
}

fn text<'a>(section: &'a Value, key: &str) -> Reply<Option<&'a str>> {
    let string =
        |value: &'a Value| value.as_str().ok_or_else(|| wrong(format!("{key} is {}, not text", json::brief(value))));
    member(section, key).map(string).transpose()
}

/// The first of `choices` is the default.
fn choice<'a>(section: &'a Value, key: &str, choices: &[&'a str]) -> Reply<&'a str> {
    let value = text(section, key)?.unwrap_or(choices[0]);
    ensure!(choices.contains(&value), wrong, "{key} is {}, not one of {choices:?}", input::quote(value));
    Ok(value)
}

fn absolute(path: impl Into<PathBuf>) -> Reply<PathBuf> {
    let path = path.into();
    std::path::absolute(&path).map_err(|error| wrong(format!("dump_path is {path:?}: {error}")))
}

fn not_simulated(what: &str) {
    say_once(what, &format!("{}: {what} is not simulated, and writes no files", ffi::current_call().name));
}

impl DumpConfig {
    pub fn parse(section: &Value) -> Reply<Self> {
        const SCENES: [&str; 6] =
            ["", "aic_err_brief_dump", "aic_err_norm_dump", "aic_err_detail_dump", "lite_exception", "watcher"];
        let path = text(section, "dump_path")?.filter(|path| !path.is_empty());
        let mode = choice(section, "dump_mode", &["output", "input", "all"])?;
        let is_on = choice(section, "dump_op_switch", &["off", "on"])? == "on";
        if choice(section, "dump_debug", &["off", "on"])? == "on" {
            not_simulated("the dump of overflows");
        }
        if section.get("dump_kernel_data").is_some() {
            not_simulated("dump_kernel_data");
        }
        match choice(section, "dump_scene", &SCENES)? {
            "" => {}
            "watcher" => not_simulated("the watcher dump"),
            scene => {
                // torch_npu asks for this one by itself, so its user misses nothing.
                if scene != "lite_exception" {
                    not_simulated("the dump of a kernel that fails");
                }
                let named = ["NPU_COLLECT_PATH", "ASCEND_WORK_PATH"].map(std::env::var_os);
                let root =
                    named.into_iter().flatten().find(|root| !root.is_empty()).unwrap_or(path.unwrap_or(".").into());
                return Ok(Self { tensors: None, exceptions: Some(absolute(root)?) });
            }
        }
        if choice(section, "dump_data", &["tensor", "stats"])? == "stats" {
            not_simulated("the dump of statistics");
            return Ok(Self::default());
        }
        if !is_on {
            return Ok(Self::default());
        }
        let path = path.ok_or_else(|| wrong("dump_op_switch is on, and dump_path is missing".to_owned()))?;
        let started =
            humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(['-', 'T', ':', 'Z'], "");
        let entries = member(section, "dump_list").and_then(Value::as_array).into_iter().flatten();
        let layers = entries.filter_map(|entry| entry.get("layer")?.as_array()).flatten().filter_map(Value::as_str);
        let tensors = TensorDump {
            directory: absolute(path)?.join(started),
            has_inputs: mode != "output",
            has_outputs: mode != "input",
            layers: layers.map(str::to_owned).collect(),
        };
        Ok(Self { tensors: Some(tensors), exceptions: None })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_section_is_refused_or_names_an_absolute_path() {
        let sample =
            br#"{"dump_path": "out", "dump_op_switch": "on", "dump_mode": "all", "dump_list": [{"layer": ["a"]}]}"#;
        input::testing::fuzz(&[sample], "null dump_scene lite_exception dump_data off [] 7", |path| {
            let config = crate::config::read_file(path).and_then(|text| crate::config::parse_json(&text));
            let config = config.and_then(|json| DumpConfig::parse(&json)).map_err(|why| why.message().to_owned())?;
            assert!(config.tensors.is_none_or(|tensors| tensors.directory.is_absolute()));
            Ok(())
        });
    }
}
