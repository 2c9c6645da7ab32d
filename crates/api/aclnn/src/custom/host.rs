//! Runs an operator's tiling and inference. The structs are those of `npushim/op_host.h`.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::rc::Rc;

use ascend::abi::aclSysParamOpt;
use input::operator::{AttributeKind, Definition};
use libloading::os::unix::Library;

use super::arguments::{CustomArguments, Data, Member, Values};

/// A card has room for the kernel's struct. That the two differ is found when the kernel reads it.
const TILING_CAPACITY: usize = 128 << 10;

#[repr(C)]
#[derive(Clone, Copy)]
struct Tensor {
    parameter: u32,
    element: u32,
    format: u32,
    rank: u32,
    dims: *const i64,
    data: *const u8,
}

#[repr(C)]
struct Attribute {
    kind: u32,
    count: usize,
    values: *const c_void,
}

#[repr(C)]
struct Call {
    name: *const c_char,
    inputs: *const Tensor,
    outputs: *const Tensor,
    attributes: *const Attribute,
    input_count: usize,
    output_count: usize,
    attribute_count: usize,
    capacity: usize,
    deterministic: i32,
}

#[repr(C)]
struct TilingResult {
    error: *const c_char,
    workspaces: *const usize,
    data: *const u8,
    workspace_count: usize,
    data_size: usize,
    key: u64,
    status: u32,
    blocks: u32,
    need_atomic: u32,
}

#[repr(C)]
struct InferenceResult {
    error: *const c_char,
    outputs: *const Tensor,
    output_count: usize,
    status: u32,
}

#[derive(Clone, Copy)]
pub struct Host {
    tile: unsafe extern "C" fn(*const Call) -> *const TilingResult,
    infer: unsafe extern "C" fn(*const Call) -> *const InferenceResult,
}

pub struct Tiling {
    pub key: u64,
    pub blocks: u32,
    pub workspace: usize,
    pub needs_atomic: bool,
    pub data: Vec<u8>,
}

/// Of one of the outputs' tensors.
pub struct Inferred {
    pub element: u32,
    pub dims: Vec<i64>,
}

fn deterministic() -> i32 {
    let option = aclSysParamOpt::ACL_OPT_DETERMINISTIC.0;
    let context = ascend::running_runtime().and_then(|runtime| runtime.context().ok());
    let of_context = context.and_then(|context| context.options.lock().get(&option).copied());
    of_context.or_else(|| ascend::runtime_settings().options.lock().get(&option).copied()).unwrap_or(0) as i32
}

fn tensors(parameters: &[Vec<Member>]) -> Vec<Tensor> {
    let members = parameters.iter().zip(0..).flat_map(|(members, index)| members.iter().map(move |it| (it, index)));
    let tensor = |(member, parameter): (&Member, u32)| Tensor {
        parameter,
        element: member.element,
        format: member.format,
        rank: member.dims.len() as u32,
        dims: member.dims.as_ptr(),
        data: if let Data::Host(bytes) = &member.data { bytes.as_ptr() } else { std::ptr::null() },
    };
    members.map(tensor).collect()
}

/// Gives `run` the call as C has it.
fn with_call<T>(definition: &Definition, arguments: &CustomArguments, run: impl FnOnce(&Call) -> T) -> T {
    let (inputs, outputs) = arguments.members.split_at(definition.inputs.len());
    let (inputs, outputs, mut attributes, mut flags) = (tensors(inputs), tensors(outputs), Vec::new(), Vec::new());
    for (attribute, given) in definition.attributes.iter().zip(&arguments.attributes) {
        let values = match given {
            Values::Ints(values) if matches!(attribute.kind, AttributeKind::Bool | AttributeKind::ListBool) => {
                flags.push(values.iter().map(|&value| value != 0).collect::<Vec<_>>());
                flags[flags.len() - 1].as_ptr().cast()
            }
            Values::Ints(values) => values.as_ptr().cast(),
            Values::Floats(values) => values.as_ptr().cast(),
            Values::Doubles(values) => values.as_ptr().cast(),
            Values::Text(text) => text.as_ptr().cast(),
        };
        attributes.push(Attribute { kind: attribute.kind as u32, count: given.count(), values });
    }
    let name = CString::new(&*definition.name).unwrap_or_default();
    run(&Call {
        name: name.as_ptr(),
        inputs: inputs.as_ptr(),
        outputs: outputs.as_ptr(),
        attributes: attributes.as_ptr(),
        input_count: inputs.len(),
        output_count: outputs.len(),
        attribute_count: attributes.len(),
        capacity: TILING_CAPACITY,
        deterministic: deterministic(),
    })
}

/// # Safety
/// Unless `count` is 0, `start` is that many values.
unsafe fn copied<T: Clone>(start: *const T, count: usize) -> Vec<T> {
    // SAFETY: the caller's promise.
    if count == 0 { Vec::new() } else { unsafe { std::slice::from_raw_parts(start, count) }.to_vec() }
}

fn succeeded(error: &CStr, status: u32) -> Result<(), String> {
    match status {
        _ if !error.is_empty() => Err(error.to_string_lossy().into_owned()),
        0 => Ok(()),
        _ => Err(format!("its function returned {}", status as i32)),
    }
}

impl Host {
    /// `library` must stay loaded.
    pub fn of(library: &Library) -> Result<Self, libloading::Error> {
        // SAFETY: the header declares both with these signatures.
        unsafe { Ok(Self { tile: *library.get("npushim_host_tile")?, infer: *library.get("npushim_host_infer")? }) }
    }

    pub fn tile(self, definition: &Definition, arguments: &CustomArguments) -> Result<Tiling, String> {
        // SAFETY: the call's pointers last through the run, and the result is copied at once.
        with_call(definition, arguments, |call| unsafe {
            let it = &*(self.tile)(call);
            succeeded(CStr::from_ptr(it.error), it.status)?;
            let workspace = copied(it.workspaces, it.workspace_count).into_iter().fold(0, usize::saturating_add);
            let data = copied(it.data, it.data_size);
            Ok(Tiling { key: it.key, blocks: it.blocks, workspace, needs_atomic: it.need_atomic != 0, data })
        })
    }

    /// A card runs inference only in graphs, so an operator that works there may crash in it.
    pub fn infer(self, definition: &Definition, arguments: &CustomArguments) -> Result<Vec<Inferred>, String> {
        with_call(definition, arguments, |call| {
            let result = Rc::new(Cell::new(std::ptr::null()));
            let (call, place) = (std::ptr::from_ref(call), result.clone());
            // SAFETY: the closure ends before `survive` returns, and the call's pointers last as long.
            kernel::survive(move || place.set(unsafe { (self.infer)(call) }))?;
            // SAFETY: the function has returned, and its result is copied at once.
            unsafe {
                let it = &*result.get();
                succeeded(CStr::from_ptr(it.error), it.status)?;
                let inferred = |it: Tensor| Inferred { element: it.element, dims: copied(it.dims, it.rank as usize) };
                Ok(copied(it.outputs, it.output_count).into_iter().map(inferred).collect())
            }
        })
    }
}
