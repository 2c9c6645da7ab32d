//! A line of a call stack, and which of those are the user's.

use std::ffi::OsStr;
use std::fmt;
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sim::host::module;

use crate::python_stack::Line;

/// The module of every frame of Python code.
const PYTHON: &str = "python";
/// Where the vendors' Python modules are, in the SDK tree.
const OUR_MODULES: &str = "/python/site-packages/";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Frame {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub module: String,
    pub offset: usize,
}

impl fmt::Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(function) = &self.function {
            write!(out, "{function} ")?;
        }
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}"),
            _ => write!(out, "({}+{:#x})", self.module, self.offset),
        }
    }
}

impl From<&Line> for Frame {
    fn from(Line { file, function, number }: &Line) -> Self {
        let (function, file) = (Some(function.clone()), Some(file.clone()));
        Self { function, file, line: Some(*number), module: PYTHON.to_owned(), offset: 0 }
    }
}

/// Whether the library at `path` only carries calls from Python code to us.
pub(crate) fn is_pythons_plumbing(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    ["libffi", "_ctypes.", "_cffi_backend.", "libtorch", "libc10"].iter().any(|prefix| name.starts_with(prefix))
}

impl Frame {
    fn python_file(&self) -> Option<&str> {
        self.file.as_deref().filter(|_| self.module == PYTHON)
    }

    /// Whether it is in one of the SDK's Python modules whose name begins so.
    pub(crate) fn is_in_our_module(&self, name: &str) -> bool {
        self.python_file().and_then(|file| file.rsplit_once(OUR_MODULES)).is_some_and(|(_, it)| it.starts_with(name))
    }

    fn is_in_package(&self, names: &[&str]) -> bool {
        let inside = self.python_file().and_then(|file| file.rsplit_once("-packages/")?.1.split('/').next());
        inside.is_some_and(|package| names.contains(&package))
    }

    /// Whether it is in pytest or unittest.
    pub(crate) fn is_python_runner(&self) -> bool {
        self.is_in_package(&["_pytest", "pluggy"])
            || self.python_file().is_some_and(|it| it.ends_with("/unittest/case.py"))
    }

    /// Whether it is Python code that was installed, or that has no file.
    pub(crate) fn is_installed_python(&self) -> bool {
        self.python_file()
            .is_some_and(|file| file.contains("-packages/") || file.contains("/lib/python3") || file.starts_with('<'))
    }

    /// What tells it from other frames in any run of the same programs.
    pub(crate) fn place(&self) -> (Option<&OsStr>, usize) {
        match self.python_file() {
            Some(file) => (Path::new(file).file_name(), self.line.unwrap_or(0) as usize),
            None => (Path::new(&self.module).file_name(), self.offset),
        }
    }

    /// Whether it is in one of our C++ facades, in a header of the SDK or of the C++ library: code that only passes a
    /// call on.
    pub(crate) fn is_go_between(&self, headers: Option<&Path>) -> bool {
        const LIBRARIES: [&str; 2] = ["/libtcim_runtime_lite.so", "/libtcim_dev_ctrl.so"];
        let is_ours = |file: &str| {
            headers.is_some_and(|headers| Path::new(file).canonicalize().is_ok_and(|file| file.starts_with(headers)))
        };
        match &self.file {
            Some(file) => file.contains("/include/c++/") || is_ours(file),
            None => {
                LIBRARIES.iter().any(|name| self.module.ends_with(name))
                    || self.function.as_ref().is_some_and(|name| name.starts_with("AscendC::Mc2CcTilingConfig::"))
            }
        }
    }
}

/// The frames that are the user's: after those that only pass the call on, and before the test framework's own.
pub(crate) fn users_part(frames: &[Frame]) -> Vec<Frame> {
    let (native, python) = frames.split_at(frames.iter().take_while(|frame| frame.module != PYTHON).count());
    if python.is_empty() {
        return native[native_part(native)].to_vec();
    }
    let is_passing_on = |frame: &&Frame| frame.is_in_our_module("") || frame.is_in_package(&["torch", "torch_npu"]);
    // `Module.__call__` comes between every two layers of a model.
    let is_noise = |frame: &&Frame| frame.function.as_ref().is_some_and(|name| name.ends_with("_call_impl"));
    let own = python.iter().skip_while(is_passing_on).take_while(|frame| !frame.is_python_runner());
    let own: Vec<_> = own.filter(|frame| !(is_noise(frame) && is_passing_on(frame))).collect();
    let extension = native.iter().filter(|frame| !is_pythons_plumbing(&frame.module) && !frame.is_go_between(None));
    extension.chain(if own.is_empty() { python.iter().collect() } else { own }).cloned().collect()
}

fn native_part(frames: &[Frame]) -> Range<usize> {
    /// A facade's own helpers may come before the method by which it is known.
    const HELPERS: usize = 3;
    let headers = our_module().and_then(|core| Path::new(&core).parent()?.join("../include").canonicalize().ok());
    let mut start = 0;
    for (index, frame) in frames.iter().enumerate() {
        if frame.is_go_between(headers.as_deref()) {
            start = index + 1;
        } else if frame.file.is_some() || index >= start + HELPERS {
            break;
        }
    }
    let start = if start < frames.len() { start } else { 0 };
    let is_runner = |frame: &Frame| {
        let name = frame.function.as_deref().unwrap_or_default();
        let runners = ["testing::Test::", "testing::TestSuite::", "testing::internal::TestFactoryImpl"];
        name.contains("ExceptionsInMethodIfSupported") || runners.iter().any(|runner| name.starts_with(runner))
    };
    start..frames.iter().skip(start + 1).position(is_runner).map_or(frames.len(), |count| start + 1 + count)
}

/// The path of the library that this code is in.
pub(crate) fn our_module() -> Option<String> {
    module::locate(our_module as *const () as usize).map(|(path, _)| path)
}
