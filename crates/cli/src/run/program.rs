//! Whether a program can start, and why it did not.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nix::errno::Errno;

use crate::output::say;

const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;
/// As much of a `#!` line as Linux reads.
const FIRST_LINE: u64 = 256;

fn has_slash(program: &OsStr) -> bool {
    program.as_bytes().contains(&b'/')
}

/// Foresees the usual reasons why `program` cannot start. `search_path` is the `PATH` that it will have.
pub fn check(program: &OsStr, search_path: Option<&OsStr>) -> io::Result<()> {
    let Ok(path) = which::which_in(program, search_path, std::env::current_dir().unwrap_or_default()) else {
        let exists = has_slash(program) && Path::new(program).exists();
        return Err(if exists { Errno::EACCES } else { Errno::ENOENT }.into());
    };
    let mut start = Vec::new();
    // A program may be executable and not readable.
    _ = input::file::open(&path, "a program").and_then(|(file, _)| file.take(FIRST_LINE).read_to_end(&mut start));
    let line = start.strip_prefix(b"#!").and_then(|rest| rest.split(|&byte| byte == b'\n').next()).unwrap_or_default();
    let interpreter = line.split(|byte| b" \t".contains(byte)).find(|word| !word.is_empty()).map(OsStr::from_bytes);
    match interpreter.filter(|interpreter| !Path::new(interpreter).exists()) {
        Some(interpreter) => {
            Err(io::Error::new(ErrorKind::NotFound, format!("there is no interpreter {interpreter:?}")))
        }
        None => Ok(()),
    }
}

/// Says why `program` did not start, and gives the status that a shell would.
pub fn explain_failed_start(program: &OsStr, error: &io::Error) -> u8 {
    let is_only_here = Path::new(program).is_file() && !has_slash(program);
    let hint = if is_only_here { "; put ./ before its name" } else { "" };
    say(format_args!("cannot run {program:?}: {error}{hint}"));
    if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { NOT_EXECUTABLE }
}
