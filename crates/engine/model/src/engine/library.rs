//! Finds ONNX Runtime's library, and opens it once.

use std::error::Error;
use std::ffi::{CStr, OsString};
use std::io::Read;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{env, fs, mem};

use input::options::var;
use input::show;
use libloading::Library;
use ort::environment::Environment;

use super::lifetime;
use crate::error::ModelError;

const NAME: &str = "libonnxruntime.so";
/// Where the Python package has it.
const IN_PACKAGE: &str = "onnxruntime/capi";
const NO_TELEMETRY: &str = "ORT_DISABLE_TELEMETRY";

/// Prints the package's `__init__.py`, without importing it, or anything from the current directory.
const FIND_PACKAGE: &str = "\
import sys
sys.path[:] = filter(None, sys.path)
import importlib.util, os
sys.stdout.buffer.write(os.fsencode(importlib.util.find_spec('onnxruntime').origin))";

#[derive(Debug)]
pub struct Engine {
    /// A bare name is one that the loader found.
    pub path: PathBuf,
    pub version: String,
}

/// The error says what to install.
pub fn open() -> Result<&'static Engine, ModelError> {
    // A forked child is refused before it comes here.
    static ENGINE: OnceLock<Result<Engine, String>> = OnceLock::new();
    let engine = ENGINE.get_or_init(|| {
        // Its official builds send telemetry from the start unless this is set. The API's switch comes too late.
        if env::var_os(NO_TELEMETRY).is_none_or(|value| value != "1") {
            // SAFETY: there is no other way to tell it. It happens once, and not under `set_env.sh` or `npushim run`.
            unsafe { env::set_var(NO_TELEMETRY, "1") };
        }
        find().and_then(start)
    });
    engine.as_ref().map_err(|cause| ModelError::Unsupported(cause.clone()))
}

fn find() -> Result<Engine, String> {
    let advice = "run `pip install onnxruntime`";
    let variable = var::ONNXRUNTIME;
    if let Some(named) = env::var_os(variable).filter(|value| !value.is_empty()) {
        let named = std::path::absolute(named).map_err(|cause| format!("{variable}: {cause}"))?;
        let path = [named.clone(), named.join("lib"), named.join("capi")].iter().find_map(|place| library_in(place));
        return probe(path.unwrap_or(named)).map_err(|cause| format!("{variable}: {cause}; {advice}, and unset it"));
    }
    let on_library_path = [format!("{NAME}.1"), NAME.into()].into_iter().find_map(|name| probe(name.into()).ok());
    if let Some(engine) = on_library_path {
        return Ok(engine);
    }
    let package = beside_our_wheel().or_else(|| library_in(&python_packages()?.join(IN_PACKAGE))).ok_or_else(|| {
        format!(
            "running an ONNX model needs ONNX Runtime 1.{} or later, which is neither on the library path nor a \
             package of the python3 on PATH; {advice}, or set {variable} to its {NAME}",
            ort::MINOR_VERSION
        )
    })?;
    probe(package).map_err(|cause| format!("{cause}; run `pip install --upgrade onnxruntime`"))
}

fn library_in(directory: &Path) -> Option<PathBuf> {
    let entries = fs::read_dir(directory).ok()?.flatten();
    let libraries = entries.filter(|entry| entry.file_name().to_str().is_some_and(|name| name.starts_with(NAME)));
    libraries.map(|entry| entry.path()).min()
}

/// The package of the Python environment that npushim itself is installed in, which need not be on `PATH`.
fn beside_our_wheel() -> Option<PathBuf> {
    let maps = fs::read("/proc/self/maps").ok()?;
    let maps = String::from_utf8_lossy(&maps);
    let core =
        maps.lines().find(|line| line.ends_with(input::library::CORE)).and_then(|line| Some(&line[line.find('/')?..]));
    let ours = core.map(PathBuf::from).or_else(|| env::current_exe().ok())?;
    let packages = ours.ancestors().find(|path| path.ends_with("site-packages") || path.ends_with("dist-packages"))?;
    library_in(&packages.join(IN_PACKAGE))
}

fn python_packages() -> Option<PathBuf> {
    let mut python = Command::new("python3");
    python.args(["-c", FIND_PACKAGE]).env_remove("LD_PRELOAD");
    let mut child = python.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut path = Vec::new();
    let read = child.stdout.take()?.read_to_end(&mut path);
    // The program may reap its children itself, so the status says nothing.
    _ = child.wait();
    read.ok()?;
    let origin = PathBuf::from(OsString::from_vec(path));
    origin.ancestors().nth(2).map(Path::to_owned)
}

/// Opens a library and asks for its version. `ort` can be given only one.
fn probe(path: PathBuf) -> Result<Engine, String> {
    let name = show::path(&path);
    if path.is_absolute() {
        input::library::needed(&path).map_err(|cause| format!("{name} is not ONNX Runtime's library: {cause}"))?;
    }
    let refusal = |error: libloading::Error| format!("cannot load {name}: {}", error.source().unwrap_or(&error));
    // SAFETY: the user installed this library to have it run.
    let library = mem::ManuallyDrop::new(unsafe { Library::new(&path) }.map_err(refusal)?);
    // SAFETY: this is the function's type in every release, and it gives a table with a static string.
    let version = unsafe {
        let base =
            library.get::<unsafe extern "C" fn() -> *const ort::sys::OrtApiBase>("OrtGetApiBase").map_err(refusal)?;
        CStr::from_ptr(((*base()).GetVersionString)()).to_string_lossy().into_owned()
    };
    if version.split('.').nth(1).and_then(|minor| minor.parse().ok()) < Some(ort::MINOR_VERSION) {
        return Err(format!("{name} is ONNX Runtime {version}, and npushim needs 1.{} or later", ort::MINOR_VERSION));
    }
    Ok(Engine { path, version })
}

fn start(engine: Engine) -> Result<Engine, String> {
    let refusal = |cause: &dyn Error| format!("cannot start {}: {cause}", show::path(&engine.path));
    ort::init_from(&engine.path).map_err(|cause| refusal(&cause))?.with_name("npushim").with_telemetry(false).commit();
    // Never released: a run may be under way at exit, and a forked child lacks the threads that releasing waits for.
    mem::forget(Environment::current().map_err(|cause| refusal(&cause))?);
    lifetime::guard_exit();
    Ok(engine)
}
