//! The descriptions of pictures, and batches of them.

use crate::dvpp::objects::{BATCHES, Described, Description, MEMBERS, PICTURES, destroy, device_copy, or_default};
use crate::libraries::dvpp::Api;
use crate::prelude::*;

/// Ours, far above the 256 pictures that a call takes.
const MAX_BATCH: u32 = 1 << 16;

fn set(handle: *mut acldvppPicDesc, change: impl FnOnce(&mut Description)) -> Reply {
    Described::find(handle, "picDesc").map(|picture| change(&mut picture.description.lock()))
}

fn get(handle: *const acldvppPicDesc) -> Description {
    or_default(Described::find(handle, "picDesc").map(|picture| picture.now()))
}

/// Makes a description in which all is 0, or returns NULL. The thread needs a context.
#[entry(acl_dvpp)]
pub fn acldvppCreatePicDesc() -> Reply<*mut acldvppPicDesc> {
    Ok(PICTURES.insert(Described { description: Arc::default(), on_device: Arc::new(device_copy()?) }))
}

/// Destroys the description, not the data. The tasks that were given it must be done.
#[entry(acl_dvpp)]
pub fn acldvppDestroyPicDesc(picDesc: *mut acldvppPicDesc) -> Reply {
    destroy(&PICTURES, picDesc)
}

#[entry(acl_dvpp)]
pub fn acldvppSetPicDescData(picDesc: *mut acldvppPicDesc, dataDev: Addr) -> Reply {
    non_null(dataDev.is_null(), "dataDev")?;
    set(picDesc, |it| it.data = dataDev)
}

#[entry(acl_dvpp)]
pub fn acldvppGetPicDescData(picDesc: *const acldvppPicDesc) -> Addr {
    get(picDesc).data
}

/// The bytes that there is room for.
#[entry(acl_dvpp)]
pub fn acldvppSetPicDescSize(picDesc: *mut acldvppPicDesc, size: u32) -> Reply {
    set(picDesc, |it| it.bytes = size)
}

#[entry(acl_dvpp)]
pub fn acldvppGetPicDescSize(picDesc: *const acldvppPicDesc) -> u32 {
    get(picDesc).bytes
}

#[entry(acl_dvpp)]
pub fn acldvppSetPicDescFormat(picDesc: *mut acldvppPicDesc, format: acldvppPixelFormat) -> Reply {
    set(picDesc, |it| it.format = format)
}

#[entry(acl_dvpp)]
pub fn acldvppGetPicDescFormat(picDesc: *const acldvppPicDesc) -> acldvppPixelFormat {
    get(picDesc).format
}

#[entry(acl_dvpp)]
pub fn acldvppSetPicDescWidth(picDesc: *mut acldvppPicDesc, width: u32) -> Reply {
    set(picDesc, |it| it.size[0] = width)
}

#[entry(acl_dvpp)]
pub fn acldvppGetPicDescWidth(picDesc: *const acldvppPicDesc) -> u32 {
    get(picDesc).size[0]
}

#[entry(acl_dvpp)]
pub fn acldvppSetPicDescHeight(picDesc: *mut acldvppPicDesc, height: u32) -> Reply {
    set(picDesc, |it| it.size[1] = height)
}

#[entry(acl_dvpp)]
pub fn acldvppGetPicDescHeight(picDesc: *const acldvppPicDesc) -> u32 {
    get(picDesc).size[1]
}

/// The bytes from one row to the next.
#[entry(acl_dvpp)]
pub fn acldvppSetPicDescWidthStride(picDesc: *mut acldvppPicDesc, widthStride: u32) -> Reply {
    set(picDesc, |it| it.strides[0] = widthStride)
}

#[entry(acl_dvpp)]
pub fn acldvppGetPicDescWidthStride(picDesc: *const acldvppPicDesc) -> u32 {
    get(picDesc).strides[0]
}

/// The rows from luma to chroma.
#[entry(acl_dvpp)]
pub fn acldvppSetPicDescHeightStride(picDesc: *mut acldvppPicDesc, heightStride: u32) -> Reply {
    set(picDesc, |it| it.strides[1] = heightStride)
}

#[entry(acl_dvpp)]
pub fn acldvppGetPicDescHeightStride(picDesc: *const acldvppPicDesc) -> u32 {
    get(picDesc).strides[1]
}

/// A task sets this in its output: to 0 if it succeeded.
#[entry(acl_dvpp)]
pub fn acldvppSetPicDescRetCode(picDesc: *mut acldvppPicDesc, retCode: u32) -> Reply {
    set(picDesc, |it| it.code = retCode)
}

#[entry(acl_dvpp)]
pub fn acldvppGetPicDescRetCode(picDesc: *const acldvppPicDesc) -> u32 {
    get(picDesc).code
}

/// Makes that many descriptions, or returns NULL.
#[entry(acl_dvpp)]
pub fn acldvppCreateBatchPicDesc(batchSize: u32) -> Reply<*mut acldvppBatchPicDesc> {
    ensure!((1..=MAX_BATCH).contains(&batchSize), invalid, "batchSize is {batchSize}, not 1 to {MAX_BATCH}");
    let on_device = Arc::new(device_copy()?);
    let member = |_| {
        let member = Described { description: Arc::default(), on_device: on_device.clone() };
        (Key::of(MEMBERS.insert(member.clone()).cast()), member)
    };
    Ok(BATCHES.insert((0..batchSize).map(member).collect()))
}

/// A description that belongs to the batch, or NULL.
#[entry(acl_dvpp)]
pub fn acldvppGetPicDesc(batchPicDesc: *mut acldvppBatchPicDesc, index: u32) -> Reply<*mut acldvppPicDesc> {
    BATCHES.with(batchPicDesc, |batch| {
        let missing = || invalid(format!("index is {index}, and the batch has {}", batch.len()));
        batch.get(index as usize).map(|(key, _)| key.handle().cast()).ok_or_else(missing)
    })?
}

#[entry(acl_dvpp)]
pub fn acldvppDestroyBatchPicDesc(batchPicDesc: *mut acldvppBatchPicDesc) -> Reply {
    if batchPicDesc.is_null() {
        return Ok(());
    }
    BATCHES.remove(batchPicDesc)?.into_iter().try_for_each(|(key, _)| destroy(&MEMBERS, key.handle().cast()))
}
