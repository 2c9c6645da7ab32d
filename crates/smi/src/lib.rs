//! What the two tools share. They print the simulated machine in the vendors' layouts, and change nothing.
#![forbid(unsafe_code)]

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use ffi::{Rejection, process};
use machine::Machine;
use options::Backend;

/// Why a tool has nothing to print.
pub struct Refusal(pub String);

impl From<Rejection> for Refusal {
    fn from(rejection: Rejection) -> Self {
        Self(rejection.message().to_owned())
    }
}

/// Prints what `report` makes of the arguments, or why it cannot.
pub fn run(tool: &str, report: impl FnOnce(&[&str]) -> Result<String, Refusal>) -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let print = |text: String| match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Refusal(error.to_string())),
        _ => Ok(ExitCode::SUCCESS),
    };
    report(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).and_then(print).unwrap_or_else(
        |Refusal(reason)| {
            _ = writeln!(io::stderr(), "{tool} (npushim): {reason}");
            ExitCode::FAILURE
        },
    )
}

pub fn machine() -> Result<&'static Machine, Refusal> {
    if process::options()?.backend == Backend::Vendor {
        return Err(Refusal(
            "this shows only the simulated machine; on the vendor backend, run the vendor's tool".into(),
        ));
    }
    Ok(process::machine()?)
}

pub fn not_simulated(word: &str, usage: &str) -> Refusal {
    Refusal(format!("{word:?} is not simulated\n{usage}"))
}

/// The value of `option`, which must be below `count`.
pub fn id(option: &str, value: Option<&str>, count: u32) -> Result<u32, Refusal> {
    let id = value.and_then(|value| value.parse().ok()).filter(|&id| id < count);
    id.ok_or_else(|| {
        Refusal(format!("{option} takes an id from 0 to {}, not {:?}", count - 1, value.unwrap_or_default()))
    })
}
