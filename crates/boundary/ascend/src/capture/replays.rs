//! Where a model's replays end, which its destruction waits for.

use std::collections::BTreeMap;

use sim::stream::{Point, Scheduler, StreamId};

/// The last task of the latest replay on each stream.
#[derive(Default)]
pub(super) struct Replays {
    ends: BTreeMap<StreamId, u64>,
    /// How many were left when the finished ones were last dropped.
    kept: usize,
}

impl Replays {
    pub fn ends(&self) -> Vec<Point> {
        self.ends.iter().map(|(&stream, &task)| Point { stream, task }).collect()
    }

    pub fn add(&mut self, end: Point, scheduler: &Scheduler) {
        self.ends.insert(end.stream, end.task);
        // This bounds the table for a program that keeps making streams.
        if self.ends.len() > 2 * self.kept.max(32) {
            self.ends.retain(|&stream, &mut task| !scheduler.has_reached(Point { stream, task }));
            self.kept = self.ends.len();
        }
    }
}
