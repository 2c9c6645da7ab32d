//! The tasks that one stream was given, by call site and over time, in bounded space.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sim::Call;
use sim::stream::{Blocking, Nature, Op};

use super::data::{Counts, StreamRecording, TaskSite};
use crate::stack::Frame;

const MAX_SITES: usize = 128;
const SITES_KEPT: usize = 12;
const MAX_INTERVALS: usize = 200;

/// What is recorded of a task.
pub struct Task {
    call: Call,
    /// A position in [`super::ACTIVITIES`].
    activity: usize,
    bytes_written: u64,
}

impl Task {
    #[inline]
    pub fn new(call: Call, op: &Op) -> Self {
        let activity = match op {
            Op::Copy { .. } | Op::Fill { .. } => 0,
            Op::Work(work) if work.nature() == Nature::Copies => 0,
            Op::Work(work) if work.blocking() == Blocking::Peers => 2,
            Op::Work(_) | Op::Replaceable(_) => 1,
            _ => 3,
        };
        let mut bytes_written = 0;
        op.for_each_rows(|rows| bytes_written += if rows.access.writes() { rows.bytes() as u64 } else { 0 });
        Self { call, activity, bytes_written }
    }
}

#[derive(Clone)]
struct Site {
    call: Call,
    tasks: u64,
    bytes_written: u64,
}

#[derive(Clone, Default)]
pub struct StreamLog {
    /// By stack, return address and activity. A graph's launch queues tasks of several kinds.
    sites: BTreeMap<(u32, usize, usize), Site>,
    /// An interval is `1 << shift` nanoseconds long.
    shift: u32,
    intervals: Vec<(u64, u64, Counts)>,
}

impl StreamLog {
    pub fn queued(&mut self, Task { call, activity, bytes_written }: Task, time: u64) {
        let key = (call.stack, call.site, activity);
        if let Some(site) = self.sites.get_mut(&key) {
            site.tasks += 1;
            site.bytes_written += bytes_written;
        } else if self.sites.len() < MAX_SITES {
            self.sites.insert(key, Site { call, tasks: 1, bytes_written });
        }
        if self.intervals.last().is_none_or(|&(first, ..)| first >> self.shift != time >> self.shift) {
            while self.intervals.len() >= MAX_INTERVALS {
                self.double_intervals();
            }
            self.intervals.push((time, time, Counts::default()));
        }
        if let Some((_, last, counts)) = self.intervals.last_mut() {
            *last = time;
            counts[activity] += 1;
        }
    }

    #[cold]
    fn double_intervals(&mut self) {
        self.shift += 1;
        self.intervals.dedup_by(|later, earlier| {
            let is_same = later.0 >> self.shift == earlier.0 >> self.shift;
            if is_same {
                earlier.1 = later.1;
                earlier.2.iter_mut().zip(later.2).for_each(|(sum, count)| *sum += count);
            }
            is_same
        });
    }

    /// `resolve` gives the stack of a call.
    pub fn finish(self, number: Option<u32>, mut resolve: impl FnMut(&Call) -> Vec<Frame>) -> StreamRecording {
        let mut sites = Vec::from_iter(self.sites);
        sites.sort_by_key(|(_, site)| Reverse((site.tasks, site.bytes_written)));
        let sites = sites.into_iter().take(SITES_KEPT).map(|((.., activity), Site { call, tasks, bytes_written })| {
            TaskSite { call: call.name.to_owned(), stack: resolve(&call), activity, tasks, bytes_written }
        });
        StreamRecording { number, sites: sites.collect(), intervals: self.intervals }
    }
}
