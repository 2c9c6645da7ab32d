//! Allocations that other processes open by key.

use std::collections::BTreeMap;

use machine::Driver;
use sim::memory::{Origin, Page};
use sim::share::Token;

use crate::prelude::*;
use crate::sharing::{self, ExportKind, IpcExport};
use crate::transfer::device_region;

/// What this process has to close for one key. Its imports are closed before its export.
#[derive(Default)]
struct OpenKey {
    imports: Vec<Addr>,
    export: Option<IpcExport>,
}

static OPEN_KEYS: Mutex<BTreeMap<Token, OpenKey>> = Mutex::new(BTreeMap::new());

/// A card exports only from the start of one of an allocation's pages.
fn check_alignment(runtime: &Runtime, addr: Addr) -> Reply {
    let Ok(Some(block)) = runtime.sim.memory.block(addr) else { return Ok(()) };
    let (page, code) = match runtime.product().driver {
        Driver::V2 => (block.page.bytes(), ACL_ERROR_RT_DRV_INTERNAL_ERROR),
        Driver::V3 => (block.page.bytes().min(Page::Huge.bytes()), ACL_ERROR_RT_PARAM_INVALID),
    };
    // Counted from the block's start, since small blocks have no page to themselves here.
    let into = (addr.get() - block.addr.get()) % page;
    if into != 0 {
        let reason = format!(
            "devPtr is {into} bytes into one of its allocation's pages, which have {}; export from a page's start",
            machine::Size(page as u64)
        );
        ffi::card_rule::broken(Rejection::new(code, reason))?;
    }
    Ok(())
}

/// Writes the key with which another process opens part of an allocation, from the start of one of its pages.
/// `flags` is 0, or 1 to need no allow-list.
#[entry(ascendcl)]
pub fn aclrtIpcMemGetExportKey(
    devPtr: Addr,
    size: usize,
    #[count(len)] key: OutArray<c_char>,
    len: usize,
    flags: u64,
) -> Reply {
    non_null(devPtr.is_null(), "devPtr")?;
    let key = key.required()?;
    let runtime = runtime()?;
    ensure!(size > 0, bad_value, "size is 0");
    sharing::check_key_room(len)?;
    ensure!(flags <= ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION, bad_value, "flags is {flags}, not 0 or 1");
    require(Feature::PeerAccess)?;
    let region = device_region(runtime, "devPtr", devPtr, size)?;
    let extent = runtime.sim.memory.extent(&region).map_err(|_| {
        bad_value("only memory from aclrtMalloc is shared by key; export physical memory as a shareable handle")
    })?;
    check_alignment(runtime, devPtr)?;
    let export = IpcExport::new(ExportKind::Memory, extent, [0; 3], flags == 0)?;
    runtime.sim.memory.note_export(region);
    key.set_text(sharing::key_text(export.token).as_bytes());
    OPEN_KEYS.lock().insert(export.token, OpenKey { imports: Vec::new(), export: Some(export) });
    Ok(())
}

/// Gives exported memory an address on this thread's device. `flags` is 0 or 1.
#[entry(ascendcl)]
pub fn aclrtIpcMemImportByKey(devPtr: Out<Addr>, key: Text, flags: u64) -> Reply {
    let out = devPtr.required()?;
    let token = sharing::parse_key(key)?;
    let runtime = runtime()?;
    ensure!(flags <= ACL_RT_IPC_MEM_IMPORT_FLAG_ENABLE_PEER_ACCESS, bad_value, "flags is {flags}, not 0 or 1");
    require(Feature::PeerAccess)?;
    let device = runtime.device()?;
    let addr = runtime
        .sim
        .memory
        .import(sharing::import(ExportKind::Memory, token)?.extent, device.id)
        .map_err(failure::memory)?;
    OPEN_KEYS.lock().entry(token).or_default().imports.push(addr);
    out.set(addr);
    Ok(())
}

/// Undoes an import or an export. Importers close first, then the owner, who then frees the memory.
#[entry(ascendcl)]
pub fn aclrtIpcMemClose(key: Text) -> Reply {
    let token = sharing::parse_key(key)?;
    let memory = runtime()?.sim.memory;
    let mut all = OPEN_KEYS.lock();
    let open =
        all.get_mut(&token).ok_or_else(|| freed_twice("this process has not opened the key, or has closed it"))?;
    let import = open.imports.pop();
    if open.imports.is_empty() && (import.is_none() || open.export.is_none()) {
        all.remove(&token);
    }
    import.map_or(Ok(()), |addr| {
        memory.free(addr, |block| block.origin == Origin::Imported).map(drop).map_err(failure::memory)
    })
}

/// Lets processes import memory that this one exported.
#[entry(ascendcl)]
pub fn aclrtIpcMemSetImportPid(key: Text, #[count(num)] pid: MutInArray<i32>, num: usize) -> Reply {
    sharing::allow(sharing::parse_key(key)?, pid)
}
