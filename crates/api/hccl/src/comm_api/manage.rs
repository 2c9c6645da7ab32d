//! The entry points that ask about a communicator, pause it, hold a barrier on it, and group calls.

use std::ffi::CStr;
use std::sync::atomic::Ordering::Relaxed;

use collective::{CollectiveCall, CollectivePattern};
use dtype::DType;
use ffi::pointer::CBool;

use crate::communicator::Communicator;
use crate::prelude::*;
use crate::request::CallTarget;
use crate::{group_depth, grouping};

/// The number of ranks.
#[entry(hcomm)]
pub fn HcclGetRankSize(comm: HcclComm, rankSize: Out<u32>) -> Reply {
    rankSize.required()?.set(Communicator::get(comm)?.group.size());
    Ok(())
}

/// This handle's rank.
#[entry(hcomm)]
pub fn HcclGetRankId(comm: HcclComm, rank: Out<u32>) -> Reply {
    rank.required()?.set(Communicator::get(comm)?.group.rank());
    Ok(())
}

/// Writes the communicator's name, of at most 128 bytes with its terminator.
#[entry(hcomm)]
pub fn HcclGetCommName(comm: HcclComm, #[count(COMM_NAME_MAX_LENGTH)] commName: OutArray<c_char>) -> Reply {
    commName.required()?.set_text(&Communicator::get(comm)?.name);
    Ok(())
}

/// The communicator of that name. If several ranks live in this process, the one on this thread's device.
#[entry(hcomm)]
pub fn HcclCommGetHandleWithName(commName: Text, comm: Out<HcclComm>) -> Reply {
    comm.required()?.set(Communicator::named(commName)?.0);
    Ok(())
}

/// Holds the stream until every rank's stream has come to its barrier. It does not block the host.
#[entry(hcomm)]
pub fn HcclBarrier(comm: HcclComm, stream: aclrtStream) -> Reply {
    let call = CollectiveCall::new(CollectivePattern::Barrier, 0, DType::F32);
    grouping::issue(|| CallTarget::new(comm, stream)?.collective(call, [("", Addr::NULL); 2]))
}

/// Gives `HCCL_E_REMOTE` once a peer was lost or has disagreed. The Atlas 350 leaves `asyncError` as it is.
#[entry(hcomm)]
pub fn HcclGetCommAsyncError(comm: HcclComm, asyncError: Out<HcclResult>) -> Reply {
    let out = asyncError.required()?;
    let communicator = Communicator::get(comm)?;
    if communicator.rules.reports_async_errors {
        let has_failed = communicator.flags.remote_error.load(Relaxed);
        out.set(if has_failed { HcclResult::HCCL_E_REMOTE } else { HcclResult::HCCL_SUCCESS });
    }
    Ok(())
}

/// A short phrase for a result. It is never null.
#[entry(hcomm, pure)]
pub fn HcclGetErrorString(code: HcclResult) -> *const c_char {
    const FROM_0: [&CStr; 25] = [
        c"no error",
        c"parameter error",
        c"empty pointer",
        c"memory error",
        c"internal error",
        c"not support feature",
        c"not found specific resource",
        c"resource unavailable",
        c"call system interface error",
        c"timeout",
        c"open file fail",
        c"tcp connect fail",
        c"roce connect fail",
        c"tcp transfer fail",
        c"roce transfer fail",
        c"call runtime api fail",
        c"call driver api fail",
        c"call profiling api fail",
        c"call cce api fail",
        c"call network api fail",
        c"try again",
        c"error cqe",
        c"communicator suspending",
        c"operation retry fail",
        c"out of memory",
    ];
    let other = if code == HcclResult::HCCL_E_IN_STATUS { c"error in status" } else { c"unknown error" };
    FROM_0.get(code.0 as usize).copied().unwrap_or(other).as_ptr()
}

/// Makes the communicator refuse operations with `HCCL_E_SUSPENDING`.
#[entry(hcomm)]
pub fn HcclCommSuspend(comm: HcclComm) -> Reply {
    Communicator::get(comm).map(|communicator| communicator.flags.suspended.store(true, Relaxed))
}

/// Undoes `HcclCommSuspend`.
#[entry(hcomm)]
pub fn HcclCommResume(comm: HcclComm) -> Reply {
    Communicator::get(comm).map(|communicator| communicator.flags.suspended.store(false, Relaxed))
}

/// Whether the communicator named `commId` is suspended.
#[entry(hcomm)]
pub fn HcclCommGetStatus(commId: Text, status: Out<HcclCommStatus>) -> Reply {
    let out = status.required()?;
    let (_, communicator) = Communicator::named(commId)?;
    out.set(match communicator.flags.suspended.load(Relaxed) {
        true => HcclCommStatus::HCCL_COMM_STATUS_SUSPENDING,
        false => HcclCommStatus::HCCL_COMM_STATUS_READY,
    });
    Ok(())
}

#[entry(hcomm, unsupported)]
pub fn HcclCommWorkingDevNicSet(
    comm: HcclComm,
    #[count(nRanks)] ranks: MutInArray<u32>,
    #[count(nRanks)] useBackup: MutInArray<CBool>,
    nRanks: u32,
) -> Reply;

/// From here to the matching `HcclGroupEnd`, this thread's calls are only recorded. Groups nest.
#[entry(hcomm)]
pub fn HcclGroupStart() -> Reply {
    group_depth::enter();
    Ok(())
}

/// At the outermost level, makes the recorded calls together, and waits for the collectives among them.
/// If one has a bad argument, this gives its error, and makes none of them but `HcclCommDestroy`.
#[entry(hcomm)]
pub fn HcclGroupEnd() -> Reply {
    grouping::end()
}
