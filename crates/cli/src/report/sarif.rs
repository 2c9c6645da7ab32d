//! SARIF 2.1.0, which code scanning services and editors read.

use std::collections::BTreeSet;
use std::io::Read;

use anyhow::Result;
use check::record::Operation;
use check::stack::Frame;
use check::{FindingKind, SourceRoot};
use input::{json, show};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::groups::{self, Group};
use super::results::{Results, command_line};

const TOOL: &str = "npushim";
const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ROOT: &str = "SRCROOT";
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn is_ours(text: impl Read) -> bool {
    let log: Value = serde_json::from_reader(text).unwrap_or_default();
    log["runs"].as_array().is_some_and(|runs| runs.len() == 1 && runs[0]["tool"]["driver"]["name"] == TOOL)
}

/// In a message, braces would be placeholders and brackets a link.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({"text": if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text }})
}

fn file_uri(path: &str) -> String {
    format!("file://{}", utf8_percent_encode(path, IN_PATH))
}

fn location(frame: &Frame, root: &SourceRoot) -> Value {
    let mut location = json!({});
    if let (Some(file), Some(line @ 1..)) = (&frame.file, frame.line) {
        let artifact = match root.relative(file) {
            Some(inside) => json!({"uri": utf8_percent_encode(&inside, IN_PATH).to_string(), "uriBaseId": ROOT}),
            None => json!({"uri": file_uri(file)}),
        };
        location["physicalLocation"] = json!({"artifactLocation": artifact, "region": {"startLine": line}});
    }
    let name = frame.function.clone().unwrap_or_else(|| frame.to_string());
    location["logicalLocations"] = json!([{"fullyQualifiedName": name, "kind": "function"}]);
    location
}

fn stack(operation: &Operation, root: &SourceRoot) -> Value {
    let frames = operation.stack.iter().map(|frame| json!({"location": location(frame, root), "module": frame.module}));
    json!({"message": message(&show::escape(&operation.heading())), "frames": Value::from_iter(frames)})
}

fn result(group: &Group, root: &SourceRoot) -> Value {
    let record = &group.record;
    let mut lines = vec![format!("{}: {}", record.title(), record.message)];
    lines.extend(Some(group.who()).filter(|who| !who.is_empty()).map(|who| format!("In {who}.")));
    lines.extend(record.fix.iter().map(|fix| format!("Fix: {fix}.")));
    lines.extend(record.fault.iter().flat_map(|fault| &fault.repeat).map(|repeat| format!("To repeat: {repeat}")));

    let mut related = Vec::new();
    let mut stacks = Vec::new();
    for operation in &record.operations {
        let stack = stack(operation, root);
        if let Some(frame) = operation.place(root).filter(|_| !stacks.contains(&stack)) {
            let mut location = location(frame, root);
            location["id"] = related.len().into();
            location["message"] = stack["message"].clone();
            related.push(location);
            stacks.push(stack);
        }
    }
    json!({
        "ruleId": record.kind,
        "level": group.level(),
        "message": message(&lines.join("\n")),
        "locations": Value::from_iter(record.place(root).map(|frame| location(frame, root))),
        "relatedLocations": related,
        "stacks": stacks,
        "occurrenceCount": group.count,
        "properties": {
            "call": record.call,
            "command": command_line(&record.origin.command),
            "ranks": group.ranks,
            "signature": record.signature,
            "test": record.origin.test,
        },
    })
}

fn rule(id: &str) -> Value {
    let description = match id {
        "crash" => "The program crashes after a call has failed.",
        "hang" => "The program hangs after a call has failed.",
        "not-tried" => "A sweep did not reach a call again.",
        kind => kind.parse().map_or("A finding of npushim.", FindingKind::description),
    };
    json!({"id": id, "shortDescription": {"text": description}})
}

pub fn render(results: &Results) -> Result<String> {
    let root = SourceRoot::find();
    let groups = groups::of(results);
    let kinds = BTreeSet::from_iter(groups.iter().map(|group| group.record.kind.as_str()));
    let mut invocation = json!({"commandLine": results.command, "executionSuccessful": results.status.is_some()});
    if let Some(status) = results.status {
        invocation["exitCode"] = status.into();
    }
    let stops = results.runs().into_iter().flat_map(|run| &run.stops);
    invocation["toolExecutionNotifications"] = stops.map(|(_, text)| json!({"message": message(text)})).collect();
    let top = format!("{}/", root.0.to_string_lossy().trim_end_matches('/'));
    let run = json!({
        "tool": {"driver": {"name": TOOL, "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(kinds.into_iter().map(rule))}},
        "invocations": [invocation],
        "originalUriBaseIds": {ROOT: {"uri": file_uri(&top)}},
        "results": Value::from_iter(groups.iter().map(|group| result(group, &root))),
    });
    Ok(json::escape(serde_json::to_string(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))?) + "\n")
}
