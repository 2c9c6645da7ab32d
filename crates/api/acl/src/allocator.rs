//! The functions of `acl_rt_allocator.h`: a table from stream to callbacks, which the runtime never calls.

use std::collections::BTreeMap;

use crate::prelude::*;

#[derive(Clone, Copy, Default)]
struct Description {
    object: Key,
    alloc: aclrtAllocatorAllocFunc,
    free: aclrtAllocatorFreeFunc,
    alloc_advise: aclrtAllocatorAllocAdviseFunc,
    address_of: aclrtAllocatorGetAddrFromBlockFunc,
}

static DESCRIPTIONS: Objects<Description> = Objects::new("allocatorDesc", ACL_ERROR_RT_INVALID_HANDLE)
    .destroyed_by("aclrtAllocatorDestroyDesc")
    .called("allocator description");
/// For each stream, the description's handle and a copy of it.
static REGISTERED: Mutex<BTreeMap<Key, (Key, Description)>> = Mutex::new(BTreeMap::new());

pub(crate) fn forget(stream: Key) {
    REGISTERED.lock().remove(&stream);
}

/// Makes an empty description of an allocator.
#[entry(ascendcl)]
pub fn aclrtAllocatorCreateDesc() -> aclrtAllocatorDesc {
    DESCRIPTIONS.insert(Description::default())
}

/// Destroys a description. Registered copies stay.
#[entry(ascendcl)]
pub fn aclrtAllocatorDestroyDesc(allocatorDesc: aclrtAllocatorDesc) -> Reply {
    DESCRIPTIONS.remove(allocatorDesc).map(drop)
}

/// Sets the object that the callbacks get.
#[entry(ascendcl)]
pub fn aclrtAllocatorSetObjToDesc(allocatorDesc: aclrtAllocatorDesc, allocator: aclrtAllocator) -> Reply {
    non_null(allocator.is_null(), "allocator")?;
    DESCRIPTIONS.with(allocatorDesc, |description| description.object = Key::of(allocator))
}

/// Sets the callback that allocates a block.
#[entry(ascendcl)]
pub fn aclrtAllocatorSetAllocFuncToDesc(allocatorDesc: aclrtAllocatorDesc, func: aclrtAllocatorAllocFunc) -> Reply {
    non_null(func.is_none(), "func")?;
    DESCRIPTIONS.with(allocatorDesc, |description| description.alloc = func)
}

/// Sets the callback that frees a block.
#[entry(ascendcl)]
pub fn aclrtAllocatorSetFreeFuncToDesc(allocatorDesc: aclrtAllocatorDesc, func: aclrtAllocatorFreeFunc) -> Reply {
    non_null(func.is_none(), "func")?;
    DESCRIPTIONS.with(allocatorDesc, |description| description.free = func)
}

/// Sets the optional callback that allocates a block near an address.
#[entry(ascendcl)]
pub fn aclrtAllocatorSetAllocAdviseFuncToDesc(
    allocatorDesc: aclrtAllocatorDesc,
    func: aclrtAllocatorAllocAdviseFunc,
) -> Reply {
    non_null(func.is_none(), "func")?;
    DESCRIPTIONS.with(allocatorDesc, |description| description.alloc_advise = func)
}

/// Sets the callback that gives a block's address.
#[entry(ascendcl)]
pub fn aclrtAllocatorSetGetAddrFromBlockFuncToDesc(
    allocatorDesc: aclrtAllocatorDesc,
    func: aclrtAllocatorGetAddrFromBlockFunc,
) -> Reply {
    non_null(func.is_none(), "func")?;
    DESCRIPTIONS.with(allocatorDesc, |description| description.address_of = func)
}

/// Gives the stream a copy of a complete description.
#[entry(ascendcl)]
pub fn aclrtAllocatorRegister(stream: aclrtStream, allocatorDesc: aclrtAllocatorDesc) -> Reply {
    non_null(stream.is_null(), "stream")?;
    let description @ Description { object, alloc, free, address_of, .. } = DESCRIPTIONS.get(allocatorDesc)?;
    let is_complete = object != Key::default() && alloc.is_some() && free.is_some() && address_of.is_some();
    ensure!(is_complete, invalid, "the description needs an object, and the alloc, free and get-address callbacks");
    REGISTERED.lock().insert(Key::of(stream), (Key::of(allocatorDesc), description));
    Ok(())
}

/// What was registered for the stream. All outputs but `allocatorDesc` may be NULL.
#[entry(ascendcl)]
pub fn aclrtAllocatorGetByStream(
    stream: aclrtStream,
    allocatorDesc: Out<aclrtAllocatorDesc>,
    allocator: Out<aclrtAllocator>,
    allocFunc: Out<aclrtAllocatorAllocFunc>,
    freeFunc: Out<aclrtAllocatorFreeFunc>,
    allocAdviseFunc: Out<aclrtAllocatorAllocAdviseFunc>,
    getAddrFromBlockFunc: Out<aclrtAllocatorGetAddrFromBlockFunc>,
) -> Reply {
    let out = allocatorDesc.required()?;
    let registered = REGISTERED.lock().get(&Key::of(stream)).copied();
    let (key, description) = registered.ok_or_else(|| invalid("no allocator is registered for the stream").quiet())?;
    out.set(key.handle());
    allocator.set_optional(description.object.handle());
    allocFunc.set_optional(description.alloc);
    freeFunc.set_optional(description.free);
    allocAdviseFunc.set_optional(description.alloc_advise);
    getAddrFromBlockFunc.set_optional(description.address_of);
    Ok(())
}

/// Removes the stream's allocator, if it has one.
#[entry(ascendcl)]
pub fn aclrtAllocatorUnregister(stream: aclrtStream) -> Reply {
    non_null(stream.is_null(), "stream")?;
    forget(Key::of(stream));
    Ok(())
}
