//! The collective inside an operator, which names its communicator.

use ascend::Stream;
use collective::Call;

use crate::prelude::*;
use crate::request::Target;

/// Queues `call`, on the communicator of the stream's device that is named `group`. A rejection has HCCL's codes.
pub fn queue(group: &str, stream: Arc<Stream>, call: Call, [send, receive]: [Addr; 2]) -> Reply {
    let device = stream.context.device;
    let mut communicators = Communicator::all().into_iter().map(|(_, communicator)| communicator);
    let found = communicators.find(|it| it.name == group.as_bytes() && it.device == device);
    let communicator =
        found.ok_or_else(|| invalid(format!("device {} has no communicator named {group:?}", device.user)))?;
    communicator.check_ready()?;
    Target { communicator, stream }.collective(call, [("workspace", send), ("workspace", receive)])?.issue_now()
}
