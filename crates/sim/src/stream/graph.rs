//! Recorded tasks of one or more streams, which can be queued again and again.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::task::Task;
use super::{Milestone, Op, Point, Scheduler, StreamId, WaitError};
use crate::Call;

/// Lane 0 runs on the launching stream. Each other lane begins by waiting for a milestone of the graph,
/// and lane 0 waits for its end.
#[derive(Default)]
pub struct Graph {
    steps: Vec<(usize, Task)>,
    lanes: usize,
}

impl Graph {
    pub fn push(&mut self, lane: usize, op: Op, call: Call) {
        self.lanes = self.lanes.max(lane + 1);
        self.steps.push((lane, Task { op, call }));
    }

    /// Each task's lane and the call that recorded it, in order.
    pub fn steps(&self) -> impl Iterator<Item = (usize, Call)> {
        self.steps.iter().map(|(lane, task)| (*lane, task.call))
    }
}

impl Scheduler {
    /// Queues the graph's tasks, and returns the point at which all are done.
    pub fn launch(&'static self, stream: StreamId, graph: &Graph) -> Result<Point, WaitError> {
        let mut state = self.state.lock();
        self.make_room(&mut state, stream)?;
        let group = state.streams[stream].group.clone();
        let side_lanes: Vec<_> = (1..graph.lanes).map(|_| state.create(group.clone(), Some(stream))).collect();

        // Each launch has milestones of its own.
        let mut fresh = BTreeMap::<*const Milestone, Arc<Milestone>>::new();
        let mut renew = |recorded: &Arc<Milestone>| fresh.entry(Arc::as_ptr(recorded)).or_default().clone();
        for (lane, Task { op, call }) in &graph.steps {
            let op = match op {
                Op::Reach(milestone) => Op::Reach(renew(milestone)),
                Op::After { milestone, timeout } => Op::After { milestone: renew(milestone), timeout: *timeout },
                other => other.clone(),
            };
            state.push(lane.checked_sub(1).map_or(stream, |side| side_lanes[side]), op, *call);
        }
        let end = Point { stream, task: state.streams[stream].queued };
        self.after_queueing(&mut state);
        Ok(end)
    }
}
