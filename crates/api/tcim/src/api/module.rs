//! Modules: loading a model, binding its tensors and running it.

use std::ffi::{c_char, c_int, c_void};
use std::sync::Arc;

use ffi::pointer::{AnyBits, CBool, In, InArray, Out, OutArray, Text};
use ffi::{ConstAddr, Rejection, Reply, entry};
use houmo::model::{PortDirection, dump};
use model::CompiledModel;
use open_enum::open_enum;

use super::base::tcim_object;
use super::info::tcim_info;
use super::stream::tcim_stream;
use super::tensor::tcim_tensor;
use crate::Api;
use crate::abi::tcim_status;
use crate::backend::{BackendName, require_simulator};
use crate::buffer::Buffer;
use crate::model::{Module, Placement, Weights};
use crate::status::{invalid, refusal};
use crate::{objects, text};

/// A loaded model.
pub type tcim_module = tcim_object;

/// Lets the modules that are loaded through it share equal weights.
pub type tcim_weight_manager = tcim_object;

#[open_enum]
#[repr(C)]
#[derive(AnyBits, Clone, Copy, Debug)]
pub enum tcim_direction {
    TCIM_INPUT = 0,
    TCIM_OUTPUT = 1,
}

/// A compiled model: a range of the file at `path`, or if that is NULL, of `data_size` bytes at `data`.
#[repr(C)]
#[derive(AnyBits, Clone, Copy)]
pub struct tcim_model_source {
    pub path: *const c_char,
    pub data: *const c_void,
    pub data_size: usize,
    pub offset: u64,
    /// 0 reaches to the end.
    pub size: u64,
}

#[repr(C)]
#[derive(AnyBits, Clone, Copy)]
pub struct tcim_load_options {
    pub device_ids: *const c_int,
    pub device_count: usize,
    pub backend: *const c_char,
    /// May be NULL.
    pub weights: tcim_weight_manager,
    /// Inputs and outputs that get no memory until some is bound.
    pub dummy_names: *const *const c_char,
    pub dummy_count: usize,
    /// The others get theirs at first use.
    pub lazy_io: CBool,
}

/// Its pointers are valid while the handle is.
#[repr(C)]
pub struct tcim_module_description {
    pub input_count: usize,
    pub output_count: usize,
    pub core_count: i64,
    pub version: *const c_char,
    pub backend: *const c_char,
    pub custom_message: *const c_char,
}

impl tcim_direction {
    fn known(self) -> Reply<PortDirection> {
        match self {
            Self::TCIM_INPUT => Ok(PortDirection::Input),
            Self::TCIM_OUTPUT => Ok(PortDirection::Output),
            Self(number) => Err(invalid(format!("direction is {number}, not 0 (input) or 1 (output)"))),
        }
    }
}

fn with_model<T>(source: In<tcim_model_source>, use_it: impl FnOnce(&CompiledModel) -> Reply<T>) -> Reply<T> {
    require_simulator()?;
    let tcim_model_source { path, data, data_size, offset, size } = source.read()?;
    // SAFETY: the caller vouches for the pointers in its struct.
    let path = unsafe { Text::new(path, "path") };
    // SAFETY: as above.
    let data = unsafe { ConstAddr::from_ptr(data) };
    if !path.is_null() {
        return use_it(&CompiledModel::in_file(path.path()?, offset, size).map_err(refusal)?);
    }
    if data.is_null() {
        return Err(Rejection::null("the model's data"));
    }
    Buffer::wrap(None, data, data_size)?;
    // SAFETY: host memory of that size, which the caller leaves alone during the call.
    let bytes = unsafe { std::slice::from_raw_parts(data.as_ptr().cast(), data_size) };
    use_it(&CompiledModel::in_memory(bytes, offset, size).map_err(refusal)?)
}

fn port(module: tcim_module, direction: tcim_direction, name: Text) -> Reply<(Arc<Module>, usize)> {
    let module = objects::get::<Module>(module)?;
    let index = module.find(direction.known()?, name.bytes()?)?;
    Ok((module, index))
}

/// A model's metadata as JSON, from its manifest.
#[entry]
pub fn tcim_load_model_info(
    source: In<tcim_model_source>,
    #[count(capacity)] text: OutArray<c_char>,
    capacity: usize,
    length: Out<usize>,
) -> Reply {
    text::deliver(dump::model_json(&with_model(source, Module::manifest_of)?).to_string(), text, length)
}

#[entry]
pub fn tcim_weight_manager_create(manager: Out<tcim_weight_manager>) -> Reply {
    objects::create(manager, || Ok(Weights::default()))
}

/// Loads a model as its manifest describes it. A model for several devices needs ones that `tcim_check_ctc` accepts.
#[entry]
pub fn tcim_module_load(
    source: In<tcim_model_source>,
    options: In<tcim_load_options>,
    module: Out<tcim_module>,
) -> Reply {
    objects::create(module, || {
        let options = options.read()?;
        // SAFETY: the caller vouches for the pointers in its struct.
        let backend = unsafe { Text::new(options.backend, "backend") };
        // SAFETY: as above.
        let device_ids = unsafe { InArray::new(options.device_ids, options.device_count as i128, "device_ids") };
        // SAFETY: as above.
        let names = unsafe { InArray::new(options.dummy_names, options.dummy_count as i128, "dummy_names") };
        // SAFETY: and for those in its list.
        let name = |name| unsafe { Text::new(name, "a dummy's name") }.bytes().map(<[u8]>::to_vec);
        let placement = Placement {
            backend: BackendName::new(backend)?,
            device_ids: device_ids.to_vec()?,
            weights: (!options.weights.is_null()).then(|| objects::get(options.weights)).transpose()?,
            dummies: names.to_vec()?.into_iter().map(name).collect::<Reply<_>>()?,
            lazy: options.lazy_io.into(),
        };
        with_model(source, |model| Module::load(model, placement))
    })
}

#[entry]
pub fn tcim_module_describe(module: tcim_module, description: Out<tcim_module_description>) -> Reply {
    let module = objects::get::<Module>(module)?;
    description.required()?.set(tcim_module_description {
        input_count: module.indices(PortDirection::Input).len(),
        output_count: module.indices(PortDirection::Output).len(),
        core_count: module.manifest().cores.into(),
        version: module.texts.version.as_ptr(),
        backend: module.texts.backend.as_ptr(),
        custom_message: module.texts.custom_message.as_ptr(),
    });
    Ok(())
}

/// The name is valid while the handle is.
#[entry]
pub fn tcim_module_get_name(
    module: tcim_module,
    direction: tcim_direction,
    index: c_int,
    name: Out<*const c_char>,
) -> Reply {
    name.required()?.set(objects::get::<Module>(module)?.name(direction.known()?, index)?.as_ptr());
    Ok(())
}

/// The layout on the device, which may be padded.
#[entry]
pub fn tcim_module_get_info(module: tcim_module, direction: tcim_direction, name: Text, info: Out<tcim_info>) -> Reply {
    objects::create(info, || port(module, direction, name).map(|(module, index)| module.port(index).info.clone()))
}

/// The module's own device tensor, not a copy. A dummy gives TCIM_UNINITIALIZED.
#[entry]
pub fn tcim_module_get_tensor(
    module: tcim_module,
    direction: tcim_direction,
    name: Text,
    tensor: Out<tcim_tensor>,
) -> Reply {
    objects::create(tensor, || {
        let (module, index) = port(module, direction, name)?;
        let dummy = || tcim_status::TCIM_UNINITIALIZED.because(format!("{} is a dummy", module.port(index))).quiet();
        module.tensor(index)?.ok_or_else(dummy)
    })
}

/// Makes the module use a device tensor in place. It must have the model's layout and devices.
#[entry]
pub fn tcim_module_bind(module: tcim_module, direction: tcim_direction, name: Text, tensor: tcim_tensor) -> Reply {
    let (module, index) = port(module, direction, name)?;
    module.bind(index, &*objects::get(tensor)?)
}

/// Copies a host tensor before it returns, or binds a device tensor.
#[entry]
pub fn tcim_module_set_input(module: tcim_module, name: Text, tensor: tcim_tensor) -> Reply {
    let (module, index) = port(module, tcim_direction::TCIM_INPUT, name)?;
    module.set_input(index, &*objects::get(tensor)?)
}

/// A new contiguous host copy of an output. It does not wait for queued runs.
#[entry]
pub fn tcim_module_get_output(module: tcim_module, name: Text, tensor: Out<tcim_tensor>) -> Reply {
    objects::create(tensor, || {
        let (module, index) = port(module, tcim_direction::TCIM_OUTPUT, name)?;
        module.to_read(index)?.to_host(true)
    })
}

/// Copies an input or an output into `target`. It does not wait for queued runs.
#[entry]
pub fn tcim_module_copy_out(module: tcim_module, direction: tcim_direction, name: Text, target: tcim_tensor) -> Reply {
    let (module, index) = port(module, direction, name)?;
    module.to_read(index)?.copy_to(&*objects::get(target)?)
}

/// Queues `rounds` runs, from 1 to 32767, and waits for the stream if `sync`. A `core_mask` of 0 is the default.
#[entry]
pub fn tcim_module_run(module: tcim_module, sync: bool, rounds: i64, core_mask: i64) -> Reply {
    let module = objects::get::<Module>(module)?;
    module.run(rounds, core_mask)?;
    if sync { module.synchronize() } else { Ok(()) }
}

/// As `tcim_stream_sync`, for the module's stream.
#[entry]
pub fn tcim_module_sync(module: tcim_module) -> Reply {
    objects::get::<Module>(module)?.synchronize()
}

/// Replaces the stream that each module starts with.
#[entry]
pub fn tcim_module_set_stream(module: tcim_module, stream: tcim_stream) -> Reply {
    objects::get::<Module>(module)?.set_stream(objects::get(stream)?)
}

/// Creates `directory`, and writes input_NAME.npy, output_NAME.npy and model.json there.
#[entry]
pub fn tcim_module_dump_in_out(module: tcim_module, directory: Text) -> Reply {
    objects::get::<Module>(module)?.dump(directory.path()?)
}

/// Sets the inputs that such a directory has.
#[entry]
pub fn tcim_module_load_dump_input(module: tcim_module, directory: Text) -> Reply {
    objects::get::<Module>(module)?.load_dump(directory.path()?)
}
