//! What a stream did: a strip of its tasks over time, and the calls that queued them.

use check::SourceRoot;
use check::recording::{Counts, StreamRecording};
use input::Size;
use serde_json::{Value, json};

use super::chart::{self, STRIP_HEIGHT, TimeAxis};
use super::labels;

/// An interval's tasks are spread over its columns, in this many parts each.
const PARTS: u64 = 1024;

pub fn tasks(stream: &StreamRecording) -> u64 {
    stream.intervals.iter().flat_map(|(_, _, counts)| counts).sum()
}

fn strip(stream: &StreamRecording, axis: TimeAxis, count: usize) -> Vec<(usize, String)> {
    let mut columns = vec![Counts::default(); count];
    for &(first, last, counts) in &stream.intervals {
        let covered = &mut columns[axis.column(first, count).min(count - 1)..=axis.column(last, count).min(count - 1)];
        let width = covered.len() as u64;
        for column in covered {
            column.iter_mut().zip(counts).for_each(|(sum, tasks)| *sum += (tasks * PARTS).div_ceil(width));
        }
    }
    // A busier moment is higher, but even one task shows. Each kind has its share of the height.
    let busiest = columns.iter().map(|column| column.iter().sum()).max().unwrap_or(0);
    for column in &mut columns {
        let all: u64 = column.iter().sum();
        let height = STRIP_HEIGHT / 3 + chart::scale(all, busiest, STRIP_HEIGHT - STRIP_HEIGHT / 3);
        *column = column.map(|tasks| chart::scale(tasks, all, height * PARTS));
    }
    chart::stacked(&columns, |sum| sum.div_ceil(PARTS))
}

/// `owner` names the process, where a device had several.
pub fn describe(
    stream: &StreamRecording,
    owner: Option<String>,
    axis: TimeAxis,
    columns: usize,
    root: &SourceRoot,
) -> Value {
    let sites = stream.sites.iter().map(|site| {
        json!({
            "activity": site.activity,
            "call": labels::clip(&site.call),
            "stack": labels::stack(&site.stack[..site.stack.len().min(2)], root),
            "tasks": labels::number(site.tasks),
            "bytes": (site.bytes_written > 0).then(|| Size(site.bytes_written).to_string()),
        })
    });
    let mut calls = Vec::new();
    for site in &stream.sites {
        calls.extend(Some(site.call.as_str()).filter(|call| !calls.contains(call)));
    }
    let others = tasks(stream) - stream.sites.iter().map(|site| site.tasks).sum::<u64>();
    json!({
        "name": stream.number.map_or("later streams".to_owned(), |number| format!("stream {number}")),
        "owner": owner,
        "tasks": labels::number(tasks(stream)),
        "calls": labels::clip(&calls.join(", ")),
        "strip": strip(stream, axis, columns),
        "sites": Value::from_iter(sites),
        "others": (others > 0).then(|| labels::number(others)),
    })
}
