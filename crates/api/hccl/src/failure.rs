//! The findings and the vendor's codes for what goes wrong between ranks.

use ascend::abi::*;
use ascend::failure::TaskError;
use check::{Finding, FindingKind, Severity};
use collective::{Cause, GroupError};
use ffi::{Api as _, Rejection, Reply, current_call, process};
use sim::stream::{MissedWork, WaitError};

use crate::abi::HcclResult;
use crate::api::Api;
use crate::prelude::refuse;

/// Reports a mistake in the call that this thread is in.
pub fn report(kind: FindingKind, severity: Severity, message: String) {
    process::report(&Finding::new(kind, severity, current_call().name, message));
}

pub fn makes_findings() -> bool {
    process::options().is_ok_and(|options| options.check != input::options::CheckLevel::Off)
}

pub fn kind(cause: Cause) -> Option<FindingKind> {
    match cause {
        Cause::Mismatch => Some(FindingKind::CollectiveMismatch),
        Cause::PeerLost => Some(FindingKind::PeerLost),
        Cause::Deadlock => Some(FindingKind::Deadlock),
        Cause::Closed | Cause::Timeout | Cause::PeerFailed | Cause::Aborted | Cause::Conflict | Cause::System => None,
    }
}

fn explained(error: &GroupError) -> String {
    let context = if error.cause == Cause::Closed { "its communicator was destroyed: " } else { "" };
    format!("{context}{error}")
}

/// The answer to a call in which the host waited for peers. What would hang gets the code of hardware's timeout.
#[cold]
pub fn of_call(error: &GroupError) -> Rejection {
    of_call_on(error, None)
}

/// As [`of_call`], by `rank` of a communicator.
#[cold]
pub fn of_call_on(error: &GroupError, rank: Option<u32>) -> Rejection {
    let kind = kind(error.cause);
    if let Some(kind) = kind {
        process::report(&Finding::new(kind, Severity::Error, current_call().name, error.message.clone()).on_rank(rank));
    }
    let code = match error.cause {
        Cause::Mismatch | Cause::Closed | Cause::Aborted => HcclResult::HCCL_E_INTERNAL,
        Cause::PeerLost | Cause::Deadlock | Cause::Timeout => HcclResult::HCCL_E_TIMEOUT,
        Cause::PeerFailed => HcclResult::HCCL_E_REMOTE,
        Cause::Conflict => HcclResult::HCCL_E_PARA,
        Cause::System => HcclResult::HCCL_E_SYSCALL,
    };
    let rejection = refuse(code, explained(error));
    // The finding has just said the same.
    if kind.is_some() && makes_findings() { rejection.quiet() } else { rejection }
}

/// The failure of a task that `call` queued, on `rank` of its communicator.
#[cold]
pub fn of_task(error: &GroupError, call: sim::Call, rank: u32) -> TaskError {
    let report = |kind, message: &str| {
        let finding = Finding::new(kind, Severity::Error, call.name, message.to_owned());
        process::report(&finding.with("queued", call, None).on_rank(Some(rank)));
    };
    if let Some(kind) = kind(error.cause) {
        report(kind, &error.message);
    }
    let code = match error.cause {
        Cause::Mismatch | Cause::PeerLost | Cause::Deadlock | Cause::Timeout => ACL_ERROR_RT_TASK_TIMEOUT,
        Cause::PeerFailed => ACL_ERROR_RT_SUSPECT_REMOTE_ERROR,
        Cause::Aborted => ACL_ERROR_RT_STREAM_ABORT,
        Cause::Closed => {
            let message = "the communicator was destroyed before this task was done; synchronize its stream first";
            report(FindingKind::UseAfterFree, message);
            ACL_ERROR_RT_SYS_DMA
        }
        Cause::Conflict | Cause::System => ACL_ERROR_RT_INTERNAL_ERROR,
    };
    TaskError::new(code, explained(error))
}

/// The failure of a task that gave its peers no data, because of earlier work. It has the code of that work's failure.
#[cold]
pub fn after(missed: &MissedWork) -> TaskError {
    let code = match missed {
        MissedWork::Failed(failure) => {
            Api::number(ascend::failure::rejection(&WaitError::Failed(failure.clone()), 0).code())
        }
        MissedWork::Dropped => ACL_ERROR_RT_STREAM_ABORT,
    };
    TaskError::new(code, format!("it gave its peers no data, since {missed}"))
}

/// For what hangs or stops the server on hardware. Kernels rarely look at results, so it fails the launch too.
pub fn fatal<T>(reply: Reply<T>) -> Reply<T> {
    if let Err(rejection) = &reply {
        ascend::kernel_fault::fail_kernel(rejection.message());
    }
    reply
}
