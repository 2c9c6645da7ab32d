//! What the processes of one run tell the `npushim` command about their faults.

use std::io::{self, BufRead};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::json_lines::append_line;

#[derive(Debug, Serialize, Deserialize)]
pub enum JournalEntry {
    /// A rule fired for the first time in some process.
    Fired { rule: String, call: String, place: String },
    /// At a process's exit: how many calls matched a rule that it never fired.
    Unfired { rule: String, matched: u64 },
}

impl JournalEntry {
    pub(crate) fn append_to(&self, path: &Path) {
        // The run is over if its file is gone.
        _ = append_line(path, self);
    }
}

pub fn read(lines: impl BufRead) -> io::Result<Vec<JournalEntry>> {
    lines.lines().map(|line| Ok(serde_json::from_str(&line?)?)).collect()
}

/// The message for a rule that never fired.
pub fn never_fired(rule: &str, matched: u64) -> String {
    format!("the fault {rule:?} never fired: it had {matched} {}", if matched == 1 { "occasion" } else { "occasions" })
}
