//! Datasets: the buffers of a run's inputs, or of its outputs.

use crate::base::buffer_contents;
use crate::op::{OwnedDescription, dims_of};
use crate::prelude::*;

struct Entry {
    /// The program's `aclDataBuffer`.
    buffer: Key,
    description: Option<OwnedDescription>,
}

static DATASETS: Objects<Vec<Entry>, aclmdlDataset> =
    Objects::new("dataset", ACL_ERROR_INVALID_PARAM).destroyed_by("aclmdlDestroyDataset");

fn with_entry<T>(dataset: *const aclmdlDataset, index: usize, access: impl FnOnce(&mut Entry) -> T) -> Reply<T> {
    DATASETS.with(dataset, |entries| {
        let count = entries.len();
        entries
            .get_mut(index)
            .map(access)
            .ok_or_else(|| invalid(format!("index is {index}, and the dataset has {count} buffers")))
    })?
}

/// An entry as a call finds it.
pub(super) struct Item {
    pub buffer: *mut aclDataBuffer,
    pub addr: Addr,
    pub size: usize,
    /// Those of its tensor description.
    pub dims: Option<Vec<i64>>,
}

/// `name` is the parameter's.
pub(super) fn items(dataset: *const aclmdlDataset, name: &str) -> Reply<Vec<Item>> {
    let handles =
        |entry: &Entry| (entry.buffer.handle().cast(), entry.description.as_ref().map(OwnedDescription::handle));
    let handles: Vec<_> = DATASETS.with_named(dataset, name, |entries| entries.iter().map(handles).collect())?;
    let item = |(buffer, description): (*mut aclDataBuffer, Option<*mut aclTensorDesc>)| {
        let (addr, size) = buffer_contents(buffer)?;
        Ok(Item { buffer, addr, size, dims: description.map(|description| dims_of(description)).transpose()? })
    };
    handles.into_iter().map(item).collect()
}

/// The address and the size of a buffer into which the runtime writes settings.
pub(super) fn settings_buffer(dataset: *const aclmdlDataset, index: usize) -> Reply<(Addr, usize)> {
    let (addr, size) = buffer_contents(aclmdlGetDatasetBuffer(dataset, index)?)?;
    ensure!(!addr.is_null(), invalid, "buffer {index} of the dataset has a null address");
    Ok((addr, size))
}

pub(super) fn describe(dataset: *const aclmdlDataset, index: usize, description: Option<OwnedDescription>) -> Reply {
    with_entry(dataset, index, |entry| std::mem::replace(&mut entry.description, description)).map(drop)
}

/// An empty dataset.
#[entry(ascendcl)]
pub fn aclmdlCreateDataset() -> *mut aclmdlDataset {
    DATASETS.insert(Vec::new())
}

/// Destroys the dataset and its tensor descriptions, and none of its buffers.
#[entry(ascendcl)]
pub fn aclmdlDestroyDataset(dataset: *const aclmdlDataset) -> Reply {
    DATASETS.remove(dataset).map(drop)
}

/// Appends a buffer, which stays the caller's.
#[entry(ascendcl)]
pub fn aclmdlAddDatasetBuffer(dataset: *mut aclmdlDataset, dataBuffer: *mut aclDataBuffer) -> Reply {
    buffer_contents(dataBuffer)?;
    DATASETS.with(dataset, |entries| entries.push(Entry { buffer: Key::of(dataBuffer.cast()), description: None }))
}

/// The number of buffers, or 0.
#[entry(ascendcl)]
pub fn aclmdlGetDatasetNumBuffers(dataset: *const aclmdlDataset) -> Reply<usize> {
    DATASETS.with(dataset, |entries| entries.len())
}

/// The buffer at `index`, or NULL.
#[entry(ascendcl)]
pub fn aclmdlGetDatasetBuffer(dataset: *const aclmdlDataset, index: usize) -> Reply<*mut aclDataBuffer> {
    with_entry(dataset, index, |entry| entry.buffer.handle().cast())
}

/// Gives the shape of a dynamic input. The description is copied, and NULL removes it.
#[entry(ascendcl)]
pub fn aclmdlSetDatasetTensorDesc(dataset: *mut aclmdlDataset, tensorDesc: *mut aclTensorDesc, index: usize) -> Reply {
    describe(dataset, index, (!tensorDesc.is_null()).then(|| OwnedDescription::copy_of(tensorDesc)).transpose()?)
}

/// The description at `index`, or NULL. The dataset owns it, and a dynamic model's run replaces an output's.
#[entry(ascendcl)]
pub fn aclmdlGetDatasetTensorDesc(dataset: *const aclmdlDataset, index: usize) -> Reply<*mut aclTensorDesc> {
    with_entry(dataset, index, |entry| {
        entry.description.as_ref().map_or(std::ptr::null_mut(), OwnedDescription::handle)
    })
}
