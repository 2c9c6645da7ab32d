//! Loading binaries, and finding kernels in them by name.

use std::io::Read;
use std::sync::atomic::{AtomicU64, Ordering};

use aclrtBinaryLoadOptionType as LoadOption;

use crate::kernel::{BINARIES, FUNCTIONS, KernelBinary, KernelFunction, stand_in};
use crate::prelude::*;

const MAX_BYTES: usize = 2 << 30;

/// The pointer and length that `aclrtCreateBinary` keeps.
static DESCRIBED: Objects<(Key, usize)> =
    Objects::new("binary", ACL_ERROR_RT_INVALID_HANDLE).destroyed_by("aclrtDestroyBinary").called("binary description");

/// Whether the options ask for AI CPU kernels, whose file is not ELF.
fn is_for_ai_cpu(options: In<aclrtBinaryLoadOptions>) -> Reply<bool> {
    let Some(aclrtBinaryLoadOptions { options, numOpt }) = options.optional() else { return Ok(false) };
    // SAFETY: the caller vouches for the pointers in its structures as for its arguments.
    let options = unsafe { InArray::new(options, numOpt as i128, "options") }.to_vec()?;
    if let Some(unknown) = options.iter().find(|option| !(1..=3).contains(&option.r#type.0)) {
        return Err(bad_value(format!("an option's type is {}, not 1 to 3", unknown.r#type.0)));
    }
    Ok(options.iter().any(|option| option.r#type == LoadOption::ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE))
}

fn load(bytes: Vec<u8>, is_for_ai_cpu: bool) -> Reply<aclrtBinHandle> {
    runtime()?.device()?;
    let is_valid = bytes.starts_with(b"\x7fELF") || (is_for_ai_cpu && !bytes.is_empty());
    ensure!(is_valid, bad_value, "the binary is not an ELF object; for stand-ins, any ELF file will do");
    let is_ours = memchr::memmem::find(&bytes, ascendc::Binary::MARK).is_some();
    let compiled = is_ours.then(|| ascendc::Binary::load(&bytes)).transpose();
    let compiled = compiled.map_err(|error| bad_value(format!("cannot load the binary: {error}")))?;
    Ok(BINARIES.insert(Arc::new(KernelBinary {
        bytes,
        compiled,
        is_for_ai_cpu,
        functions: Mutex::default(),
        on_exception: Mutex::default(),
    })))
}

fn read_data(data: InArray<u8>, length: usize) -> Reply<Vec<u8>> {
    non_null(data.is_null(), "data")?;
    ensure!((1..=MAX_BYTES).contains(&length), bad_value, "the binary's length is {length}, not 1 to {MAX_BYTES}");
    data.to_vec()
}

/// Loads a binary file. `options` may be NULL.
#[entry(ascendcl)]
pub fn aclrtBinaryLoadFromFile(
    binPath: Text,
    options: MutIn<aclrtBinaryLoadOptions>,
    binHandle: Out<aclrtBinHandle>,
) -> Reply {
    let path = binPath.path()?;
    let out = binHandle.required()?;
    let mut bytes = Vec::new();
    ensure!(path.is_file(), bad_value, "{path:?} is not a file");
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES as u64).read_to_end(&mut bytes));
    read.map_err(|error| bad_value(format!("cannot read {path:?}: {error}")))?;
    out.set(load(bytes, is_for_ai_cpu(options)?)?);
    Ok(())
}

/// Loads a binary from memory. `options` may be NULL.
#[entry(ascendcl)]
pub fn aclrtBinaryLoadFromData(
    #[count(length)] data: InArray<Void<u8>>,
    length: usize,
    options: In<aclrtBinaryLoadOptions>,
    binHandle: Out<aclrtBinHandle>,
) -> Reply {
    binHandle.required()?.set(load(read_data(data, length)?, is_for_ai_cpu(options)?)?);
    Ok(())
}

/// Describes a binary in memory, which must stay there until `aclrtBinaryLoad`. NULL data gives NULL.
#[entry(ascendcl)]
pub fn aclrtCreateBinary(#[count(dataLen)] data: InArray<Void<u8>>, dataLen: usize) -> Reply<aclrtBinary> {
    non_null(data.is_null(), "data")?;
    Ok(DESCRIBED.insert((Key::of(data.as_ptr().cast_mut().cast()), dataLen)))
}

/// Destroys the description.
#[entry(ascendcl)]
pub fn aclrtDestroyBinary(binary: aclrtBinary) -> Reply {
    DESCRIBED.remove(binary).map(drop)
}

/// Loads a described binary.
#[entry(ascendcl)]
pub fn aclrtBinaryLoad(binary: aclrtBinary, binHandle: Out<aclrtBinHandle>) -> Reply {
    let out = binHandle.required()?;
    let (data, length) = DESCRIBED.get(binary)?;
    // SAFETY: `aclrtCreateBinary`'s caller promised that the bytes stay.
    let data = unsafe { InArray::new(data.handle().cast::<u8>(), length as i128, "data") };
    out.set(load(read_data(data, length)?, false)?);
    Ok(())
}

/// Unloads a binary and its functions. Launches that are queued still run.
#[entry(ascendcl)]
pub fn aclrtBinaryUnLoad(binHandle: aclrtBinHandle) -> Reply {
    let binary = BINARIES.remove(binHandle)?;
    for function in binary.functions.lock().values() {
        _ = FUNCTIONS.remove(function.key.handle());
    }
    Ok(())
}

/// The function of that name, with its code on this thread's device.
fn function(handle: aclrtBinHandle, name: String) -> Reply<aclrtFuncHandle> {
    let binary = BINARIES.get(handle)?;
    let device = runtime()?.device()?;
    let compiled = binary.compiled.map_or(Ok(None), |compiled| compiled.find(&name)).map_err(not_supported)?;
    let mut functions = binary.functions.lock();
    let function = functions.entry(name).or_insert_with_key(|name| {
        let name = name.clone();
        let is_for_ai_cpu = binary.is_for_ai_cpu;
        let devices = AtomicU64::new(0);
        let mut table = FUNCTIONS.lock();
        let key = table.insert_with(|key| {
            Arc::new(KernelFunction {
                key: Key::of(key),
                binary: Key::of(handle),
                name,
                is_for_ai_cpu,
                devices,
                compiled,
            })
        });
        table.get(key).expect("it was just inserted").clone()
    });
    function.devices.fetch_or(1 << device.id, Ordering::Relaxed);
    Ok(function.key.handle())
}

/// Finds a kernel that the binary names, or that has a stand-in.
#[entry(ascendcl)]
pub fn aclrtBinaryGetFunction(binHandle: aclrtBinHandle, kernelName: Text, funcHandle: Out<aclrtFuncHandle>) -> Reply {
    non_null(binHandle.is_null(), "binHandle")?;
    let name = kernelName.lossy()?;
    let out = funcHandle.required()?;
    let binary = BINARIES.get(binHandle)?;
    let is_known = stand_in::find(&name)?.is_some()
        || match binary.compiled {
            Some(compiled) => compiled.find(&name).map_err(not_supported)?.is_some(),
            None => memchr::memmem::find(&binary.bytes, kernelName.bytes()?).is_some(),
        };
    ensure!(
        is_known && !name.is_empty(),
        bad_value,
        "the binary has no kernel {name:?}. If it should, {}",
        stand_in::how_to_register(&name)
    );
    out.set(function(binHandle, name)?);
    Ok(())
}

/// Finds a kernel by its tiling key. Its stand-in is named "entry_" and that number.
#[entry(ascendcl)]
pub fn aclrtBinaryGetFunctionByEntry(
    binHandle: aclrtBinHandle,
    funcEntry: u64,
    funcHandle: Out<aclrtFuncHandle>,
) -> Reply {
    funcHandle.required()?.set(function(binHandle, format!("entry_{funcEntry}"))?);
    Ok(())
}

/// Declares an AI CPU kernel. Its stand-in is named `kernelName`.
#[entry(ascendcl)]
pub fn aclrtRegisterCpuFunc(
    handle: aclrtBinHandle,
    funcName: Text,
    kernelName: Text,
    funcHandle: Out<aclrtFuncHandle>,
) -> Reply {
    funcName.bytes()?;
    funcHandle.required()?.set(function(handle, kernelName.lossy()?)?);
    Ok(())
}

/// The kernel's name.
#[entry(ascendcl)]
pub fn aclrtGetFunctionName(
    funcHandle: aclrtFuncHandle,
    maxLen: u32,
    #[count(maxLen)] name: OutArray<c_char>,
) -> Reply {
    store_name(name, FUNCTIONS.get(funcHandle)?.name.as_bytes())
}

/// The binary that a function came from.
#[entry(ascendcl)]
pub fn aclrtFunctionGetBinary(funcHandle: aclrtFuncHandle, binHandle: Out<aclrtBinHandle>) -> Reply {
    binHandle.required()?.set(FUNCTIONS.get(funcHandle)?.binary.handle());
    Ok(())
}
