//! Has `torch_npu` show what findings need, and hide no refusal. It takes its settings only from the environment.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use check::stderr::say_once;
use input::options::{Backend, CheckLevel};
use parking_lot::Mutex;
use sim::Call;
use sim::host::module;

use crate::process;
use crate::rejection::{Code, Rejection, Reply};

const QUEUE: &str = "TASK_QUEUE_ENABLE";
const PRELOAD: &str = "LD_PRELOAD";
/// If `LD_PRELOAD` names the library of the vendor's memory checker when the allocator makes its first tensor, that
/// declares every tensor through mstx. Ours is empty, and is never loaded.
const MEMORY_CHECKER: &str = "libascend_kernel_hook.so";

static WANTS_TENSORS: AtomicBool = AtomicBool::new(false);
static HAD_SECOND_LEVEL: AtomicBool = AtomicBool::new(false);
static HAS_SET_PRELOAD: AtomicBool = AtomicBool::new(false);
/// The program's own value, while ours stands in its place.
static SAVED_PRELOAD: Mutex<Option<OsString>> = Mutex::new(None);
/// The refusal that ended its task queue.
static QUEUE_FAILURE: OnceLock<String> = OnceLock::new();

fn set(name: &str, value: Option<&OsStr>) {
    // SAFETY: this happens only while `torch_npu` starts, when Python and PyTorch do it too. glibc never frees a
    // value that another thread may be reading.
    unsafe {
        match value {
            Some(value) => env::set_var(name, value),
            None => env::remove_var(name),
        }
    }
}

fn has(name: &str, value: &str) -> bool {
    env::var_os(name).is_some_and(|set| set == value)
}

/// For the calls with which `torch_npu` begins. Its queue would make calls later, on a thread with no Python stack.
pub fn greet() {
    let site = Call::current().site;
    let is_checked = || process::options().is_ok_and(|it| it.backend == Backend::Sim && it.check != CheckLevel::Off);
    if check::torch::discover(site) && is_checked() {
        WANTS_TENSORS.store(true, Ordering::Relaxed);
    }
    // A script may set the variable between its import and its first tensor. A bad value is torch_npu's to refuse.
    let is_on = || env::var_os(QUEUE).is_none() || has(QUEUE, "1") || has(QUEUE, "2");
    if WANTS_TENSORS.load(Ordering::Relaxed) && check::torch::is_caller(site) && is_on() {
        HAD_SECOND_LEVEL.store(has(QUEUE, "2"), Ordering::Relaxed);
        set(QUEUE, Some("0".as_ref()));
    }
}

/// Refuses a capture that `torch_npu` itself would, had we left its queue as the user set it.
pub fn check_capture() -> Reply {
    if HAD_SECOND_LEVEL.load(Ordering::Relaxed) && check::torch::is_caller(Call::current().site) {
        let message = "torch_npu captures no graph under TASK_QUEUE_ENABLE=2; set that to 1 or 0";
        return Err(Rejection::because(Code::Unsupported, message));
    }
    Ok(())
}

/// After an operator has failed on its thread, the queue raises one exception and drops all later work in silence.
#[cold]
pub(crate) fn note_refusal(call: &str, rejection: &Rejection) {
    let is_operator = call.starts_with("aclnn") || call.starts_with("aclop") && call.contains("Execute");
    let is_queue = || nix::sys::prctl::get_name().is_ok_and(|name| name.to_bytes().eq_ignore_ascii_case(b"acl_thread"));
    if rejection.code() == Code::Unsupported && is_operator && is_queue() {
        _ = QUEUE_FAILURE.set(format!("{call} was refused: {}", rejection.message()));
    }
}

/// For the calls after which a program takes results for done. A card would have run the operator.
#[inline]
pub fn expect_live_queue() -> Reply {
    QUEUE_FAILURE.get().map_or(Ok(()), |failure| {
        let message = format!("torch_npu's task queue has dropped all work since {failure}");
        // Of the code for "not supported", `torch_npu` would only warn.
        Err(Rejection::because(Code::Internal, message))
    })
}

/// For the calls with which its allocator gets a segment.
#[inline]
pub fn ask_for_tensors() {
    if WANTS_TENSORS.load(Ordering::Relaxed) && check::torch::is_caller(Call::current().site) {
        name_memory_checker();
    }
}

#[cold]
fn name_memory_checker() {
    if !WANTS_TENSORS.swap(false, Ordering::Relaxed) || has("PYTORCH_NO_NPU_MEMORY_CACHING", "1") {
        return;
    }
    // The allocator would run ahead of the work that uses its tensors.
    if !has(QUEUE, "0") && !has("ASCEND_LAUNCH_BLOCKING", "1") {
        let message = "TASK_QUEUE_ENABLE was set while torch_npu was starting, so findings may lack Python lines, and \
                       the caching allocator hides mistakes; set it before the import";
        return say_once(QUEUE, message);
    }
    let Some((core, _)) = module::locate((&raw const WANTS_TENSORS).addr()) else { return };
    let Ok(core) = Path::new(&core).canonicalize() else { return };
    let saved = env::var_os(PRELOAD);
    let list = saved.iter().cloned().chain([core.with_file_name(MEMORY_CHECKER).into()]);
    set(PRELOAD, Some(&Vec::from_iter(list).join(":".as_ref())));
    *SAVED_PRELOAD.lock() = saved;
    HAS_SET_PRELOAD.store(true, Ordering::SeqCst);
}

/// Child processes must not get our variable. The allocator has read it once it declares a tensor, or one is used.
#[inline]
pub(crate) fn after_call(name: &str) {
    let shows_tensor = || ["mstxMem", "aclnn", "aclrtMemcpy"].iter().any(|prefix| name.starts_with(prefix));
    if HAS_SET_PRELOAD.load(Ordering::Relaxed) && shows_tensor() && HAS_SET_PRELOAD.swap(false, Ordering::SeqCst) {
        set(PRELOAD, SAVED_PRELOAD.lock().as_deref());
    }
}
