//! An operator's kernel on a stream, and what is checked when it has run.

use std::sync::Arc;

use acl::Scratch;
use ascend::failure::TaskError;
use check::{Finding, FindingKind, Severity};
use ffi::{current_call, process};
use sim::Call;
use sim::memory::{Memory, Region};
use sim::stream::{Access, Blocking, ExecutionError, Work};

use super::checks::{ADD_SYSTEM_PART, SYSTEM_WORKSPACE};

/// One that the kernel is expected to write all of.
pub struct Output {
    pub name: &'static str,
    pub region: Region,
}

pub struct KernelTask {
    kernel: Box<dyn Work>,
    /// What its arguments point to.
    _uploads: Vec<Arc<Scratch>>,
    outputs: Vec<Output>,
    workspace_size: usize,
    call: Call,
}

impl KernelTask {
    pub fn new(kernel: Box<dyn Work>, uploads: Vec<Arc<Scratch>>, outputs: Vec<Output>, workspace_size: usize) -> Self {
        Self { kernel, _uploads: uploads, outputs, workspace_size, call: current_call() }
    }

    /// For a failure that a workspace without the system's part would explain.
    fn workspace_hint(&self, failure: &str) -> Option<String> {
        let size = self.workspace_size;
        let is_stray = ["device memory", "bad pointer", "allocation"].iter().any(|sign| failure.contains(sign));
        if let Some(own) = size.checked_sub(SYSTEM_WORKSPACE) {
            let room = format!("its workspace has {own} bytes after the system's 16 MiB");
            return is_stray.then(|| format!(" ({room}; if it uses more, {ADD_SYSTEM_PART})"));
        }
        // With no workspace at all, a kernel that uses one follows a null pointer.
        (size > 0 || failure.contains("device memory"))
            .then(|| format!(" (its workspace lacks the system's 16 MiB; if it uses one, {ADD_SYSTEM_PART})"))
    }

    /// Bytes that the caller has filled count as written. It is a warning, since some outputs are only a capacity.
    fn check_outputs(&self, memory: &Memory) {
        let Some((checker, _)) = process::checker() else { return };
        for Output { name, region } in &self.outputs {
            let parts = checker.unwritten(region, memory);
            let Some(first) = parts.first() else { continue };
            let (count, size) = (parts.iter().map(ExactSizeIterator::len).sum::<usize>(), region.size());
            let message = format!(
                "the kernel has not written {count} of the {size} bytes of output {name}, from byte {} on",
                first.start
            );
            let fix = "see that the blocks and tiles cover the tail, and that a copy's size is a multiple of 32 bytes or \
                       goes through DataCopyPad; or fill the output before the call";
            let finding = Finding::new(FindingKind::Operator, Severity::Warning, self.call.name, message);
            process::report(&finding.whatever_the_numbers().with("queued", self.call, None).fixed_by(fix.to_owned()));
        }
    }
}

impl Work for KernelTask {
    fn run(&self, memory: &Memory) -> Result<(), ExecutionError> {
        let mut outcome = self.kernel.run(memory);
        match &mut outcome {
            Ok(()) => self.check_outputs(memory),
            Err(ExecutionError::Work(error)) => {
                if let Some(TaskError { message, .. }) = error.downcast_mut::<TaskError>() {
                    *message += &self.workspace_hint(message).unwrap_or_default();
                }
            }
            Err(_) => {}
        }
        outcome
    }

    fn accesses(&self) -> Vec<Access> {
        self.kernel.accesses()
    }

    fn blocking(&self) -> Blocking {
        self.kernel.blocking()
    }

    fn withdraw(&self) {
        self.kernel.withdraw();
    }

    fn arguments(&self) -> &[u8] {
        self.kernel.arguments()
    }
}
