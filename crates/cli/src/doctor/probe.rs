//! The checks that load libraries. They run in a child process, so that a crash or a hang is only a failed check.

use std::error::Error;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::ptr;

use anyhow::{Result, anyhow, ensure};
use input::options::{Options, var};
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use machine::{MIB, Size};

use crate::output::{counted, verdict};
use crate::sdk::SdkTree;

const ROUND_TRIP_BYTES: usize = MIB as usize;
const ACL_MEM_MALLOC_HUGE_FIRST: c_int = 0;
const ACL_MEMCPY_HOST_TO_DEVICE: c_int = 1;
const ACL_MEMCPY_DEVICE_TO_HOST: c_int = 2;

#[derive(clap::Subcommand)]
pub enum Probe {
    Libraries,
    Acl,
    Tcim,
    Network,
    Engine,
}

impl Probe {
    /// Prints what it saw, or why it failed.
    pub fn execute(self, out: &mut impl Write) -> Result<ExitCode> {
        let sdk = SdkTree::locate()?;
        let outcome = match self {
            Self::Libraries => load_all(&sdk),
            Self::Acl => acl_round_trip(&open(&sdk.path("lib64/libascendcl.so"))?),
            Self::Tcim => count_houmo_devices(&open(&sdk.core())?),
            Self::Network => network_round_trip(),
            Self::Engine => onnx_engine(),
        };
        match &outcome {
            Ok(seen) => writeln!(out, "{seen}")?,
            Err(error) => writeln!(out, "{error}")?,
        }
        Ok(verdict(outcome.is_ok()))
    }
}

fn open(path: &Path) -> Result<Library> {
    // SAFETY: these are the tree's own libraries, and this process exists to try them.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map_err(loader_error)
}

fn loader_error(error: libloading::Error) -> anyhow::Error {
    anyhow!("{}", error.source().unwrap_or(&error))
}

fn network_round_trip() -> Result<String> {
    let name = Options::from_env()?.network.unwrap_or_default();
    let found = network::interface::find(&network::interface::all()?, |interface| interface.name == name);
    let address = found.map_err(|cause| anyhow!("--network is {}, and {cause}", input::quote(&name)))?.address;
    let provider = network::self_test(address)?;
    Ok(format!("two ranks met at {address} on {name}, and libfabric's {provider} provider carried a message"))
}

/// Only some programs need it, so its absence is no failure.
fn onnx_engine() -> Result<String> {
    match model::engine::open() {
        Ok(engine) => Ok(format!("ONNX Runtime {} is {}", engine.version, input::show::path(&engine.path))),
        Err(error) if std::env::var_os(var::ONNXRUNTIME).is_none_or(|value| value.is_empty()) => Ok(error.to_string()),
        Err(error) => Err(error.into()),
    }
}

fn load_all(sdk: &SdkTree) -> Result<String> {
    let loaded = sdk.libraries().iter().map(|path| open(path)).collect::<Result<Vec<_>>>()?;
    Ok(format!("all {} load", loaded.len()))
}

/// Calls an ACL function, whose signature is taken from the arguments' stated types, and checks its result.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $type:ty),*)) => {{
        let name = stringify!($name);
        let function = $library.get::<unsafe extern "C" fn($($type),*) -> c_int>(name).map_err(loader_error)?;
        let code = function($($argument),*);
        ensure!(code == 0, "{name} returned {code}; see `npushim explain {code}`");
    }};
}

fn acl_round_trip(acl: &Library) -> Result<String> {
    let sent: Vec<u8> = (0..ROUND_TRIP_BYTES).map(|index| (index % 251) as u8).collect();
    let mut received = vec![0u8; sent.len()];
    let size = sent.len();
    let mut devices = 0;
    let mut block = ptr::null_mut();
    // SAFETY: the types are those of acl_rt.h, each buffer holds `size` bytes, and the SoC's name is null or a string.
    let soc = unsafe {
        call!(acl, aclInit(ptr::null() => *const c_char));
        call!(acl, aclrtGetDeviceCount(&mut devices => *mut u32));
        call!(acl, aclrtSetDevice(0 => i32));
        let soc = acl.get::<unsafe extern "C" fn() -> *const c_char>("aclrtGetSocName").map_err(loader_error)?();
        ensure!(!soc.is_null(), "aclrtGetSocName returned NULL");
        let soc = CStr::from_ptr(soc).to_string_lossy().into_owned();
        call!(acl, aclrtMalloc(&mut block => *mut *mut c_void, size => usize, ACL_MEM_MALLOC_HUGE_FIRST => c_int));
        for (to, from, kind) in [
            (block, sent.as_ptr().cast(), ACL_MEMCPY_HOST_TO_DEVICE),
            (received.as_mut_ptr().cast(), block.cast_const(), ACL_MEMCPY_DEVICE_TO_HOST),
        ] {
            call!(acl, aclrtMemcpy(to => *mut c_void, size => usize, from => *const c_void, size => usize, kind => c_int));
        }
        call!(acl, aclrtFree(block => *mut c_void));
        call!(acl, aclrtResetDevice(0 => i32));
        call!(acl, aclFinalize());
        soc
    };
    ensure!(received == sent, "the bytes copied to device 0 came back changed");
    Ok(format!("{} ({soc}); {} went to device 0 and back", counted(devices as usize, "device"), Size(size as u64)))
}

fn count_houmo_devices(core: &Library) -> Result<String> {
    let mut devices = 0;
    // SAFETY: the types are those of npushim/tcim.h.
    let status = unsafe {
        let count = core.get::<unsafe extern "C" fn(*const c_char, *mut i64) -> c_int>("tcim_get_device_num");
        count.map_err(loader_error)?(ptr::null(), &mut devices)
    };
    // The library has logged the reason.
    ensure!(status == 0, "tcim_get_device_num returned {status}");
    ensure!(devices > 0, "the default backend has no devices");
    Ok(format!("the default backend has {}", counted(devices as usize, "device")))
}
