//! The start and the end of a test case, between which findings, leaks and queued work are that case's.

use check::TestFailure;
use check::leaks::Leftover;
use input::options::CheckLevel;
use parking_lot::Mutex;
use sim::host::fork;
use sim::stream::Point;

use crate::rejection::Reply;
use crate::{leaks, process};

/// What was there before the case, and so is not its fault.
struct Start {
    leftovers: Vec<Leftover>,
    pending: Vec<Point>,
}

static START: Mutex<Option<Start>> = Mutex::new(None);

/// A forked child has its parent's blocks and streams, and locks that nobody will release.
fn looks_at_state() -> Reply<bool> {
    Ok(process::options()?.check != CheckLevel::Off && !fork::in_child())
}

/// It does not start the simulator, so the case may still choose a machine, or fork.
pub fn begin(name: String) -> Reply {
    process::reporter()?.begin_case(name);
    if looks_at_state()? {
        let pending = process::checker().map(|(checker, _)| checker.pending_work()).unwrap_or_default();
        *START.lock() = Some(Start { leftovers: leaks::leftovers(), pending });
    }
    Ok(())
}

/// Gives the findings that fail the case.
pub fn end() -> Reply<Vec<TestFailure>> {
    let start = if looks_at_state()? { START.lock().take() } else { None };
    if let Some(Start { leftovers, pending }) = start {
        if let Some((checker, sim)) = process::checker() {
            checker.end_test(&pending, sim.streams, sim.memory);
        }
        leaks::report_since(&leftovers);
    }
    Ok(process::reporter()?.end_case())
}
