//! The vendor's tools are links to this program.

use std::ffi::OsString;
use std::path::Path;

const TOOLS: [&str; 3] = ["msopgen", "op_build", "opc"];
/// Options of `msopgen` that have several letters after one dash.
const LONG: [(&str, &str); 3] = [("-out", "--output"), ("-lan", "--language"), ("-op", "--operator")];

/// Turns a call by the name of one of the tools into that of its subcommand.
pub fn as_subcommand(arguments: Vec<OsString>) -> Vec<OsString> {
    let called = arguments.first().and_then(|first| Path::new(first).file_name());
    let Some(tool) = TOOLS.into_iter().find(|&tool| called.is_some_and(|name| name == tool)) else { return arguments };
    let spelled_out =
        |given: OsString| LONG.iter().find(|(short, _)| given == *short).map_or(given, |(_, long)| long.into());
    ["npushim".into(), tool.into()].into_iter().chain(arguments.into_iter().skip(1).map(spelled_out)).collect()
}
