//! The simulator's part of the timeline.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Value, json};
use sim::DeviceId;
use sim::memory::{Block, Origin, Place};
use sim::observe::{Label, Observation, TaskInfo};
use sim::stream::{Blocking, Op, Point, StreamId};

use super::events::{EventBatch, Moment};

/// No thread has an id this high.
const FIRST_STREAM_TRACK: u32 = 1 << 22;
/// An arrow is drawn from one of this many latest records and signals.
const SOURCES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Position(Point),
    Word(usize),
}

/// A task that has started.
struct Slice {
    name: &'static str,
    start: Moment,
    arguments: Value,
    /// Its beginning is written already, since it may never end.
    is_open: bool,
    waited_for: Option<Moment>,
}

/// The user's line of each call that was made, by its stack and return address.
type SourceLines = BTreeMap<(u32, usize), String>;

#[derive(Default)]
pub(crate) struct Streams {
    pub lines: SourceLines,
    tracks: BTreeMap<(Option<DeviceId>, u32, u32), u32>,
    running: BTreeMap<StreamId, Slice>,
    /// Each stream's last task that no arrow leads to the host from yet.
    unseen: BTreeMap<StreamId, (u64, Moment)>,
    sources: VecDeque<(Source, Moment)>,
    /// The counted blocks by id, and their bytes on each device.
    blocks: BTreeMap<u64, usize>,
    in_use: BTreeMap<DeviceId, usize>,
}

fn arguments(task: &TaskInfo, lines: &SourceLines) -> Value {
    let mut arguments = json!({"task": task.point.task, "thread": task.call.thread});
    let mut read = 0;
    let mut written = 0;
    task.op.for_each_rows(|rows| *if rows.access.writes() { &mut written } else { &mut read } += rows.bytes());
    for (key, bytes) in [("bytes read", read), ("bytes written", written)].into_iter().filter(|&(_, bytes)| bytes > 0) {
        arguments[key] = json!(bytes);
    }
    if let Op::Work(work) = task.op {
        for (name, tensor) in work.tensors() {
            arguments["tensors"][name] = json!(tensor);
        }
    }
    if let Some(source) = lines.get(&(task.call.stack, task.call.site)) {
        arguments["source line"] = json!(source);
    }
    arguments
}

impl Streams {
    fn track(&mut self, label: Label, batch: &mut EventBatch) -> u32 {
        let next = FIRST_STREAM_TRACK + self.tracks.len() as u32;
        let track = *self.tracks.entry((label.device, label.number, label.lane)).or_insert(next);
        batch.name_track(track, || label.device.map_or(label.to_string(), |device| format!("device {device} {label}")));
        track
    }

    fn source(&self, wanted: Source) -> Option<Moment> {
        self.sources.iter().find(|&&(source, _)| source == wanted).map(|&(_, moment)| moment)
    }

    fn started(&mut self, task: &TaskInfo, batch: &mut EventBatch) {
        let start = Moment::now(self.track(task.stream, batch));
        let (source, waited_for) = match task.op {
            Op::Reach(_) => (Some(Source::Position(task.point)), None),
            Op::Signal { word, .. } => (Some(Source::Word(word.key())), None),
            Op::After { milestone, .. } => {
                (None, milestone.point().and_then(|point| self.source(Source::Position(point))))
            }
            Op::Await { word, .. } => (None, self.source(Source::Word(word.key()))),
            _ => (None, None),
        };
        if let Some(source) = source {
            self.sources.truncate(SOURCES - 1);
            self.sources.push_front((source, start));
        }
        let is_open = task.op.blocking() != Blocking::Never || matches!(task.op, Op::Post { .. });
        let slice = Slice { name: task.call.name, start, arguments: arguments(task, &self.lines), is_open, waited_for };
        if is_open {
            batch.add("B", slice.name, start, json!({"cat": "task", "args": slice.arguments}));
        }
        self.running.insert(task.point.stream, slice);
    }

    fn finished(&mut self, point: Point, batch: &mut EventBatch) {
        let Some(Slice { name, start, arguments, is_open, waited_for }) = self.running.remove(&point.stream) else {
            return;
        };
        let end = Moment::now(start.track);
        if is_open {
            batch.add("E", name, end, json!({"cat": "task", "args": arguments}));
        } else {
            let duration = ((end.micros - start.micros) * 1000.0).floor() / 1000.0;
            batch.add("X", name, start, json!({"cat": "task", "dur": duration, "args": arguments}));
        }
        if let Some(source) = waited_for {
            batch.arrow(source, start);
        }
        self.unseen.insert(point.stream, (point.task, start));
    }

    fn seen(&mut self, point: Point, batch: &mut EventBatch) {
        let source = match self.unseen.get(&point.stream) {
            Some(&(task, _)) if task <= point.task => self.unseen.remove(&point.stream).map(|(_, moment)| moment),
            Some(_) => self.source(Source::Position(point)),
            None => None,
        };
        if let Some(source) = source {
            let here = batch.here();
            batch.arrow(source, here);
        }
    }

    fn count(&mut self, block: &Block, is_live: bool, batch: &mut EventBatch) {
        let Place::Device(device) = block.place else { return };
        if !matches!(block.origin, Origin::Allocated | Origin::Mapped) {
            return;
        }
        let before = if is_live { self.blocks.insert(block.id, block.len) } else { self.blocks.remove(&block.id) };
        let bytes = self.in_use.entry(device).or_default();
        *bytes = *bytes - before.unwrap_or(0) + if is_live { block.len } else { 0 };
        batch.add(
            "C",
            &format!("device {device} memory"),
            Moment::now(batch.process),
            json!({"args": {"bytes": bytes}}),
        );
    }

    pub fn observe(&mut self, event: &Observation, batch: &mut EventBatch) {
        match *event {
            Observation::Started(ref task) => self.started(task, batch),
            Observation::Failed(failure, _) => {
                if let Some(slice) = self.running.get_mut(&failure.point.stream) {
                    slice.arguments["error"] = json!(failure.error.to_string());
                }
            }
            Observation::Finished(point) => self.finished(point, batch),
            Observation::Closed(stream, _) => {
                self.finished(Point { stream, task: 0 }, batch);
                self.unseen.remove(&stream);
            }
            Observation::Seen(point) => self.seen(point, batch),
            Observation::Allocated(block) => self.count(block, true, batch),
            Observation::Freed(block) => self.count(block, false, batch),
            _ => {}
        }
    }
}
