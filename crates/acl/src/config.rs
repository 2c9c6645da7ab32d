//! The JSON file that `aclInit` takes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use ascend::{Context, error_state};
use check::stderr::say_once;
use serde_json::Value;

use crate::prelude::*;

const MAX_BYTES: u64 = 10 << 20;
const MAX_DEPTH: usize = 10;

/// Reads one of the small files that the vendor's runtime reads.
pub fn read_file(path: &Path) -> Reply<Vec<u8>> {
    let unreadable = |cause: String| Rejection::new(ACL_ERROR_INVALID_FILE, format!("cannot read {path:?}: {cause}"));
    // Opening a FIFO would block.
    if !path.metadata().map_err(|error| unreadable(error.to_string()))?.is_file() {
        return Err(unreadable("it is not a regular file".to_owned()));
    }
    let mut text = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut text));
    let size = read.map_err(|error| unreadable(error.to_string()))?;
    ensure!(size as u64 <= MAX_BYTES, code ACL_ERROR_INVALID_FILE_SIZE, "{path:?} is larger than {MAX_BYTES} bytes");
    Ok(text)
}

#[derive(Default)]
pub struct Config {
    default_device: Option<Device>,
    shared_error_text: bool,
}

impl Config {
    /// Unknown keys are ignored, as are those that only tune device code.
    pub fn parse(text: &[u8]) -> Reply<Self> {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        if text.trim_ascii().is_empty() {
            return Ok(Self::default());
        }
        let json: Value = serde_json::from_slice(text)
            .map_err(|error| Rejection::new(ACL_ERROR_PARSE_FILE, format!("the config file is not JSON: {error}")))?;
        ensure!(depth(&json) <= MAX_DEPTH, code ACL_ERROR_PARSE_FILE, "the config file nests deeper than {MAX_DEPTH}");

        for section in ["dump", "profiler"].into_iter().filter(|&section| json.get(section).is_some()) {
            say_once(
                section,
                &format!("aclInit: the config's \"{section}\" section is not simulated, and writes no files"),
            );
        }
        let default_device = json.pointer("/defaultDevice/default_device").map(|id| {
            let device = id.as_str().and_then(|id| id.parse::<u32>().ok()).and_then(|id| Device::from_user(id).ok());
            let message = || format!("default_device is {id}, not a visible device's id in quotes, such as \"0\"");
            device.ok_or_else(|| Rejection::new(ACL_ERROR_FAILURE, message()))
        });
        let shared_error_text = match json.get("err_msg_mode") {
            None => false,
            Some(mode) if mode == "0" || mode == "1" => mode == "1",
            Some(mode) => {
                return Err(invalid(format!("err_msg_mode is {mode}, not \"0\" (thread) or \"1\" (process)")));
            }
        };
        Ok(Self { default_device: default_device.transpose()?, shared_error_text })
    }

    pub fn apply(&self) {
        Context::set_implicit_device(self.default_device);
        error_state::share_text(self.shared_error_text);
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
