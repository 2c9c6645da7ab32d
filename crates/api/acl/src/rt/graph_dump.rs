//! A model's tasks, listed for people.

use std::collections::BTreeMap;

use serde_json::json;
use sim::Call;

use crate::models::{Kind, MODELS};
use crate::prelude::*;

struct Task {
    stream: u32,
    /// On its stream.
    number: u32,
    call: Call,
}

/// The model's id, and its tasks.
fn tasks_of(handle: aclmdlRI) -> Reply<(u32, Vec<Task>)> {
    let (model, id, kind) = MODELS.with(handle, |entry| (entry.model.clone(), entry.number, entry.kind.clone()))?;
    let calls = match kind {
        Kind::Built { streams, .. } => {
            streams.iter().flat_map(|kept| kept.calls().into_iter().map(|call| (kept.number, call))).collect()
        }
        _ => model.tasks()?,
    };
    let mut counts = BTreeMap::<u32, u32>::new();
    let numbered = |(stream, call)| {
        let count = counts.entry(stream).or_default();
        *count += 1;
        Task { stream, number: *count - 1, call }
    };
    Ok((id, calls.into_iter().map(numbered).collect()))
}

/// Lists the model's tasks on stderr.
#[deprecated = "use aclmdlRIDebugJsonPrint"]
#[entry(ascendcl)]
pub fn aclmdlRIDebugPrint(modelRI: aclmdlRI) -> Reply {
    let (id, tasks) = tasks_of(modelRI)?;
    let lines =
        tasks.iter().map(|Task { stream, number, call }| format!("\nstream {stream}, task {number}: {}", call.name));
    check::stderr::say(&format!("model {id} has these tasks:{}", lines.collect::<String>()));
    Ok(())
}

/// Writes the model's tasks as a Chrome trace, in which time is only their order. Each is named by its call.
#[entry(ascendcl)]
pub fn aclmdlRIDebugJsonPrint(modelRI: aclmdlRI, path: Text, flags: u32) -> Reply {
    let path = path.path()?;
    ensure!(u64::from(flags) <= ACL_MDLRI_DEBUG_JSON_PRINT_VERBOSE, bad_value, "flags is {flags}, not 0 or 1");
    let (id, tasks) = tasks_of(modelRI)?;
    let events = tasks.iter().map(|Task { stream, number, call }| {
        json!({
            "name": call.name, "ph": "X", "ts": u64::from(*number) * 10, "dur": 9,
            "pid": format!("{} aclGraph", std::process::id()), "tid": format!("stream{stream}"),
            "args": {"Model Id": id, "Stream Id": stream, "Task Id": number, "Task Type": call.name},
        })
        .to_string()
    });
    let text = format!("[\n{}\n]\n", events.collect::<Vec<_>>().join(",\n"));
    std::fs::write(path, text).map_err(|error| bad_value(format!("cannot write {path:?}: {error}")))
}
