//! The collective inside a fused operator, which names its communicator. It is all that `aclnn` uses of this crate.

use ascend::Stream;
use collective::CollectiveCall;

use crate::communicator::Communicator;
use crate::prelude::*;
use crate::request::CallTarget;

/// Queues `call`, on the communicator of the stream's device that is named `group`. A rejection has HCCL's codes.
pub fn queue(group: &str, stream: Arc<Stream>, call: CollectiveCall, [send, receive]: [Addr; 2]) -> Reply {
    let device = stream.context.device;
    let mut communicators = Communicator::all().into_iter().map(|(_, communicator)| communicator);
    let found =
        communicators.find(|communicator| communicator.name == group.as_bytes() && communicator.device == device);
    let communicator =
        found.ok_or_else(|| invalid(format!("device {} has no communicator named {group:?}", device.user)))?;
    communicator.check_ready()?;
    CallTarget { communicator, stream }.collective(call, [("workspace", send), ("workspace", receive)])?.issue_now()
}
