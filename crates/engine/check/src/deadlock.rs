//! The report of streams that can never go on.

use sim::Call;
use sim::observe::TaskInfo;
use sim::stream::Op;

use crate::{Finding, FindingKind, Severity};

/// More streams than this only bury the cause.
const SHOWN: usize = 8;

pub fn report(stuck: &[TaskInfo]) -> Finding {
    let mut stuck = stuck.to_vec();
    // A wait for another stream's position is never the cause.
    stuck.sort_by_key(|task| (matches!(task.op, Op::After { .. }), task.stream.number));
    stuck.truncate(SHOWN);
    let streams: Vec<_> = stuck.iter().map(|task| task.stream.to_string()).collect();
    let message = format!("nothing can release {}, and no thread is left to queue a signal", streams.join(" and "));
    let mut finding = Finding::error(FindingKind::Deadlock, Call::current().name, message).here("the host is blocked");
    for task in &stuck {
        finding = finding.with("blocked", task.call, Some(task.stream));
    }
    finding.fixed_by("queue the record or the write that each wait needs, where no such wait holds it back".to_owned())
}

/// As [`report`], where a thread that seems blocked may only be sleeping for a time.
pub fn suspect(stuck: &[TaskInfo]) -> Finding {
    let mut finding = report(stuck);
    finding.severity = Severity::Warning;
    finding.message = format!("probably {}", finding.message);
    finding
}
