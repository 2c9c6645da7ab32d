//! What a fused operator needs of the communicator that it names. It is all that `aclnn` uses of this crate, and its
//! rejections have HCCL's codes.

use ascend::Stream;
use ascend::mc2::Tiling;
use collective::CollectiveCall;

use crate::communicator::Communicator;
use crate::prelude::*;
use crate::request::CallTarget;

/// The communicator of the stream's device that is named `group`.
fn communicator(group: &str, stream: &Stream) -> Reply<Arc<Communicator>> {
    let device = stream.context.device;
    let mut communicators = Communicator::all().into_iter().map(|(_, communicator)| communicator);
    let found =
        communicators.find(|communicator| communicator.name == group.as_bytes() && communicator.device == device);
    let communicator =
        found.ok_or_else(|| invalid(format!("device {} has no communicator named {group:?}", device.user)))?;
    communicator.check_ready().map(|()| communicator)
}

pub fn queue(group: &str, stream: Arc<Stream>, call: CollectiveCall, [send, receive]: [Addr; 2]) -> Reply {
    let communicator = communicator(group, &stream)?;
    CallTarget { communicator, stream }.collective(call, [("workspace", send), ("workspace", receive)])?.issue_now()
}

/// As `HcclAllocComResourceByTiling`, for the bytes of a tiling struct.
pub fn context(group: &str, stream: &Stream, tiling: &[u8]) -> Reply<Addr> {
    let communicator = communicator(group, stream)?;
    let too_short =
        || invalid(format!("the tiling data has {} bytes, and must start with an Mc2InitTiling", tiling.len()));
    let task = |offset: usize| tiling.get(offset..)?.first_chunk().copied();
    let blobs = Tiling::follow(tiling.first_chunk().ok_or_else(too_short)?, task);
    communicator.context_for(&blobs.map_err(|error| invalid(error.to_string()))?)
}
