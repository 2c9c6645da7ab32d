//! The lists of tensors that channels carry.

use super::broker::{Description, Message};
use crate::libraries::channels::Api;
use crate::prelude::*;
use crate::transfer::read_bytes;

const MAX_DIMS: usize = 128;

struct Item {
    description: Description,
    data: (Addr, usize),
    /// What `data` points to, in an item that was received.
    _received: Vec<u8>,
}

#[derive(Default)]
struct Dataset {
    items: Vec<Key>,
    /// They were received, and go with the dataset.
    owns_items: bool,
}

static ITEMS: Objects<Item, acltdtDataItem> =
    Objects::new("dataItem", ACL_ERROR_INVALID_PARAM).destroyed_by("acltdtDestroyDataItem").called("data item");
static DATASETS: Objects<Dataset, acltdtDataset> =
    Objects::new("dataset", ACL_ERROR_INVALID_PARAM).destroyed_by("acltdtDestroyDataset");

impl Dataset {
    fn release(self) {
        for item in self.items.iter().filter(|_| self.owns_items) {
            _ = ITEMS.remove(item.handle().cast());
        }
    }
}

/// A copy of the dataset's tensors, as they are now.
pub(super) fn pack(dataset: *const acltdtDataset) -> Reply<Message> {
    let mut message = Message::default();
    for item in DATASETS.with(dataset, |dataset| dataset.items.clone())? {
        let (description, (addr, size)) =
            ITEMS.with(item.handle().cast(), |item| (item.description.clone(), item.data))?;
        message.tensors.push((description, read_bytes("an item's data", addr, size)?));
    }
    Ok(message)
}

/// Fills the dataset with what `receive` gives.
pub(super) fn unpack(dataset: *mut acltdtDataset, receive: impl FnOnce() -> Reply<Message>) -> Reply {
    let is_free = DATASETS.with(dataset, |dataset| dataset.owns_items || dataset.items.is_empty())?;
    ensure!(is_free, invalid, "the dataset has items of the program's; receive into an empty one");
    let keep = |(description, mut bytes): (Description, Vec<u8>)| {
        let start = if bytes.is_empty() { std::ptr::null() } else { bytes.as_mut_ptr().cast_const().cast() };
        // SAFETY: the item keeps the bytes for as long as it has their address.
        let data = (unsafe { Addr::from_ptr(start) }, bytes.len());
        Key::of(ITEMS.insert(Item { description, data, _received: bytes }).cast())
    };
    let mut other = Dataset { items: receive()?.tensors.into_iter().map(keep).collect(), owns_items: true };
    let outcome = DATASETS.with(dataset, |dataset| std::mem::swap(dataset, &mut other));
    other.release();
    outcome
}

/// Describes a tensor whose data stays the program's. An item that is no tensor has neither dimensions nor data.
#[entry(acl_tdt_channel)]
pub fn acltdtCreateDataItem(
    tdtType: acltdtTensorType,
    #[count(dimNum)] dims: InArray<i64>,
    dimNum: usize,
    dataType: aclDataType,
    data: Addr,
    size: usize,
) -> Reply<*mut acltdtDataItem> {
    ensure!(dims.is_null() == (dimNum == 0), invalid, "dims must be null if dimNum is 0, and only then");
    ensure!(dimNum <= MAX_DIMS, invalid, "dimNum is {dimNum}, and the most is {MAX_DIMS}");
    let is_tensor = tdtType == acltdtTensorType::ACL_TENSOR_DATA_TENSOR;
    ensure!(is_tensor || dims.is_null(), invalid, "an item of {tdtType:?} has no dims");
    let (data_type, data) =
        if is_tensor { (dataType, (data, size)) } else { (aclDataType::ACL_DT_UNDEFINED, Default::default()) };
    let description = Description { kind: tdtType, dims: dims.to_vec()?, data_type };
    Ok(ITEMS.insert(Item { description, data, _received: Vec::new() }))
}

/// Destroys the item.
#[entry(acl_tdt_channel)]
pub fn acltdtDestroyDataItem(dataItem: *mut acltdtDataItem) -> Reply {
    ITEMS.remove(dataItem).map(drop)
}

/// The kind of item, or `ACL_TENSOR_DATA_UNDEFINED`.
#[entry(acl_tdt_channel)]
pub fn acltdtGetTensorTypeFromItem(dataItem: *const acltdtDataItem) -> Reply<acltdtTensorType> {
    ITEMS.with(dataItem, |item| item.description.kind)
}

/// The element type, or `ACL_DT_UNDEFINED`.
#[entry(acl_tdt_channel)]
pub fn acltdtGetDataTypeFromItem(dataItem: *const acltdtDataItem) -> Reply<aclDataType> {
    ITEMS.with(dataItem, |item| item.description.data_type)
}

/// The data's address, or NULL. That of a received item is on the host.
#[entry(acl_tdt_channel)]
pub fn acltdtGetDataAddrFromItem(dataItem: *const acltdtDataItem) -> Reply<Addr> {
    ITEMS.with(dataItem, |item| item.data.0)
}

/// The data's bytes, or 0.
#[entry(acl_tdt_channel)]
pub fn acltdtGetDataSizeFromItem(dataItem: *const acltdtDataItem) -> Reply<usize> {
    ITEMS.with(dataItem, |item| item.data.1)
}

/// The rank, or 0.
#[entry(acl_tdt_channel)]
pub fn acltdtGetDimNumFromItem(dataItem: *const acltdtDataItem) -> Reply<usize> {
    ITEMS.with(dataItem, |item| item.description.dims.len())
}

/// The dimensions.
#[entry(acl_tdt_channel)]
pub fn acltdtGetDimsFromItem(
    dataItem: *const acltdtDataItem,
    #[count(dimNum)] dims: OutArray<i64>,
    dimNum: usize,
) -> Reply {
    let own = ITEMS.with(dataItem, |item| item.description.dims.clone())?;
    ensure!(dims.is_null() == (dimNum == 0), invalid, "dims must be null if dimNum is 0, and only then");
    ensure!(dims.input().count()? >= own.len(), invalid, "dimNum is {dimNum}, and the rank is {}", own.len());
    if !own.is_empty() {
        dims.required()?.set(&own);
    }
    Ok(())
}

/// Both are 0: no tensor is sent in slices.
#[entry(acl_tdt_channel)]
pub fn acltdtGetSliceInfoFromItem(dataItem: *const acltdtDataItem, sliceNum: Out<usize>, sliceId: Out<usize>) -> Reply {
    ITEMS.with(dataItem, |_| ())?;
    [sliceNum.required()?, sliceId.required()?].into_iter().for_each(|out| out.set(0));
    Ok(())
}

/// Makes an empty dataset.
#[entry(acl_tdt_channel)]
pub fn acltdtCreateDataset() -> *mut acltdtDataset {
    DATASETS.insert(Dataset::default())
}

/// Destroys the dataset, and its items if it received them.
#[entry(acl_tdt_channel)]
pub fn acltdtDestroyDataset(dataset: *mut acltdtDataset) -> Reply {
    DATASETS.remove(dataset).map(Dataset::release)
}

/// Adds an item, which stays the program's.
#[entry(acl_tdt_channel)]
pub fn acltdtAddDataItem(dataset: *mut acltdtDataset, dataItem: *mut acltdtDataItem) -> Reply {
    ITEMS.with(dataItem, |_| ())?;
    DATASETS.with(dataset, |dataset| {
        let code = Rejection::with_code(ACL_ERROR_FEATURE_UNSUPPORTED);
        ensure!(!dataset.owns_items, code, "a dataset that was received takes no more items");
        dataset.items.push(Key::of(dataItem.cast()));
        Ok(())
    })?
}

/// The item at `index`, or NULL.
#[entry(acl_tdt_channel)]
pub fn acltdtGetDataItem(dataset: *const acltdtDataset, index: usize) -> Reply<*mut acltdtDataItem> {
    let item = DATASETS.with(dataset, |dataset| dataset.items.get(index).copied())?;
    item.map(|item| item.handle().cast()).ok_or_else(|| invalid(format!("the dataset has no item {index}")))
}

/// The number of items, or 0.
#[entry(acl_tdt_channel)]
pub fn acltdtGetDatasetSize(dataset: *const acltdtDataset) -> Reply<usize> {
    DATASETS.with(dataset, |dataset| dataset.items.len())
}

/// Always "": only a device names a dataset.
#[entry(acl_tdt_channel)]
pub fn acltdtGetDatasetName(dataset: *const acltdtDataset) -> Reply<*const c_char> {
    DATASETS.with(dataset, |_| c"".as_ptr())
}
