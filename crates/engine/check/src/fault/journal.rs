//! What the processes of one run tell the `npushim` command about their faults.

use std::io::{self, BufRead};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::fault::site::SiteId;
use crate::json_lines::append_line;

#[derive(Debug, Serialize, Deserialize)]
pub enum JournalEntry {
    /// A rule fired for the first time in some process, at the call of that `position` among those that it matched.
    Fired { rule: String, position: u64 },
    /// A process in which a rule for a site had fired came to its exit.
    Disarmed,
    /// At a process's exit: how many calls matched a rule that it never fired.
    Unfired { rule: String, matched: u64 },
    /// A rule for [`SiteId::LIST`] matched a call. It is the `nth` from that site in its process.
    Called { site: SiteId, nth: u64, rank: u32, thread: u32 },
    /// Follows the first such call from a site.
    Site { site: SiteId, call: String, stack: Vec<String> },
    /// In a sweep: a signal ended a program that `npushim run` had started.
    Crashed { signal: i32 },
    /// In a sweep: where a thread was when its run had hung.
    Hung { rank: Option<u32>, thread: u32, stack: Vec<String> },
}

impl JournalEntry {
    pub fn append_to(&self, path: &Path) {
        // The run is over if its file is gone.
        _ = append_line(path, self);
    }
}

/// A line that a killed process left unfinished is skipped.
pub fn read(lines: &mut dyn BufRead) -> io::Result<Vec<JournalEntry>> {
    let mut entries = Vec::new();
    for line in lines.split(b'\n') {
        entries.extend(serde_json::from_slice::<JournalEntry>(&line?).ok());
    }
    Ok(entries)
}

/// The message for a rule that never fired.
pub fn never_fired(rule: &str, matched: u64) -> String {
    format!("the fault {rule:?} never fired: it had {matched} {}", if matched == 1 { "occasion" } else { "occasions" })
}
