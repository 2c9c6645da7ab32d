//! The entry point of `hccl_mc2.h`, with which the host prepares a communicator for kernels.

use ascend::mc2::allocator;

use crate::communicator::Communicator;
use crate::kernel::read_tiling;
use crate::prelude::*;

/// Checks the tiling struct at `Mc2Tiling` against `comm`, and gives the context that its kernel takes.
/// The context lasts as long as the communicator.
#[entry(hcomm)]
pub fn HcclAllocComResourceByTiling(
    comm: HcclComm,
    stream: *mut c_void,
    Mc2Tiling: Addr,
    commContext: Out<Addr>,
) -> Reply {
    non_null([("comm", comm.is_null()), ("stream", stream.is_null()), ("Mc2Tiling", Mc2Tiling.is_null())])?;
    let out = commContext.required()?;
    let communicator = Communicator::get(comm)?;
    let runtime = runtime()?;
    from_runtime(runtime.stream_by_handle(stream))?;
    communicator.check_ready()?;
    let tiling = read_tiling("Mc2Tiling", Mc2Tiling)?;
    let asked =
        allocator::TargetCommunicator { name: Some(&communicator.name), spans_servers: communicator.spans_servers() };
    allocator::check(runtime.product(), &tiling.tasks, asked)
        .map_err(|refusal| refuse(refusal.code, refusal.message))?;
    communicator.group.note_caller();
    out.set(communicator.server()?.context());
    Ok(())
}
