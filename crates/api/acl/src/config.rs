//! The JSON file that `aclInit` takes.

use std::io::ErrorKind;
use std::path::Path;

use ascend::{error_state, runtime_settings};
use check::stderr::say_once;
use input::{file, json, quote};
use serde_json::Value;

use crate::prelude::*;

const MAX_BYTES: u64 = 10 << 20;
const MAX_DEPTH: usize = 10;

/// Reads one of the small files that the vendor's runtime reads.
pub fn read_file(path: &Path) -> Reply<Vec<u8>> {
    file::read_bytes(path, "a file for the runtime", MAX_BYTES).map_err(|error| {
        let code =
            if error.kind() == ErrorKind::FileTooLarge { ACL_ERROR_INVALID_FILE_SIZE } else { ACL_ERROR_INVALID_FILE };
        Rejection::new(code, format!("cannot read {path:?}: {error}"))
    })
}

/// Null for a file that is empty.
pub fn parse_json(text: &[u8]) -> Reply<Value> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    if text.trim_ascii().is_empty() {
        return Ok(Value::Null);
    }
    json::parse(text, MAX_DEPTH)
        .map_err(|cause| Rejection::new(ACL_ERROR_PARSE_FILE, format!("cannot use the config file: {cause}")))
}

pub struct InitConfig {
    pub dump: Option<Value>,
    default_device: Option<Device>,
    shared_error_text: bool,
}

impl InitConfig {
    /// Unknown keys are ignored, as are those that only tune device code.
    pub fn parse(text: &[u8]) -> Reply<Self> {
        let config = parse_json(text)?;
        if config.get("profiler").is_some() {
            say_once("profiler", "aclInit: the config's \"profiler\" section is not simulated, and writes no files");
        }
        let default_device = member(&config, "defaultDevice").and_then(|section| member(section, "default_device"));
        let default_device = default_device.map(|id| {
            let device = id.as_str().and_then(|id| id.parse::<u32>().ok()).and_then(|id| Device::from_user(id).ok());
            let message =
                || format!("default_device is {}, not a visible device's id in quotes, such as \"0\"", json::brief(id));
            device.ok_or_else(|| Rejection::new(ACL_ERROR_FAILURE, message()))
        });
        let shared_error_text = match member(&config, "err_msg_mode") {
            None => false,
            Some(mode) if mode == "0" || mode == "1" => mode == "1",
            Some(mode) => {
                return Err(invalid(format!(
                    "err_msg_mode is {}, not \"0\" (thread) or \"1\" (process)",
                    json::brief(mode)
                )));
            }
        };
        let dump = member(&config, "dump").cloned();
        Ok(Self { dump, default_device: default_device.transpose()?, shared_error_text })
    }

    pub fn apply(&self) {
        *runtime_settings().implicit_device.lock() = self.default_device;
        error_state::share_text(self.shared_error_text);
    }
}

/// The vendor passes over a misspelt key in silence, which leaves its author guessing.
pub fn member<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    if let Some(given) = json::misspelt(object, key) {
        say_once(
            key,
            &format!(
                "{}: the config's key {} is ignored; did you mean \"{key}\"?",
                ffi::current_call().name,
                quote(given)
            ),
        );
    }
    object.get(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str =
        "{\n\"err_msg_mode\": \"1\",\n\"defaultDevice\": {\"default_device\": \"2\"},\n\"a\": [[0]]\n}\n";

    fn open(path: &Path) -> Result<(Option<u32>, bool), String> {
        let config =
            read_file(path).and_then(|text| InitConfig::parse(&text)).map_err(|why| why.message().to_owned())?;
        Ok((config.default_device.map(|device| device.id), config.shared_error_text))
    }

    #[test]
    fn any_form_of_utf8_reads_the_same_and_utf16_is_named() {
        for content in input::testing::resaved(SAMPLE) {
            assert_eq!(input::testing::read(content, open), Ok((Some(2), true)));
        }
        for content in input::testing::in_utf16(SAMPLE) {
            assert!(input::testing::read(content, open).unwrap_err().ends_with("save it as UTF-8"));
        }
    }

    #[test]
    fn a_config_is_bounded() {
        input::testing::assert_bounded(10 << 20, "10 MiB", open);
        assert!(input::testing::read("[".repeat(100_000), open).unwrap_err().ends_with("it nests deeper than 10"));
    }

    #[test]
    fn a_damaged_config_is_refused_or_names_a_device_that_exists() {
        input::testing::fuzz(&[SAMPLE.as_bytes()], "null dump profiler ERR_MSG_MODE default_device", |path| {
            open(path).map(|(device, _)| assert!(device.is_none_or(|id| id < 8)))
        });
    }
}
