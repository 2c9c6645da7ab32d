//! The entry point of `hccl_mc2.h`, with which the host prepares a communicator for kernels.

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
    from_runtime(runtime()?.stream_by_handle(stream))?;
    communicator.check_ready()?;
    out.set(communicator.context_for(&read_tiling("Mc2Tiling", Mc2Tiling)?)?);
    Ok(())
}
