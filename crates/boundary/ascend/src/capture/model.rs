//! A captured graph, from the first task to its replays.

use std::sync::{Arc, Weak};

use ffi::{Key, Rejection, Reply, current_call};
use parking_lot::Mutex;
use sim::host::threads;
use sim::stream::{Graph, Milestone, Op, Point, Step};

use super::modes::Restriction;
use super::{Diversion, Mode, TaskGroup};
use crate::abi::*;
use crate::{Context, Stream};

pub struct Model {
    pub key: Key,
    pub context: Arc<Context>,
    restriction: Restriction,
    state: Mutex<State>,
}

enum State {
    Capturing(Capture),
    /// With the end of its last replay on each stream.
    Ready(Arc<Graph>, Vec<Point>),
    Discarded,
}

#[derive(Default)]
struct Capture {
    graph: Graph,
    lanes: Vec<Progress>,
    invalid: bool,
}

struct Progress {
    stream: Weak<Stream>,
    /// How many tasks of each lane are known to come before this lane's next one.
    seen: Vec<u64>,
    group: Option<Vec<Arc<Mutex<Op>>>>,
}

/// One stream's part in a capture. Lane 0 began it.
#[derive(Clone)]
pub struct Lane {
    pub model: Arc<Model>,
    index: usize,
}

/// An event's record inside a capture.
#[derive(Clone)]
pub struct Recorded {
    model: Weak<Model>,
    milestone: Arc<Milestone>,
    seen: Vec<u64>,
}

fn invalidated() -> Rejection {
    Rejection::new(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, "an earlier call that failed has invalidated the capture")
}

fn group_status(message: &str) -> Rejection {
    Rejection::new(ACL_ERROR_STREAM_TASK_GROUP_STATUS, message)
}

impl Model {
    /// Starts a capture on a stream that is in none.
    pub fn begin(key: Key, stream: &Arc<Stream>, mode: Mode) -> Arc<Self> {
        let restriction = Restriction { context: stream.context.key, thread: threads::current_id(), mode };
        restriction.impose();
        let mut capture = Capture::default();
        capture.add_lane(stream);
        let state = Mutex::new(State::Capturing(capture));
        let model = Arc::new(Self { key, context: stream.context.clone(), restriction, state });
        stream.divert(Some(Diversion::Capture(Lane { model: model.clone(), index: 0 })));
        model
    }

    fn capture<T>(&self, access: impl FnOnce(&mut Capture) -> Reply<T>) -> Reply<T> {
        match &mut *self.state.lock() {
            State::Capturing(capture) => access(capture),
            _ => Err(Rejection::new(ACL_ERROR_RT_STREAM_NOT_CAPTURED, "the capture has ended")),
        }
    }

    pub fn is_capturing(&self) -> bool {
        matches!(*self.state.lock(), State::Capturing(_))
    }

    pub fn is_invalid(&self) -> bool {
        self.capture(|capture| Ok(capture.invalid)).unwrap_or(false)
    }

    pub fn invalidate(&self) {
        _ = self.capture(|capture| Ok(std::mem::replace(&mut capture.invalid, true)));
    }

    /// Frees the streams, and hands over what they recorded.
    fn stop(&self) -> Option<Capture> {
        let mut state = self.state.lock();
        let State::Capturing(capture) = &mut *state else { return None };
        let capture = std::mem::take(capture);
        *state = State::Discarded;
        self.restriction.lift();
        capture.lanes.iter().filter_map(|lane| lane.stream.upgrade()).for_each(|stream| _ = stream.divert(None));
        Some(capture)
    }

    fn ready<T>(&self, access: impl FnOnce(&Arc<Graph>, &mut Vec<Point>) -> T) -> Reply<T> {
        match &mut *self.state.lock() {
            State::Ready(graph, replays) => Ok(access(graph, replays)),
            State::Capturing(_) => {
                Err(Rejection::new(ACL_ERROR_RT_MODEL_CAPTURED, "the model is still being captured"))
            }
            State::Discarded => Err(Rejection::new(ACL_ERROR_RT_INVALID_HANDLE, "the model's capture was discarded")),
        }
    }

    pub fn graph(&self) -> Reply<Arc<Graph>> {
        self.ready(|graph, _| graph.clone())
    }

    /// Where the latest replays end.
    pub fn replays(&self) -> Reply<Vec<Point>> {
        self.ready(|_, replays| replays.clone())
    }

    pub fn replay(&self, stream: &Stream) -> Reply {
        /// Bounds the list for a program that keeps making streams.
        const REMEMBERED: usize = 64;
        let graph = self.graph()?;
        stream.check_not_capturing()?;
        let end = stream.launch(&graph)?;
        self.ready(|_, replays| {
            replays.retain(|earlier| earlier.stream != end.stream);
            replays.insert(0, end);
            replays.truncate(REMEMBERED);
        })
    }
}

impl Capture {
    fn add_lane(&mut self, stream: &Arc<Stream>) -> usize {
        self.lanes.push(Progress { stream: Arc::downgrade(stream), seen: vec![0; self.lanes.len() + 1], group: None });
        self.lanes.len() - 1
    }

    fn push(&mut self, index: usize, mut step: Step) -> Reply {
        if self.invalid {
            return Err(invalidated());
        }
        let lane = &mut self.lanes[index];
        if let (Some(group), Step::Fixed(op)) = (&mut lane.group, &mut step) {
            super::update::check_replaceable(op)?;
            let cell = Arc::new(Mutex::new(op.clone()));
            group.push(cell.clone());
            *op = Op::Replaceable(cell);
        }
        // A record that nothing waits for needs no joining.
        lane.seen[index] += u64::from(!matches!(step, Step::Fixed(Op::Reach(_))));
        self.graph.push(index, step, current_call());
        Ok(())
    }

    fn unjoined(&self) -> Option<usize> {
        (1..self.lanes.len())
            .find(|&lane| self.lanes[0].seen.get(lane).is_none_or(|&seen| seen < self.lanes[lane].seen[lane]))
    }
}

impl Lane {
    pub fn record(&self, step: Step) -> Reply {
        self.model.capture(|capture| capture.push(self.index, step))
    }

    pub(super) fn abandon(&self) {
        if self.index == 0 { _ = self.model.stop() } else { self.model.invalidate() }
    }

    pub fn record_event(&self) -> Reply<Recorded> {
        let milestone = Arc::<Milestone>::default();
        self.model.capture(|capture| {
            capture.push(self.index, Step::Fixed(Op::Reach(milestone.clone())))?;
            Ok(Recorded { model: Arc::downgrade(&self.model), milestone, seen: capture.lanes[self.index].seen.clone() })
        })
    }

    pub fn begin_group(&self) -> Reply {
        self.model.capture(|capture| match &mut capture.lanes[self.index].group {
            Some(_) => Err(group_status("the stream's task group is already open")),
            group => {
                *group = Some(Vec::new());
                Ok(())
            }
        })
    }

    pub fn end_group(&self) -> Reply<TaskGroup> {
        let tasks = self.model.capture(|capture| Ok(capture.lanes[self.index].group.take()))?;
        let tasks = tasks.ok_or_else(|| group_status("the stream has no open task group"))?;
        Ok(TaskGroup { model: self.model.key, tasks })
    }

    /// Refuses an end that leaves the capture as it is.
    pub fn check_can_end(&self) -> Reply {
        if self.index != 0 {
            let message = "this stream only joined the capture; end it on the stream that began it";
            return Err(Rejection::new(ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED, message));
        }
        let open = self
            .model
            .capture(|capture| Ok(!capture.invalid && capture.lanes.iter().any(|lane| lane.group.is_some())))?;
        if open { Err(group_status("a task group is still open; call aclmdlRICaptureTaskGrpEnd")) } else { Ok(()) }
    }

    /// Ends the capture. On failure it is discarded.
    pub fn end(&self) -> Reply {
        let capture = self.model.stop().filter(|capture| !capture.invalid).ok_or_else(invalidated)?;
        let Restriction { thread, mode, .. } = self.model.restriction;
        if mode != Mode::Relaxed && thread != threads::current_id() {
            let message = "another thread began the capture; end it there, or use the relaxed mode";
            return Err(Rejection::new(ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD, message));
        }
        if let Some(lane) = capture.unjoined() {
            let number = capture.lanes[lane].stream.upgrade().map_or(0, |stream| stream.number);
            let message = format!(
                "stream {number} joined the capture and never led back; record an event at its end, and wait for that on the first stream"
            );
            return Err(Rejection::new(ACL_ERROR_RT_STREAM_UNJOINED, message));
        }
        *self.model.state.lock() = State::Ready(Arc::new(capture.graph), Vec::new());
        Ok(())
    }
}

impl Recorded {
    /// Its model, while the capture is open.
    pub fn open_model(&self) -> Option<Arc<Model>> {
        self.model.upgrade().filter(|model| model.is_capturing())
    }

    /// Makes `stream` wait for this record of `model`, which brings it into the capture.
    pub fn join(&self, model: &Arc<Model>, stream: &Arc<Stream>) -> Reply {
        let lane = match stream.diversion() {
            Some(Diversion::Capture(lane)) if Arc::ptr_eq(&lane.model, model) => Some(lane.index),
            Some(_) => {
                let message = "the event was recorded in a different capture than the stream's";
                return Err(Rejection::new(ACL_ERROR_STREAM_CAPTURE_CONFLICT, message));
            }
            None if stream.is_default() => {
                let message = "the event was recorded in a capture, which a default stream cannot join";
                return Err(Rejection::new(ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT, message));
            }
            None => None,
        };
        model.capture(|capture| {
            let index = lane.unwrap_or_else(|| capture.add_lane(stream));
            stream.divert(Some(Diversion::Capture(Lane { model: model.clone(), index })));
            capture.push(index, Step::Fixed(Op::After { milestone: self.milestone.clone(), timeout: None }))?;
            let seen = &mut capture.lanes[index].seen;
            seen.resize(seen.len().max(self.seen.len()), 0);
            seen.iter_mut().zip(&self.seen).for_each(|(own, &theirs)| *own = theirs.max(*own));
            Ok(())
        })
    }
}
