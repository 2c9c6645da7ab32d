//! A finding as it is written: a line of a report, and text for stderr.

use std::fmt::Write as _;
use std::io::{self, BufReader, Read};
use std::path::Path;

use input::show;
use same_file::Handle;
use serde::Serialize;

use crate::stack::{Frame, Resolver};
use crate::{Finding, Suppressions};

/// On stderr. A report has all frames.
const FRAMES_SHOWN: usize = 32;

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

#[derive(Serialize)]
pub(crate) struct Line<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    pid: u32,
    /// Equal for the same mistake in any run of the same programs.
    signature: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    operations: Vec<Operation<'a>>,
}

#[derive(Serialize)]
struct Operation<'a> {
    what: &'a str,
    call: &'static str,
    thread: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream: Option<u32>,
    stack: Vec<Frame>,
}

fn frames<'a>(operations: &'a [Operation]) -> impl Iterator<Item = &'a Frame> {
    operations.iter().flat_map(|operation| &operation.stack)
}

impl<'a> Line<'a> {
    /// `stacks` has the return addresses of each involved call.
    pub fn new(finding: &'a Finding, stacks: &[Vec<usize>], resolver: &mut Resolver) -> Self {
        let mut operations = Vec::new();
        for (involved, stack) in finding.involved.iter().zip(stacks) {
            operations.push(Operation {
                what: &involved.what,
                call: involved.call.name,
                thread: involved.call.thread,
                stream: involved.stream.map(|stream| stream.number),
                stack: resolver.resolve(stack),
            });
        }
        let places: Vec<_> =
            frames(&operations).map(|frame| (Path::new(&frame.module).file_name(), frame.offset)).collect();
        let signature = format!("{:016x}", finding.identity(places));
        Self { finding, pid: std::process::id(), signature, operations }
    }

    pub fn is_covered_by(&self, suppressions: &Suppressions) -> bool {
        let calls = self.operations.iter().map(|operation| operation.call).chain([self.finding.call]);
        let functions: Vec<_> =
            frames(&self.operations).filter_map(|frame| frame.function.as_deref()).chain(calls).collect();
        let paths = frames(&self.operations).flat_map(|frame| [frame.file.as_deref(), Some(&frame.module)]);
        suppressions.cover(self.finding.kind, &functions, &paths.flatten().collect::<Vec<_>>())
    }

    /// Whole lines, with the user's text escaped.
    pub fn text(&self) -> String {
        let Finding { kind, severity, call, message, fix, .. } = self.finding;
        // Our own lists are indented. Any other line break is the user's.
        let message: Vec<_> = message.split("\n  ").map(show::escape).collect();
        let mut text = format!("npushim: {}: {} in {call}: {}\n", severity.name(), kind.name(), message.join("\n  "));
        for Operation { what, call, thread, stream, stack } in &self.operations {
            let stream = stream.map(|number| format!(" on stream {number}")).unwrap_or_default();
            _ = writeln!(text, "  {}{stream} by {call}, thread {thread}", show::escape(what));
            for (depth, frame) in stack.iter().take(FRAMES_SHOWN).enumerate() {
                _ = writeln!(text, "    #{depth} {}", show::escape(&frame.to_string()));
            }
            if stack.len() > FRAMES_SHOWN {
                _ = writeln!(text, "    and {} more frames", stack.len() - FRAMES_SHOWN);
            }
        }
        if let Some(fix) = fix {
            _ = writeln!(text, "  fix: {}", show::escape(fix));
        }
        text
    }
}
