//! What the program has asked to have dumped, and the dumping of one operator.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use ascend::inspection::{Dumper, OperatorLaunch, TensorCopy, set_dumper};
use check::stderr::say_once;
use serde_json::{Value, json};

use super::config::{DumpConfig, TensorDump};
use super::format::DumpFile;
use crate::prelude::*;

const CHUNK_BYTES: usize = 512 << 10;

#[derive(Clone, Default)]
pub struct Session {
    /// `aclInit` or `aclmdlInitDump` has started it.
    pub is_open: bool,
    pub config: DumpConfig,
    /// Takes the tensors in place of files.
    pub callback: acldumpCallback,
    /// Where each operator's shapes go.
    pub shapes: Option<PathBuf>,
}

static SESSION: Mutex<Option<Session>> = Mutex::new(None);

pub fn current() -> Session {
    SESSION.lock().clone().unwrap_or_default()
}

/// Changes what is dumped, after the work that a card would have done by now.
pub fn change(edit: impl FnOnce(&mut Session) -> Reply) -> Reply {
    if let Some(runtime) = ascend::running_runtime() {
        runtime.run_unblocked(&runtime.streams(|_| true));
    }
    let mut session = SESSION.lock();
    let session = session.get_or_insert_default();
    edit(session)?;
    let at_launch = session.clone();
    let is_wanted = at_launch.config.tensors.is_some() || at_launch.callback.is_some() || at_launch.shapes.is_some();
    let dumper = move |launch, inputs: Vec<_>, outputs: Vec<_>| at_launch.dump(launch, &inputs, &outputs);
    set_dumper(is_wanted.then(|| Arc::new(dumper) as Dumper));
    Ok(())
}

/// For `aclInit` and `aclFinalize`.
pub fn start_with_runtime(config: Option<DumpConfig>) {
    let config = config.filter(|config| config.tensors.is_some() || config.exceptions.is_some());
    if config.is_some() || current().is_open {
        _ = change(|session| {
            session.is_open = config.is_some();
            session.config = config.unwrap_or_default();
            Ok(())
        });
    }
}

pub fn microseconds() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64
}

fn report_failure(path: &Path, outcome: std::io::Result<()>) {
    if let Err(error) = outcome {
        say_once("dump", &format!("cannot write the dump {path:?}: {error}"));
    }
}

impl Session {
    fn dump(&self, launch: OperatorLaunch, inputs: &[TensorCopy], outputs: &[TensorCopy]) {
        static TASKS: AtomicU64 = AtomicU64::new(0);
        let OperatorLaunch { name, device, stream } = launch;
        let kind = name.trim_start_matches("aclnn");
        if let Some(directory) = &self.shapes {
            save_shapes(directory, kind, inputs, outputs);
        }
        // The program may have withdrawn its callback since the launch.
        let callback = current().callback;
        let default =
            TensorDump { directory: PathBuf::new(), has_inputs: false, has_outputs: true, layers: Vec::new() };
        let Some(wanted) = self.config.tensors.as_ref().or(callback.map(|_| &default)) else { return };
        if !wanted.layers.is_empty() && !wanted.layers.iter().any(|layer| layer == name || layer == kind) {
            return;
        }
        let inputs = if wanted.has_inputs { inputs } else { &[] };
        let outputs = if wanted.has_outputs { outputs } else { &[] };
        let file = DumpFile { name, microseconds: microseconds(), inputs, outputs, note: b"" };
        let task = TASKS.fetch_add(1, Ordering::Relaxed);
        let path = wanted.directory.join(format!("{device}/{kind}.{name}.{task}.{stream}.{}", file.microseconds));
        match callback {
            Some(callback) => send(callback, &path, &file),
            None => report_failure(&path, file.save(&path)),
        }
    }
}

/// Gives the program the file, a chunk at a time.
fn send(callback: unsafe extern "C" fn(*const acldumpChunk, i32) -> i32, path: &Path, file: &DumpFile) {
    let head = file.head();
    let name = path.as_os_str().as_bytes();
    let name = &name[..name.len().min(ACL_DUMP_MAX_FILE_PATH_LENGTH as usize - 1)];
    let parts: Vec<_> =
        [&head[..]].into_iter().chain(file.tensors()).flat_map(|part| part.chunks(CHUNK_BYTES)).collect();
    for (index, part) in parts.iter().enumerate() {
        let len = size_of::<acldumpChunk>() + part.len();
        let mut buffer = vec![0u64; len.div_ceil(8)];
        let start = buffer.as_mut_ptr().cast::<u8>();
        let chunk = start.cast::<acldumpChunk>();
        // SAFETY: the buffer is aligned, and has room for the chunk and its data. The program gave us the function.
        unsafe {
            start.copy_from(name.as_ptr(), name.len());
            start.add(offset_of!(acldumpChunk, dataBuf)).copy_from(part.as_ptr(), part.len());
            (*chunk).bufLen = part.len() as u32;
            (*chunk).isLastChunk = (index + 1 == parts.len()).into();
            (*chunk).offset = -1;
            sim::host::sanitizer::visible(|| callback(chunk, len as i32));
        }
    }
}

/// One file for each operator and set of shapes.
fn save_shapes(directory: &Path, kind: &str, inputs: &[TensorCopy], outputs: &[TensorCopy]) {
    let describe = |tensors: &[TensorCopy]| -> Value {
        let one = |it: &TensorCopy| json!({"dtype": format!("{:?}", it.data_type), "format": "ND", "shape": it.shape});
        tensors.iter().map(one).collect()
    };
    let text = json!({"op_type": kind, "inputs": describe(inputs), "outputs": describe(outputs)}).to_string();
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let path = directory.join(format!("{kind}_{:016x}.json", hasher.finish()));
    if !path.exists() {
        report_failure(&path, std::fs::write(&path, text + "\n"));
    }
}
