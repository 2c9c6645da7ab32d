//! Physical memory that other processes map.

use aclrtMemSharedHandleType as ShareType;
use sim::memory::{Page, Physical, Place};
use sim::share::Token;

use super::physical::{self, HANDLES};
use crate::prelude::*;
use crate::sharing::{self, ExportKind, IpcExport};

/// In an export's note, in place of a device.
const HOST: u32 = u32::MAX;

fn export(key: aclrtDrvMemHandle, flags: u64) -> Reply<Token> {
    non_null(key.is_null(), "handle")?;
    ensure!(flags <= ACL_RT_VMM_EXPORT_FLAG_DISABLE_PID_VALIDATION, bad_value, "flags is {flags}, not 0 or 1");
    HANDLES.with(key, |handle| {
        ensure!(
            handle.export.is_none() && !handle.physical.imported,
            bad_value,
            "the memory was already exported, which is done once"
        );
        handle.physical.add_way_in();
        let Physical { extent, place, page, .. } = handle.physical.clone();
        let details =
            [if let Place::Device(id) = place { id } else { HOST }, page.bytes() as u32, handle.attribute.0 as u32];
        Ok(handle.export.insert(IpcExport::new(ExportKind::Physical, extent, details, flags == 0)?).token)
    })?
}

fn import(token: Token, device: Device) -> Reply<aclrtDrvMemHandle> {
    let shared = sharing::import(ExportKind::Physical, token)?;
    let [_, owner, page, attribute] = shared.note;
    let place = if owner == HOST { Place::Pinned } else { device.place() };
    let page = if page as usize == Page::Gigantic.bytes() { Page::Gigantic } else { Page::Huge };
    Ok(physical::add(Physical::new(shared.extent, place, page, true), aclrtMemAttr(attribute as i32)))
}

/// The bytes of a shareable handle. The token is its first eight.
fn handle_size(share: ShareType) -> Reply<usize> {
    match share {
        ShareType::ACL_MEM_SHARE_HANDLE_TYPE_DEFAULT => Ok(size_of::<u64>()),
        ShareType::ACL_MEM_SHARE_HANDLE_TYPE_FABRIC => {
            require(Feature::FabricHandles)?;
            Ok(size_of::<aclrtMemFabricHandle>())
        }
        _ => Err(bad_value(format!("shareType is {}, not 1 or 2", share.0))),
    }
}

fn read_token(handle: In<u64>, share: ShareType) -> Reply<Token> {
    let token = Token(handle.read()?);
    handle_size(share)?;
    Ok(token)
}

/// Gives the number with which another process imports the memory. `flags` is 0, or 1 to need no allow-list.
#[entry(ascendcl)]
pub fn aclrtMemExportToShareableHandle(
    handle: aclrtDrvMemHandle,
    handleType: aclrtMemHandleType,
    flags: u64,
    shareableHandle: Out<u64>,
) -> Reply {
    let out = shareableHandle.required()?;
    ensure!(
        handleType == aclrtMemHandleType::ACL_MEM_HANDLE_TYPE_NONE,
        invalid,
        "handleType must be ACL_MEM_HANDLE_TYPE_NONE"
    );
    out.set(export(handle, flags)?.0);
    Ok(())
}

/// As `aclrtMemExportToShareableHandle`, into a `uint64_t` or an `aclrtMemFabricHandle`.
#[entry(ascendcl)]
pub fn aclrtMemExportToShareableHandleV2(
    handle: aclrtDrvMemHandle,
    flags: u64,
    shareType: aclrtMemSharedHandleType,
    #[count(handle_size(shareType).unwrap_or(0))] shareableHandle: OutArray<Void<u8>>,
) -> Reply {
    let out = shareableHandle.required()?;
    let size = handle_size(shareType)?;
    let mut bytes = export(handle, flags)?.0.to_ne_bytes().to_vec();
    bytes.resize(size, 0);
    out.set(&bytes);
    Ok(())
}

/// Gives a handle to exported memory, which lives until every process has freed its handle.
#[entry(ascendcl)]
pub fn aclrtMemImportFromShareableHandle(shareableHandle: u64, deviceId: i32, handle: Out<aclrtDrvMemHandle>) -> Reply {
    handle.required()?.set(import(Token(shareableHandle), Device::from_user(deviceId)?)?);
    Ok(())
}

/// As `aclrtMemImportFromShareableHandle`, for this thread's device. `flags` must be 0.
#[entry(ascendcl)]
pub fn aclrtMemImportFromShareableHandleV2(
    shareableHandle: MutIn<Void<u64>>,
    shareType: aclrtMemSharedHandleType,
    flags: u64,
    handle: Out<aclrtDrvMemHandle>,
) -> Reply {
    let out = handle.required()?;
    let token = read_token(shareableHandle, shareType)?;
    ensure!(flags == 0, invalid, "flags is reserved, and must be 0");
    out.set(import(token, runtime()?.device()?)?);
    Ok(())
}

/// Lets processes import memory that this one exported.
#[entry(ascendcl)]
pub fn aclrtMemSetPidToShareableHandle(
    shareableHandle: u64,
    #[count(pidNum)] pid: MutInArray<i32>,
    pidNum: usize,
) -> Reply {
    sharing::allow(Token(shareableHandle), pid)
}

/// As `aclrtMemSetPidToShareableHandle`, for either type of handle.
#[entry(ascendcl)]
pub fn aclrtMemSetPidToShareableHandleV2(
    shareableHandle: MutIn<Void<u64>>,
    shareType: aclrtMemSharedHandleType,
    #[count(pidNum)] pid: MutInArray<i32>,
    pidNum: usize,
) -> Reply {
    sharing::allow(read_token(shareableHandle, shareType)?, pid)
}

/// This process's id, for another's allow-list.
#[entry(ascendcl)]
pub fn aclrtDeviceGetBareTgid(pid: Out<i32>) -> Reply {
    pid.required()?.set(std::process::id() as i32);
    Ok(())
}
