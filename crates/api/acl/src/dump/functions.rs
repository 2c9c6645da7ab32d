//! The functions of `acl_dump.h`.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, PathBuf};

use ascend::inspection::TensorCopy;

use super::format::DumpFile;
use super::session::{change, current, microseconds};
use crate::libraries::dump::Api;
use crate::prelude::*;
use crate::transfer::{device_region, read_bytes};

/// Has each operator's dump go to the function, in chunks, and not to a file. `flag` must be 0.
#[entry(ascend_dump)]
pub fn acldumpRegCallback(messageCallback: acldumpCallback, flag: i32) -> Reply {
    non_null(messageCallback.is_none(), "messageCallback")?;
    ensure!(flag == 0, invalid, "flag is reserved, and must be 0");
    change(|session| {
        session.callback = messageCallback;
        Ok(())
    })
}

/// Undoes `acldumpRegCallback`.
#[entry(ascend_dump)]
pub fn acldumpUnregCallback() {
    _ = change(|session| {
        session.callback = None;
        Ok(())
    });
}

fn check_kind(kind: u32) -> Reply {
    ensure!(kind == ACL_OP_DUMP_OP_AICORE_ARGS, invalid, "dumpType is {kind}, not ACL_OP_DUMP_OP_AICORE_ARGS");
    Ok(())
}

/// From now on each aclnn operator leaves a JSON file in `path`, for each set of shapes that it runs with.
#[entry(ascend_dump)]
pub fn aclopStartDumpArgs(dumpType: u32, path: Text) -> Reply {
    check_kind(dumpType)?;
    let path = path.path()?;
    change(|session| {
        ensure!(
            session.shapes.is_none(),
            Rejection::with_code(ACL_ERROR_DUMP_ALREADY_RUN),
            "it has been started already"
        );
        let directory = std::fs::create_dir_all(path).and_then(|()| std::path::absolute(path));
        session.shapes = Some(directory.map_err(|error| invalid(format!("cannot use {path:?}: {error}")))?);
        Ok(())
    })
}

/// Undoes `aclopStartDumpArgs`.
#[entry(ascend_dump)]
pub fn aclopStopDumpArgs(dumpType: u32) -> Reply {
    check_kind(dumpType)?;
    change(|session| {
        session.shapes = None;
        Ok(())
    })
}

/// The directory of that kind of dump, or NULL if it is off.
#[entry(ascend_dump)]
pub fn acldumpGetPath(dumpType: acldumpType) -> *const c_char {
    /// The program never says when it is done with one.
    static HANDED_OUT: Mutex<BTreeSet<CString>> = Mutex::new(BTreeSet::new());
    let config = current().config;
    let path = match dumpType {
        acldumpType::DATA_DUMP => config.tensors.map(|tensors| tensors.directory),
        acldumpType(1..=3) => config.exceptions,
        _ => None,
    };
    let Some(path) = path.and_then(|path| CString::new(path.as_os_str().as_bytes()).ok()) else {
        return std::ptr::null();
    };
    let mut all = HANDED_OUT.lock();
    all.insert(path.clone());
    all.get(&path).map_or(std::ptr::null(), |kept| kept.as_ptr())
}

fn exception_directory() -> Reply<PathBuf> {
    let scene = std::env::var_os("ASCEND_DUMP_SCENE").filter(|scene| !scene.is_empty());
    let from_variables =
        scene.and_then(|_| std::path::absolute(std::env::var_os("ASCEND_WORK_PATH").unwrap_or(".".into())).ok());
    let off = || Rejection::new(ACL_ERROR_DUMP_NOT_RUN, "the exception dump is off; give the config a dump_scene");
    let root = current().config.exceptions.or(from_variables).ok_or_else(off)?;
    Ok(root.join(format!("extra-info/data-dump/{}/", runtime()?.device()?.user)))
}

/// The directory of this thread's device in the exception dump.
#[entry(ascend_dump)]
pub fn acldumpGetExceptionInfoPath(#[count(maxLen)] path: OutArray<c_char>, maxLen: usize) -> Reply {
    path.required()?;
    store_name(path, exception_directory()?.as_os_str().as_bytes()).map_err(|short| invalid(short.message()))
}

fn copy_of(info: &acldumpTensorInfo) -> Reply<TensorCopy> {
    let is_plain = info.addrType == acldumpTensorAddressType::ACL_DUMP_ADDR_RAW
        && info.placement == acldumpTensorPlacement::ACL_DUMP_PLACEMENT_DEVICE;
    ensure!(is_plain, invalid, "a tensor must have ACL_DUMP_ADDR_RAW and ACL_DUMP_PLACEMENT_DEVICE");
    let too_many = || invalid(format!("shapeNum is {}, and the most is {ACL_DUMP_MAX_SHAPE_NUM}", info.shapeNum));
    let shape = info.shape.get(..info.shapeNum as usize).ok_or_else(too_many)?.to_vec();
    // SAFETY: `device_region` refuses the address unless it is one of ours.
    let addr = unsafe { Addr::from_ptr(info.tensorAddr.cast()) };
    device_region(runtime()?, "tensorAddr", addr, info.tensorSize)?;
    let bytes = read_bytes("tensorAddr", addr, info.tensorSize)?;
    Ok(TensorCopy { data_type: aclDataType(info.dataType as _), shape, bytes })
}

/// Saves tensors in the exception dump, as `fileName.custom.TIME`. `userTag` may be NULL. A workspace counts as an input.
#[entry(ascend_dump)]
pub fn acldumpSaveExceptionInfo(
    fileName: Text,
    userTag: Text,
    #[count(tensorCount)] tensors: InArray<acldumpTensorInfo>,
    tensorCount: usize,
) -> Reply {
    let name = fileName.path()?;
    let stays_inside = name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    ensure!(
        stays_inside && name.file_name().is_some(),
        invalid,
        "fileName is {name:?}, not a relative path without \"..\""
    );
    ensure!(tensorCount > 0, invalid, "tensorCount is 0");
    let mut path = exception_directory()?.join(name).into_os_string();
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for info in tensors.to_vec()? {
        let side = if info.r#type == acldumpTensorType::ACL_DUMP_TENSOR_OUTPUT { &mut outputs } else { &mut inputs };
        side.push(copy_of(&info)?);
    }
    let note = userTag.bytes().unwrap_or_default();
    let file = DumpFile {
        name: &name.to_string_lossy(),
        microseconds: microseconds(),
        inputs: &inputs,
        outputs: &outputs,
        note,
    };
    path.push(format!(".custom.{}", file.microseconds / 1000));
    file.save(path.as_ref())
        .map_err(|error| Rejection::new(ACL_ERROR_WRITE_FILE, format!("cannot write {path:?}: {error}")))
}
