//! The file of a report, and the record that a finding becomes there.

use std::io::{self, BufReader, Read};
use std::path::Path;

use same_file::Handle;

use crate::advice::in_pyacl_words;
use crate::frame::{Frame, users_part};
use crate::record::{Operation, Record};
use crate::stack::Resolver;
use crate::{Finding, Origin, Suppressions};

/// A format that is written once, when all findings are known. Any other report is JSON Lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Document {
    Sarif,
    Junit,
    Html,
}

impl Document {
    /// By the extension.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "sarif" => Some(Self::Sarif),
            "xml" => Some(Self::Junit),
            "html" => Some(Self::Html),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Sarif => "SARIF",
            Self::Junit => "JUnit",
            Self::Html => "HTML",
        }
    }
}

/// Whether `line` has the keys by which a report is known.
fn is_finding(line: &serde_json::Value) -> bool {
    ["kind", "severity", "call"].iter().all(|key| line[key].is_string())
}

/// Fails if `path` is a regular file that holds anything but a report, unless our own output goes there.
pub fn ensure_report(path: &Path) -> io::Result<()> {
    const LONGEST_LINE: u64 = 16 << 20;
    if !path.is_file() {
        return Ok(());
    }
    let file = Handle::from_path(path)?;
    if [Handle::stdout(), Handle::stderr()].iter().flatten().any(|output| *output == file) {
        return Ok(());
    }
    let text = BufReader::new(file.as_file().take(LONGEST_LINE));
    let first = serde_json::Deserializer::from_reader(text).into_iter().next();
    if first.is_some_and(|line| !line.as_ref().is_ok_and(is_finding)) {
        return Err(io::Error::other("the file holds something other than a report; remove it, or name another"));
    }
    Ok(())
}

/// The record of `finding`, unless a suppression covers it. `stacks` has the return addresses of each involved call.
pub(crate) fn record(
    finding: &Finding,
    stacks: &[Vec<usize>],
    origin: Origin,
    resolver: &mut Resolver,
    suppressions: &Suppressions,
) -> Option<Record> {
    let stacks: Vec<_> = stacks.iter().map(|stack| resolver.resolve(stack, !suppressions.is_empty())).collect();
    // A pattern such as `session` must not match the test runner's frames, which every finding has.
    let frames = || stacks.iter().flat_map(|stack| stack.iter().take_while(|frame| !frame.is_python_runner()));
    let calls = finding.involved.iter().map(|involved| involved.call.name).chain([finding.call]);
    let functions: Vec<_> =
        frames().filter_map(|frame| frame.function.as_deref()).chain(calls.map(|name| name as &str)).collect();
    let paths: Vec<_> = frames().flat_map(|frame| [frame.file.as_deref(), Some(&frame.module)]).flatten().collect();
    if suppressions.cover(finding.kind, &functions, &paths) {
        return None;
    }
    let places: Vec<_> = frames().map(Frame::place).collect();
    let is_pyacl = frames().any(|frame| frame.is_in_our_module("acl/"));
    let operations = finding.involved.iter().zip(&stacks).map(|(involved, stack)| Operation {
        what: involved.what.clone(),
        call: involved.call.name.to_owned(),
        thread: involved.call.thread,
        stream: involved.stream.map(|stream| stream.number),
        rank: finding.rank,
        stack: users_part(stack),
    });
    Some(Record {
        kind: finding.kind.name().to_owned(),
        severity: finding.severity,
        message: finding.message.clone(),
        call: finding.call.to_owned(),
        fix: if is_pyacl { finding.fix.as_deref().map(in_pyacl_words) } else { finding.fix.clone() },
        blocks: finding.blocks.map(|blocks| blocks as u64),
        origin,
        signature: format!("{:016x}", finding.identity(places)),
        operations: operations.collect(),
        fault: None,
    })
}
