//! Queues of bytes.

use std::ffi::CString;

use acltdtQueueAttrType as Attribute;

use super::broker::{self, MAX_NAME, Message, with_broker};
use super::value::{read_value, store_value};
use crate::libraries::queues::Api;
use crate::prelude::*;
use crate::transfer::{read_bytes, write_bytes};

const MAX_USER_DATA: usize = 96;

#[derive(Clone)]
struct Attributes {
    name: CString,
    depth: u32,
}

impl Default for Attributes {
    fn default() -> Self {
        Self { name: CString::default(), depth: 8 }
    }
}

static ATTRIBUTES: Objects<Attributes, acltdtQueueAttr> =
    Objects::new("attr", ACL_ERROR_INVALID_PARAM).destroyed_by("acltdtDestroyQueueAttr").called("queue description");

fn unknown(attribute: Attribute) -> Rejection {
    invalid(format!("type is {}, not 0 or 1", attribute.0))
}

/// Makes the attributes of a queue with no name and a depth of 8.
#[entry(acl_tdt_queue)]
pub fn acltdtCreateQueueAttr() -> *mut acltdtQueueAttr {
    ATTRIBUTES.insert(Attributes::default())
}

/// Destroys the attributes.
#[entry(acl_tdt_queue)]
pub fn acltdtDestroyQueueAttr(attr: *const acltdtQueueAttr) -> Reply {
    ATTRIBUTES.remove(attr).map(drop)
}

/// Sets the depth from a `uint32_t`, or the name from a pointer to it.
#[entry(acl_tdt_queue)]
pub fn acltdtSetQueueAttr(
    attr: *mut acltdtQueueAttr,
    r#type: acltdtQueueAttrType,
    len: usize,
    #[count(len)] param: InArray<Void<u8>>,
) -> Reply {
    ATTRIBUTES.with(attr, |attributes| {
        match r#type {
            Attribute::ACL_TDT_QUEUE_DEPTH_UINT32 => attributes.depth = u32::from_ne_bytes(read_value(param)?),
            Attribute::ACL_TDT_QUEUE_NAME_PTR => {
                let pointer = std::ptr::with_exposed_provenance(usize::from_ne_bytes(read_value(param)?));
                // SAFETY: for this attribute, the program gives a pointer to a terminated string.
                let name = unsafe { Text::new(pointer, "the name") }.c_str()?;
                ensure!(name.count_bytes() <= MAX_NAME, invalid, "the name is longer than {MAX_NAME} bytes");
                attributes.name = name.to_owned();
            }
            other => return Err(unknown(other)),
        }
        Ok(())
    })?
}

/// The depth, or a pointer to the name, which is valid until that is set again.
#[entry(acl_tdt_queue)]
pub fn acltdtGetQueueAttr(
    attr: *const acltdtQueueAttr,
    r#type: acltdtQueueAttrType,
    len: usize,
    paramRetSize: Out<usize>,
    #[count(len)] param: OutArray<Void<u8>>,
) -> Reply {
    let (depth, name) = ATTRIBUTES.with(attr, |it| (it.depth, it.name.as_ptr().expose_provenance()))?;
    match r#type {
        Attribute::ACL_TDT_QUEUE_DEPTH_UINT32 => store_value(&depth.to_ne_bytes(), param, paramRetSize),
        Attribute::ACL_TDT_QUEUE_NAME_PTR => store_value(&name.to_ne_bytes(), param, paramRetSize),
        other => Err(unknown(other)),
    }
}

/// Makes a queue on this thread's device. `attr` may be NULL.
#[entry(acl_tdt_queue)]
pub fn acltdtCreateQueue(attr: *const acltdtQueueAttr, qid: Out<u32>) -> Reply {
    let out = qid.required()?;
    let Attributes { name, depth } = if attr.is_null() { Attributes::default() } else { ATTRIBUTES.get(attr)? };
    let device = runtime()?.device()?;
    out.set(with_broker(|broker| broker.create(device, name.as_bytes(), depth as usize))?);
    Ok(())
}

/// Destroys a queue that has no route.
#[entry(acl_tdt_queue)]
pub fn acltdtDestroyQueue(qid: u32) -> Reply {
    with_broker(|broker| broker.destroy(qid))
}

fn check_sizes(data: usize, user_data: usize) -> Reply {
    ensure!(data > 0, invalid, "dataSize is 0");
    ensure!(user_data <= MAX_USER_DATA, invalid, "userDataSize is {user_data}, and the most is {MAX_USER_DATA}");
    Ok(())
}

/// Copies host or device memory into the queue. It waits for room for at most `timeout` milliseconds, and -1 is for ever.
#[entry(acl_tdt_queue)]
pub fn acltdtEnqueueData(
    qid: u32,
    data: ConstAddr,
    dataSize: usize,
    #[count(userDataSize)] userData: InArray<Void<u8>>,
    userDataSize: usize,
    timeout: i32,
    rsv: u32,
) -> Reply {
    _ = rsv;
    check_sizes(dataSize, userDataSize)?;
    let message =
        Message { tensors: Vec::new(), user_data: userData.to_vec()?, data: read_bytes("data", data, dataSize)? };
    broker::send(qid, message, timeout)
}

/// Moves the oldest message into host or device memory. It waits as `acltdtEnqueueData` does.
#[entry(acl_tdt_queue)]
pub fn acltdtDequeueData(
    qid: u32,
    data: Addr,
    dataSize: usize,
    retDataSize: Out<usize>,
    #[count(userDataSize)] userData: OutArray<Void<u8>>,
    userDataSize: usize,
    timeout: i32,
) -> Reply {
    non_null(data.is_null(), "data")?;
    let size = retDataSize.required()?;
    check_sizes(dataSize, userDataSize)?;
    let mut message = broker::receive(qid, timeout, |message| {
        let needed = message.data.len();
        ensure!(needed <= dataSize, invalid, "dataSize is {dataSize}, and the message has {needed} bytes");
        write_bytes("data", data, &message.data)
    })?;
    size.set(message.data.len());
    message.user_data.resize(userDataSize, 0);
    if let Ok(out) = userData.required() {
        out.set(&message.user_data);
    }
    Ok(())
}
