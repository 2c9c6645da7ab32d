//! Says which threads, streams and ranks were waiting for what, when a signal ends the process.

use std::fmt::Write as _;

use input::show;
use sim::Call;
use sim::stream::{Blocking, Obstacle, StreamSurvey, Survey};

use crate::record::write_stack;
use crate::stack::{self, Resolver};

/// More streams than this only bury the cause.
const STREAMS_SHOWN: usize = 16;

fn stream_line(StreamSurvey { stream, call, obstacle, unfinished }: &StreamSurvey) -> String {
    let call = call.name;
    let state = match obstacle {
        Obstacle::None => format!("has not started {call}"),
        Obstacle::Running(Blocking::Never) => format!("is running {call}"),
        Obstacle::Running(Blocking::Program) => format!("is in the program's code for {call}"),
        Obstacle::Running(Blocking::Peers) => format!("waits in {call} for other ranks"),
        Obstacle::Callback => format!("waits for the callback of {call}"),
        Obstacle::Stream(other) => format!("waits in {call} for {other}"),
        Obstacle::Signal => format!("waits in {call} for a signal"),
        Obstacle::Hold => format!("is held before {call}"),
    };
    let device = stream.device.map(|device| format!(" of device {device}")).unwrap_or_default();
    match unfinished.saturating_sub(1) {
        0 => format!("{stream}{device} {state}"),
        1 => format!("{stream}{device} {state}, with 1 task behind it"),
        behind => format!("{stream}{device} {state}, with {behind} tasks behind it"),
    }
}

/// Whole lines, or `None` if nothing was waiting. `waits` are those for other ranks.
pub fn describe(signal: &str, mut survey: Survey, waits: Vec<(String, Call)>) -> Option<String> {
    // Work that nobody has waited for yet is no sign of trouble.
    survey.streams.retain(|it| it.obstacle != Obstacle::None);
    let is_busy = |it: &StreamSurvey| it.obstacle == Obstacle::Running(Blocking::Never);
    if waits.is_empty() && survey.waiters.is_empty() && survey.streams.iter().all(is_busy) {
        return None;
    }
    let threads = survey
        .waiters
        .iter()
        .map(|&(call, stream)| (format!("thread {} waits in {} for {stream}", call.thread, call.name), call));
    let streams = survey.streams.iter().take(STREAMS_SHOWN).map(|it| (stream_line(it), it.call));
    let mut text = format!("{signal} ended the process while it was waiting:\n");
    let mut resolver = Resolver::default();
    for (line, call) in waits.into_iter().chain(threads).chain(streams) {
        _ = writeln!(text, "  {}", show::escape(&line));
        write_stack(&mut text, &resolver.users(&stack::of(&call)));
    }
    if survey.streams.len() > STREAMS_SHOWN {
        _ = writeln!(text, "  and {} more streams", survey.streams.len() - STREAMS_SHOWN);
    }
    Some(text)
}
