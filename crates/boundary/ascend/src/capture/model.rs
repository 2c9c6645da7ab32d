//! A captured graph, from the first task to its replays.

use std::sync::{Arc, Weak};

use check::GraphTensors;
use ffi::{Key, Rejection, Reply, current_call, process};
use parking_lot::Mutex;
use sim::Call;
use sim::host::threads;
use sim::stream::{Graph, Milestone, Op, Point, Step};

use super::modes::{CaptureMode, Restriction};
use super::replays::Replays;
use super::update::{TaskGroup, check_replaceable};
use crate::abi::*;
use crate::context::Context;
use crate::stream::{Stream, TaskRecorder};

pub struct CapturedModel {
    pub key: Key,
    pub context: Arc<Context>,
    state: Mutex<State>,
    tensors: Mutex<GraphTensors>,
}

enum State {
    /// Its building has not ended, or its capture has not begun.
    Unbuilt,
    Capturing(Capture),
    /// With the number of each lane's stream.
    Ready(Arc<Graph>, Vec<u32>, Replays),
    Discarded,
}

struct Capture {
    restriction: Restriction,
    graph: Graph,
    lanes: Vec<LaneProgress>,
    invalid: bool,
}

struct LaneProgress {
    stream: Weak<Stream>,
    number: u32,
    /// How many tasks of each lane are known to come before this lane's next one.
    seen: Vec<u64>,
    group: Option<Vec<Arc<Mutex<Op>>>>,
}

/// One stream's part in a capture. Lane 0 began it.
pub struct CaptureLane {
    pub model: Arc<CapturedModel>,
    index: usize,
}

/// An event's record inside a capture.
#[derive(Clone)]
pub struct CapturedEvent {
    model: Weak<CapturedModel>,
    milestone: Arc<Milestone>,
    seen: Vec<u64>,
}

fn invalidated() -> Rejection {
    Rejection::new(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, "an earlier call that failed has invalidated the capture")
}

fn group_status(message: &str) -> Rejection {
    Rejection::new(ACL_ERROR_STREAM_TASK_GROUP_STATUS, message)
}

impl CapturedModel {
    pub fn new(key: Key, context: Arc<Context>) -> Arc<Self> {
        Arc::new(Self { key, context, state: Mutex::new(State::Unbuilt), tensors: Mutex::default() })
    }

    /// Starts to capture a stream that is in no capture.
    pub fn begin(self: &Arc<Self>, stream: &Arc<Stream>, mode: CaptureMode) -> Reply {
        let mut state = self.state.lock();
        if !matches!(*state, State::Unbuilt) {
            return Err(Rejection::new(ACL_ERROR_RT_MODEL_CAPTURED, "the model has been captured already"));
        }
        let restriction = Restriction { context: stream.context.key, thread: threads::current_id(), mode };
        restriction.impose();
        let mut capture = Capture { restriction, graph: Graph::default(), lanes: Vec::new(), invalid: false };
        capture.add_lane(stream);
        *state = State::Capturing(capture);
        stream.set_recorder(Some(Arc::new(CaptureLane { model: self.clone(), index: 0 })));
        Ok(())
    }

    /// Makes the model ready, with a graph that was built by hand.
    pub fn finish(&self, graph: Graph) {
        *self.state.lock() = State::Ready(Arc::new(graph), Vec::new(), Replays::default());
    }

    /// Undoes [`Self::finish`].
    pub fn reopen(&self) {
        let _graph = std::mem::replace(&mut *self.state.lock(), State::Unbuilt);
    }

    pub fn is_unbuilt(&self) -> bool {
        matches!(*self.state.lock(), State::Unbuilt)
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
        if let State::Capturing(capture) = &mut *self.state.lock() {
            capture.invalid = true;
        }
    }

    /// Takes the streams out of the capture, and returns what they recorded.
    fn stop(&self) -> Option<Capture> {
        let mut state = self.state.lock();
        let capture = match std::mem::replace(&mut *state, State::Discarded) {
            State::Capturing(capture) => capture,
            other => {
                *state = other;
                return None;
            }
        };
        capture.restriction.lift();
        for stream in capture.lanes.iter().filter_map(|lane| lane.stream.upgrade()) {
            stream.set_recorder(None);
        }
        Some(capture)
    }

    fn ready<T>(&self, access: impl FnOnce(&Arc<Graph>, &[u32], &mut Replays) -> T) -> Reply<T> {
        match &mut *self.state.lock() {
            State::Ready(graph, streams, replays) => Ok(access(graph, streams, replays)),
            State::Unbuilt => Err(Rejection::new(ACL_ERROR_RT_MODEL_EXECUTE, "call aclmdlRIBuildEnd first")),
            State::Capturing(_) => {
                Err(Rejection::new(ACL_ERROR_RT_MODEL_CAPTURED, "the model is still being captured"))
            }
            State::Discarded => Err(Rejection::new(ACL_ERROR_RT_INVALID_HANDLE, "the model's capture was discarded")),
        }
    }

    pub fn graph(&self) -> Reply<Arc<Graph>> {
        self.ready(|graph, _, _| graph.clone())
    }

    /// Each captured task's stream, and the call that queued it.
    pub fn tasks(&self) -> Reply<Vec<(u32, Call)>> {
        self.ready(|graph, streams, _| {
            graph.steps().filter_map(|(lane, call)| Some((*streams.get(lane)?, call))).collect()
        })
    }

    /// Ends a capture that is still open, with no result.
    pub fn abandon(&self) {
        self.stop();
    }

    /// Where the latest replays end.
    pub fn replays(&self) -> Reply<Vec<Point>> {
        self.ready(|_, _, replays| replays.ends())
    }

    pub fn replay(&self, stream: &Stream) -> Reply {
        let graph = self.graph()?;
        stream.check_not_capturing()?;
        self.tensors.lock().replayed().for_each(|finding| process::report(&finding));
        let end = stream.launch(&graph)?;
        self.ready(|_, _, replays| replays.add(end, stream.scheduler))
    }
}

impl Capture {
    fn add_lane(&mut self, stream: &Arc<Stream>) -> usize {
        self.lanes.push(LaneProgress {
            stream: Arc::downgrade(stream),
            number: stream.number,
            seen: vec![0; self.lanes.len() + 1],
            group: None,
        });
        self.lanes.len() - 1
    }

    fn push(&mut self, index: usize, mut step: Step) -> Reply {
        if self.invalid {
            return Err(invalidated());
        }
        let lane = &mut self.lanes[index];
        if let (Some(group), Step::Fixed(op)) = (&mut lane.group, &mut step) {
            check_replaceable(op)?;
            let cell = Arc::new(Mutex::new(op.clone()));
            group.push(cell.clone());
            *op = Op::Replaceable(cell);
        }
        // A record that nothing waits for needs no joining.
        lane.seen[index] += u64::from(!matches!(step, Step::Fixed(Op::Reach(_))));
        self.graph.push(index, step, current_call());
        Ok(())
    }

    /// A lane whose last task the first lane has not waited for.
    fn unjoined(&self) -> Option<usize> {
        (1..self.lanes.len())
            .find(|&lane| self.lanes[0].seen.get(lane).is_none_or(|&seen| seen < self.lanes[lane].seen[lane]))
    }
}

impl Stream {
    /// The stream's part in the capture that it has begun or joined.
    #[inline]
    pub fn lane(&self) -> Option<Arc<CaptureLane>> {
        self.recorder_as()
    }

    /// For calls that make sense only inside a capture.
    pub fn capturing_lane(&self) -> Reply<Arc<CaptureLane>> {
        let message = || format!("stream {} is not capturing; call aclmdlRICaptureBegin first", self.number);
        self.lane().ok_or_else(|| Rejection::new(ACL_ERROR_RT_STREAM_NOT_CAPTURED, message()))
    }
}

impl TaskRecorder for CaptureLane {
    fn add(&self, op: Op) -> Reply {
        // An update may give the tasks of a group other tensors.
        let is_grouped = self.model.capture(|capture| Ok(capture.lanes[self.index].group.is_some()))?;
        if let Some((checker, _)) = process::checker().filter(|_| !is_grouped) {
            checker.captured(&op, &mut self.model.tensors.lock());
        }
        self.record(Step::Fixed(op))
    }

    fn is_capture(&self) -> bool {
        true
    }

    fn stream_destroyed(&self) {
        if self.index == 0 {
            self.model.stop();
        } else {
            self.model.invalidate();
        }
    }
}

impl CaptureLane {
    pub fn record(&self, step: Step) -> Reply {
        self.model.capture(|capture| capture.push(self.index, step))
    }

    pub fn record_event(&self) -> Reply<CapturedEvent> {
        let milestone = Arc::<Milestone>::default();
        self.model.capture(|capture| {
            capture.push(self.index, Step::Fixed(Op::Reach(milestone.clone())))?;
            Ok(CapturedEvent {
                model: Arc::downgrade(&self.model),
                milestone,
                seen: capture.lanes[self.index].seen.clone(),
            })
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

    /// The refusals of an end after which the capture goes on. Those of [`Self::end`] discard it.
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
        let Restriction { thread, mode, .. } = capture.restriction;
        if mode != CaptureMode::Relaxed && thread != threads::current_id() {
            let message = "another thread began the capture; end it there, or use the relaxed mode";
            return Err(Rejection::new(ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD, message));
        }
        if let Some(lane) = capture.unjoined() {
            let number = capture.lanes[lane].number;
            let message = format!(
                "stream {number} joined the capture and never led back; record an event at its end, and wait for that on the first stream"
            );
            return Err(Rejection::new(ACL_ERROR_RT_STREAM_UNJOINED, message));
        }
        let streams = capture.lanes.iter().map(|lane| lane.number).collect();
        *self.model.state.lock() = State::Ready(Arc::new(capture.graph), streams, Replays::default());
        Ok(())
    }
}

impl CapturedEvent {
    /// Its model, while the capture is open.
    pub fn open_model(&self) -> Option<Arc<CapturedModel>> {
        self.model.upgrade().filter(|model| model.is_capturing())
    }

    /// Makes `stream` wait for this record of `model`, which brings it into the capture.
    pub fn join(&self, model: &Arc<CapturedModel>, stream: &Arc<Stream>) -> Reply {
        let lane = match stream.lane() {
            Some(lane) if Arc::ptr_eq(&lane.model, model) => Some(lane.index),
            _ if stream.recorder().is_some() => {
                let message = "the event was recorded in a different capture than the stream's";
                return Err(Rejection::new(ACL_ERROR_STREAM_CAPTURE_CONFLICT, message));
            }
            _ if stream.is_default() => {
                let message = "the event was recorded in a capture, which a default stream cannot join";
                return Err(Rejection::new(ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT, message));
            }
            _ => None,
        };
        model.capture(|capture| {
            let index = lane.unwrap_or_else(|| capture.add_lane(stream));
            stream.set_recorder(Some(Arc::new(CaptureLane { model: model.clone(), index })));
            capture.push(index, Step::Fixed(Op::After { milestone: self.milestone.clone(), timeout: None }))?;
            let seen = &mut capture.lanes[index].seen;
            seen.resize(seen.len().max(self.seen.len()), 0);
            for (own, &theirs) in seen.iter_mut().zip(&self.seen) {
                *own = theirs.max(*own);
            }
            Ok(())
        })
    }
}
