//! The page's findings, with the user's source lines.

use std::collections::BTreeMap;
use std::path::Path;

use check::SourceRoot;
use check::record::Operation;
use check::stack::Frame;
use serde_json::{Value, json};

use super::labels::{self, clip, clip_to};
use crate::report::groups::Group;
use crate::report::results::command_line;

const CALLS_SHOWN: usize = 12;
const FRAMES_SHOWN: usize = 12;
/// Lines before and after the one that matters.
const CONTEXT: usize = 2;
const MAX_SOURCE_BYTES: u64 = 16 << 20;

/// The lines of the files that were asked for. One that cannot be read has none.
#[derive(Default)]
struct Sources(BTreeMap<String, Vec<String>>);

impl Sources {
    fn around(&mut self, frame: &Frame) -> Vec<Value> {
        let (Some(file), Some(line)) = (&frame.file, frame.line.map(|line| line as usize)) else { return Vec::new() };
        let lines = self.0.entry(file.clone()).or_insert_with(|| {
            let bytes = input::file::read_bytes(Path::new(file), "a source file", MAX_SOURCE_BYTES).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            text.trim_start_matches('\u{feff}').lines().map(|line| line.replace('\t', "    ")).collect()
        });
        let near = (line.saturating_sub(CONTEXT).max(1)..=line + CONTEXT).filter(|_| line <= lines.len());
        let near = near.filter_map(|number| Some((number, lines.get(number - 1)?)));
        near.map(|(number, text)| json!({"number": number, "text": clip_to(text, 200), "is_it": number == line}))
            .collect()
    }
}

fn call(operation: &Operation, sources: &mut Sources, root: &SourceRoot) -> Value {
    json!({
        "heading": clip(&operation.heading()),
        "lines": operation.place(root).map(|frame| sources.around(frame)).unwrap_or_default(),
        "stack": labels::stack(&operation.stack[..operation.stack.len().min(FRAMES_SHOWN)], root),
        "more_frames": operation.stack.len().saturating_sub(FRAMES_SHOWN),
    })
}

pub fn describe(groups: &[Group], root: &SourceRoot) -> Value {
    let mut sources = Sources::default();
    let describe = |group: &Group| {
        let record = &group.record;
        let calls = record.operations.iter().take(CALLS_SHOWN).map(|operation| call(operation, &mut sources, root));
        json!({
            "level": group.level(),
            "kind": clip(&record.kind),
            "call": clip(&record.call),
            "message": clip_to(&record.message, 4000),
            "place": record.place(root).map(|frame| labels::frame(frame, root)),
            "who": clip(&group.who()),
            "command": clip(&command_line(&record.origin.command)),
            "count": group.count,
            "calls": Value::from_iter(calls),
            "more_calls": record.operations.len().saturating_sub(CALLS_SHOWN),
            "fix": record.fix.as_deref().map(clip),
            "repeat": record.fault.as_ref().and_then(|fault| fault.repeat.as_deref()).map(|text| clip_to(text, 2000)),
        })
    };
    groups.iter().map(describe).collect()
}
