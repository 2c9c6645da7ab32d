//! The findings and the vendor's codes for what goes wrong between ranks.

use ascend::abi::*;
use ascend::failure::TaskError;
use check::{Finding, Kind, Severity};
use collective::{Cause, Error};
use ffi::{Rejection, current_call, process};

use crate::abi::HcclResult;
use crate::prelude::refuse;

pub fn report(kind: Kind, severity: Severity, call: &'static str, message: String) {
    process::report(&Finding::new(kind, severity, call, message));
}

fn report_error(error: &Error, call: &'static str) {
    let kind = match error.cause {
        Cause::Mismatch => Kind::CollectiveMismatch,
        Cause::PeerLost => Kind::PeerLost,
        Cause::Deadlock => Kind::Deadlock,
        Cause::Closed | Cause::Timeout | Cause::PeerFailed | Cause::Aborted | Cause::Conflict | Cause::System => return,
    };
    report(kind, Severity::Error, call, error.message.clone());
}

fn explained(error: &Error) -> String {
    match error.cause {
        Cause::Closed => format!("its communicator was destroyed: {error}"),
        _ => error.message.clone(),
    }
}

/// The answer to a call in which the host waited for peers. What would hang gets the code of hardware's timeout.
#[cold]
pub fn of_call(error: &Error) -> Rejection {
    report_error(error, current_call().name);
    let code = match error.cause {
        Cause::Mismatch | Cause::Closed | Cause::Aborted => HcclResult::HCCL_E_INTERNAL,
        Cause::PeerLost | Cause::Deadlock | Cause::Timeout => HcclResult::HCCL_E_TIMEOUT,
        Cause::PeerFailed => HcclResult::HCCL_E_REMOTE,
        Cause::Conflict => HcclResult::HCCL_E_PARA,
        Cause::System => HcclResult::HCCL_E_SYSCALL,
    };
    let rejection = refuse(code, explained(error));
    // Its finding has just said the same.
    let is_finding = matches!(error.cause, Cause::Mismatch | Cause::PeerLost | Cause::Deadlock);
    let checks = process::options().is_ok_and(|options| options.check != options::CheckLevel::Off);
    if is_finding && checks { rejection.quiet() } else { rejection }
}

/// The failure of a task that `call` queued.
#[cold]
pub fn of_task(error: &Error, call: &'static str) -> TaskError {
    report_error(error, call);
    let code = match error.cause {
        Cause::Mismatch | Cause::PeerLost | Cause::Deadlock | Cause::Timeout => ACL_ERROR_RT_TASK_TIMEOUT,
        Cause::PeerFailed => ACL_ERROR_RT_SUSPECT_REMOTE_ERROR,
        Cause::Aborted => ACL_ERROR_RT_STREAM_ABORT,
        Cause::Closed => {
            let message = "the communicator was destroyed before this task was done; synchronize its stream first";
            report(Kind::UseAfterFree, Severity::Error, call, message.to_owned());
            ACL_ERROR_RT_SYS_DMA
        }
        Cause::Conflict | Cause::System => ACL_ERROR_RT_INTERNAL_ERROR,
    };
    TaskError::new(code, explained(error))
}
