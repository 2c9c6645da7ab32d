//! Channels. Nothing on a simulated device reads or fills one, so what the program sends is there for it to receive.

use super::broker::{self, with_broker};
use super::dataset;
use crate::libraries::channels::Api;
use crate::prelude::*;

/// The queue of each.
static CHANNELS: Objects<u32, acltdtChannelHandle> =
    Objects::new("handle", ACL_ERROR_INVALID_PARAM).destroyed_by("acltdtDestroyChannel").called("channel");

/// Makes a channel that holds 2 to 8192 datasets, or returns NULL.
#[entry(acl_tdt_channel)]
pub fn acltdtCreateChannelWithCapacity(deviceId: u32, name: Text, capacity: usize) -> Reply<*mut acltdtChannelHandle> {
    let (name, device) = (name.bytes()?, Device::from_user(deviceId)?);
    let product = ascend::hardware()?.soc.product;
    let lacks = [machine::Product::ASCEND_310P, machine::Product::ASCEND_310B].contains(product);
    ensure!(!lacks, not_supported, "{} lacks channels", product.title);
    with_broker(|broker| broker.create(device, name, capacity)).map(|queue| CHANNELS.insert(queue))
}

#[entry(acl_tdt_channel, unsupported)]
pub fn acltdtCreateChannel(deviceId: u32, name: *const c_char) -> Reply<*mut acltdtChannelHandle>;

/// Destroys the channel. A call that waits on it fails.
#[entry(acl_tdt_channel)]
pub fn acltdtDestroyChannel(handle: *mut acltdtChannelHandle) -> Reply {
    let queue = CHANNELS.remove(handle)?;
    with_broker(|broker| broker.destroy(queue))
}

/// Only checks the handle, as for any channel with a capacity.
#[entry(acl_tdt_channel)]
pub fn acltdtStopChannel(handle: *mut acltdtChannelHandle) -> Reply {
    CHANNELS.get(handle).map(drop)
}

/// Drops what the channel holds.
#[entry(acl_tdt_channel)]
pub fn acltdtCleanChannel(handle: *mut acltdtChannelHandle) -> Reply {
    let queue = CHANNELS.get(handle)?;
    with_broker(|broker| broker.queue(queue).map(|queue| queue.messages.clear()))
}

/// How many datasets the channel holds.
#[entry(acl_tdt_channel)]
pub fn acltdtQueryChannelSize(handle: *const acltdtChannelHandle, size: Out<usize>) -> Reply {
    let queue = CHANNELS.get(handle)?;
    size.required()?.set(with_broker(|broker| Ok(broker.queue(queue)?.messages.len()))?);
    Ok(())
}

/// Copies the dataset into the channel. It waits for room for at most `timeout` milliseconds, and -1 is for ever.
#[entry(acl_tdt_channel)]
pub fn acltdtSendTensor(handle: *const acltdtChannelHandle, dataset: *const acltdtDataset, timeout: i32) -> Reply {
    broker::send(CHANNELS.get(handle)?, dataset::pack(dataset)?, timeout)
}

/// Moves the oldest dataset into `dataset`. It waits as `acltdtSendTensor` does.
#[entry(acl_tdt_channel)]
pub fn acltdtReceiveTensor(handle: *const acltdtChannelHandle, dataset: *mut acltdtDataset, timeout: i32) -> Reply {
    let queue = CHANNELS.get(handle)?;
    dataset::unpack(dataset, || broker::receive(queue, timeout, |_| Ok(())))
}
