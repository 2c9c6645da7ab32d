//! Finds threads that use one module at once. A module has one set of tensors, so they must take whole turns.

use std::collections::{BTreeMap, BTreeSet};

use check::{Finding, FindingKind, Severity};
use houmo::model::Port;
use sim::Call;

#[derive(Default)]
pub struct Turns {
    /// By input, the call that set it, until a run takes it.
    setters: BTreeMap<usize, Call>,
    /// Under `--check all`, the threads that have run the module.
    runners: BTreeSet<u32>,
    last_run: Option<Call>,
    /// By thread and input: the thread's own call, and that of another which replaced the input before any run.
    replaced_inputs: BTreeMap<(u32, usize), [Call; 2]>,
    /// By thread: its run, and that of another which was queued before anyone had waited for it.
    replaced_runs: BTreeMap<u32, [Call; 2]>,
}

impl Turns {
    /// Notes a run, and says whether it is its thread's first.
    pub fn is_first_run(&mut self, call: Call) -> bool {
        self.runners.insert(call.thread)
    }

    pub fn set_input(&mut self, index: usize, call: Call) {
        self.replaced_inputs.remove(&(call.thread, index));
        if let Some(before) = self.setters.insert(index, call).filter(|before| before.thread != call.thread) {
            self.replaced_inputs.insert((before.thread, index), [before, call]);
        }
    }

    /// `is_busy` says whether the run before is one that nobody has waited for.
    pub fn run(&mut self, call: Call, ports: &[Port], is_busy: impl FnOnce() -> bool) -> Option<Finding> {
        self.setters.clear();
        self.replaced_runs.remove(&call.thread);
        if let Some(before) = self.last_run.replace(call).filter(|before| before.thread != call.thread && is_busy()) {
            self.replaced_runs.insert(before.thread, [before, call]);
        }
        let mut own = self.replaced_inputs.range((call.thread, 0)..=(call.thread, usize::MAX));
        let (&(_, index), &[own, other]) = own.next()?;
        self.replaced_inputs.retain(|&(thread, _), _| thread != call.thread);
        let message = format!("another thread replaced {} after this one set it, and before it ran", ports[index]);
        Some(race(call, message).with("set", own, None).with("replaced", other, None).here("run"))
    }

    pub fn read_output(&mut self, port: &Port, call: Call) -> Option<Finding> {
        let [own, other] = self.replaced_runs.remove(&call.thread)?;
        let message = format!("{port} holds the result of another thread's run, which was queued behind this one's");
        Some(race(call, message).with("run", own, None).with("run again", other, None).here("read"))
    }
}

fn race(call: Call, message: String) -> Finding {
    let message = format!("two threads use one module at once: {message}");
    let fix = "load a Module for each thread, through one WeightManager, or hold a lock from SetInput to GetOutput";
    Finding::new(FindingKind::Race, Severity::Error, call.name, message).fixed_by(fix.to_owned())
}
