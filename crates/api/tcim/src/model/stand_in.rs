//! Host functions that stand in for models.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::CString;
use std::iter::zip;
use std::path::Path;

use ffi::{Key, Reply, process};
use houmo::model::{Direction, Manifest, Port};
use input::show;
use libloading::os::unix::{Library, RTLD_NOW};
use parking_lot::Mutex;
use sim::host::sanitizer;
use sim::memory::{AccessError, Bytes, Memory};
use sim::stream::Fault;

use crate::api::{npushim_model_run, npushim_model_tensor, tcim_status};
use crate::status::{invalid, unsupported};
use crate::stream::RunError;
use crate::view::{self, View};

pub type Function = unsafe extern "C" fn(run: *const npushim_model_run) -> tcim_status;

#[derive(Clone, Copy)]
pub struct StandIn {
    pub function: Function,
    pub user: Key,
}

static REGISTERED: Mutex<BTreeMap<String, StandIn>> = Mutex::new(BTreeMap::new());

pub fn register(name: String, stand_in: Option<StandIn>) {
    let mut registered = REGISTERED.lock();
    match stand_in {
        Some(stand_in) => registered.insert(name, stand_in),
        None => registered.remove(&name),
    };
}

impl StandIn {
    /// `None` if the manifest names no function.
    pub fn find(manifest: &Manifest) -> Reply<Option<Self>> {
        let Some(name) = &manifest.function else { return Ok(None) };
        let registered = || REGISTERED.lock().get(name).copied();
        let symbol = format!("npushim_model_{name}");
        let libraries: Vec<_> = manifest.library.iter().chain(&process::options()?.kernels).collect();
        for path in &libraries {
            if registered().is_none()
                && let Some(function) = load(path, &symbol)?
            {
                return Ok(Some(Self { function, user: Key::default() }));
            }
        }
        // A library's constructor may have registered it.
        registered().map(Some).ok_or_else(|| {
            unsupported(format!(
                "{} names the function {name:?}. Register it with npushim_register_model, or export {symbol} from the \
                 manifest's `library` or from one in NPUSHIM_KERNELS; searched {libraries:?}",
                show::path(&manifest.path)
            ))
        })
    }

    pub fn call(self, ports: &[Port], names: &[CString], views: &[View], memory: &Memory) -> Result<(), Fault> {
        let mut data =
            zip(ports, views).map(|(port, view)| Dense::open(port, view, memory)).collect::<Result<Vec<_>, _>>()?;
        let describe = |((port, name), data): ((&Port, &CString), &mut Dense)| npushim_model_tensor {
            name: name.as_ptr(),
            data_type: port.info.element().into(),
            format: port.info.format().into(),
            rank: port.info.shape().len(),
            shape: port.info.shape().as_ptr().cast(),
            data: data.as_ptr().cast(),
            size: port.info.dense_size(),
        };
        let tensors: Vec<_> = zip(zip(ports, names), &mut data).map(describe).collect();
        let (inputs, outputs) = tensors.split_at(ports.partition_point(|port| port.direction == Direction::Input));
        let run = npushim_model_run {
            inputs: inputs.as_ptr(),
            input_count: inputs.len(),
            outputs: outputs.as_ptr(),
            output_count: outputs.len(),
            user: self.user.handle(),
        };
        // SAFETY: the program's own function, and all that `run` points to outlives the call.
        let status = sanitizer::visible(|| unsafe { (self.function)(&run) });
        if status != tcim_status::TCIM_OK {
            return Err(RunError { status, reason: format!("the model's stand-in returned {}", status.name()) }.into());
        }
        for ((port, view), data) in zip(zip(ports, views), data) {
            if let (Dense::Copy(data), true) = (data, port.is_written()) {
                view.write_dense(&port.info, &data, memory)?;
            }
        }
        Ok(())
    }
}

/// A tensor with no padding, which the host can reach.
enum Dense {
    InPlace(Bytes),
    Copy(Vec<u8>),
}

impl Dense {
    fn open(port: &Port, view: &View, memory: &Memory) -> Result<Self, AccessError> {
        if let [region] = view.regions().collect::<Vec<_>>()[..]
            && port.info.is_contiguous()
            && region.addr().get().is_multiple_of(port.info.element().size())
        {
            return memory.bytes(&region).map(Self::InPlace);
        }
        let mut data = view::scratch(&port.info)?;
        view.read_dense(&port.info, &mut data, memory)?;
        Ok(Self::Copy(data))
    }

    fn as_ptr(&mut self) -> *mut u8 {
        match self {
            Self::InPlace(bytes) => bytes.as_ptr(),
            Self::Copy(data) => data.as_mut_ptr(),
        }
    }
}

/// The library stays loaded.
fn load(path: &Path, symbol: &str) -> Reply<Option<Function>> {
    // SAFETY: naming a library is the user's request to run its constructors.
    let library = sanitizer::visible(|| unsafe { Library::open(Some(path), RTLD_NOW | libc::RTLD_NODELETE) });
    let library = library
        .map_err(|error| invalid(format!("cannot load the stand-in library: {}", error.source().unwrap_or(&error))))?;
    // SAFETY: the documented signature of a symbol with this prefix.
    Ok(unsafe { library.get::<Function>(symbol) }.ok().map(|function| *function))
}
