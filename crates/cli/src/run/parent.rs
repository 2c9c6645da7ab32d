//! A run around the process that has started us, as the pytest plug-in does.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;

use anyhow::Result;

use crate::sdk::Variables;

/// The status of a parent that has ended without giving one.
const LOST: u8 = 1;

/// Writes each variable as `NAME=VALUE` and a NUL, then one more NUL, and waits for a line with the parent's status.
pub fn serve(variables: &Variables) -> Result<u8> {
    let mut output = io::stdout().lock();
    for (name, value) in variables {
        output.write_all(&[name.as_bytes(), b"=", value.as_bytes(), b"\0"].concat())?;
    }
    output.write_all(b"\0")?;
    output.flush()?;
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    Ok(line.trim().parse().unwrap_or(LOST))
}
