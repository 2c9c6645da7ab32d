//! The handles that hold the options of a load, and of a run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use aclmdlConfigAttr as Attr;
use ascend::om::Source;

use super::load::{check_priority, in_memory, load};
use super::loaded;
use crate::prelude::*;

#[derive(Clone, Default)]
struct LoadOptions {
    path: Option<PathBuf>,
    /// Sizes, numbers and addresses, by attribute.
    words: BTreeMap<i32, usize>,
}

static LOAD_OPTIONS: Objects<LoadOptions, aclmdlConfigHandle> =
    Objects::new("handle", ACL_ERROR_INVALID_PARAM).destroyed_by("aclmdlDestroyConfigHandle").called("load config");
/// The stream's timeout.
static RUN_OPTIONS: Objects<i32, aclmdlExecConfigHandle> =
    Objects::new("handle", ACL_ERROR_INVALID_PARAM).destroyed_by("aclmdlDestroyExecConfigHandle").called("run config");

fn value<const N: usize>(bytes: InArray<u8>) -> Reply<[u8; N]> {
    non_null(bytes.is_null(), "attrValue")?;
    let size = bytes.count()?;
    let wrong_size = || invalid(format!("valueSize is {size}, and this attribute has {N} bytes"));
    bytes.take(N + 1).to_vec()?.try_into().map_err(|_| wrong_size())
}

/// Options for `aclmdlLoadWithConfig`.
#[entry(ascendcl)]
pub fn aclmdlCreateConfigHandle() -> *mut aclmdlConfigHandle {
    LOAD_OPTIONS.insert(LoadOptions::default())
}

/// Destroys the options.
#[entry(ascendcl)]
pub fn aclmdlDestroyConfigHandle(handle: *mut aclmdlConfigHandle) -> Reply {
    LOAD_OPTIONS.remove(handle).map(drop)
}

/// Sets an option. For one that is a pointer, `attrValue` points to that pointer.
#[entry(ascendcl)]
pub fn aclmdlSetConfigOpt(
    handle: *mut aclmdlConfigHandle,
    attr: aclmdlConfigAttr,
    #[count(valueSize)] attrValue: InArray<Void<u8>>,
    valueSize: usize,
) -> Reply {
    LOAD_OPTIONS.with(handle, |_| ())?;
    let word = match attr {
        Attr::ACL_MDL_PRIORITY_INT32 => check_priority(u32::from_ne_bytes(value(attrValue)?))? as usize,
        Attr::ACL_MDL_WITHOUT_GRAPH_INT32 => u32::from_ne_bytes(value(attrValue)?) as usize,
        // Up to ACL_MDL_WEIGHT_PATH_PTR. The others are for a chip that is not simulated.
        aclmdlConfigAttr(1..=14) => usize::from_ne_bytes(value(attrValue)?),
        _ => return Err(invalid(format!("attr is {}, which these products do not take", attr.0))),
    };
    let is_type = attr == Attr::ACL_MDL_LOAD_TYPE_SIZET;
    ensure!(!is_type || (1..=6).contains(&word), invalid, "the load type is {word}, not 1 to 6");
    // SAFETY: the caller says that this attribute is a pointer to a path.
    let path = (attr == Attr::ACL_MDL_PATH_PTR)
        .then(|| unsafe { Text::new(std::ptr::with_exposed_provenance(word), "the path") });
    let path = path.map(Text::path).transpose()?;
    LOAD_OPTIONS.with(handle, |options| match path {
        Some(path) => options.path = Some(path.to_owned()),
        None => _ = options.words.insert(attr.0, word),
    })
}

/// Loads a model as the options say. The load types with queues are not simulated.
#[entry(ascendcl)]
pub fn aclmdlLoadWithConfig(handle: *const aclmdlConfigHandle, modelId: Out<u32>) -> Reply {
    let LoadOptions { path, words } = LOAD_OPTIONS.get(handle)?;
    let unset = |attr: Attr| invalid(format!("{attr:?} is not set"));
    let required = |attr: Attr| words.get(&attr.0).copied().ok_or_else(|| unset(attr));
    let word = |attr: Attr| words.get(&attr.0).copied().unwrap_or(0);
    let kind = required(Attr::ACL_MDL_LOAD_TYPE_SIZET)? as i32;
    let source = match kind {
        ACL_MDL_LOAD_FROM_FILE | ACL_MDL_LOAD_FROM_FILE_WITH_MEM => {
            Source::open(path.as_ref().ok_or_else(|| unset(Attr::ACL_MDL_PATH_PTR))?)
        }
        ACL_MDL_LOAD_FROM_MEM | ACL_MDL_LOAD_FROM_MEM_WITH_MEM => {
            let (start, len) = (required(Attr::ACL_MDL_MEM_ADDR_PTR)?, required(Attr::ACL_MDL_MEM_SIZET)?);
            // SAFETY: the caller vouches for the pointers in its options as for its arguments.
            in_memory(unsafe { InArray::new(std::ptr::with_exposed_provenance(start), len as i128, "the model") })
        }
        _ => return Err(not_supported("npushim does not simulate models that take their inputs from queues")),
    };
    let offer = |(addr, size)| {
        let has_memory = matches!(kind, ACL_MDL_LOAD_FROM_FILE_WITH_MEM | ACL_MDL_LOAD_FROM_MEM_WITH_MEM);
        // SAFETY: the address is refused unless it is one of ours.
        let addr =
            unsafe { Addr::from_ptr(std::ptr::with_exposed_provenance(if has_memory { word(addr) } else { 0 })) };
        (addr, word(size))
    };
    let work = (Attr::ACL_MDL_WORKSPACE_ADDR_PTR, Attr::ACL_MDL_WORKSPACE_SIZET);
    load(source, modelId, [work, (Attr::ACL_MDL_WEIGHT_ADDR_PTR, Attr::ACL_MDL_WEIGHT_SIZET)].map(offer))?;
    loaded::get(modelId.input().read()?)?.state.lock().priority = word(Attr::ACL_MDL_PRIORITY_INT32) as u32;
    Ok(())
}

/// Options for `aclmdlExecuteV2`.
#[entry(ascendcl)]
pub fn aclmdlCreateExecConfigHandle() -> *mut aclmdlExecConfigHandle {
    RUN_OPTIONS.insert(-1)
}

/// Destroys the options.
#[entry(ascendcl)]
pub fn aclmdlDestroyExecConfigHandle(handle: *const aclmdlExecConfigHandle) -> Reply {
    RUN_OPTIONS.remove(handle).map(drop)
}

/// Sets a timeout, in milliseconds. A simulated model waits for no event.
#[entry(ascendcl)]
pub fn aclmdlSetExecConfigOpt(
    handle: *mut aclmdlExecConfigHandle,
    attr: aclmdlExecConfigAttr,
    #[count(valueSize)] attrValue: InArray<Void<u8>>,
    valueSize: usize,
) -> Reply {
    let is_of_stream = attr == aclmdlExecConfigAttr::ACL_MDL_STREAM_SYNC_TIMEOUT;
    let is_taken = is_of_stream || attr == aclmdlExecConfigAttr::ACL_MDL_EVENT_SYNC_TIMEOUT;
    ensure!(is_taken, invalid, "attr is {}, and these products take only the two timeouts", attr.0);
    let timeout = i32::from_ne_bytes(value(attrValue)?);
    milliseconds(timeout, invalid)?;
    RUN_OPTIONS.with(handle, |own| *own = if is_of_stream { timeout } else { *own })
}

pub(super) fn timeout(handle: *const aclmdlExecConfigHandle) -> Reply<Option<std::time::Duration>> {
    milliseconds(RUN_OPTIONS.get(handle)?, invalid)
}
