//! Host functions that stand in for models.

use std::ffi::CString;
use std::iter::zip;

use ffi::stand_in::{StandIn, StandIns};
use ffi::{Reply, process};
use houmo::model::{Port, PortDirection};
use input::show;
use model::Manifest;
use rangemap::RangeSet;
use sim::host::sanitizer;
use sim::memory::{AccessError, Bytes, Memory};
use sim::stream::ExecutionError;

use crate::abi::{npushim_model_run, npushim_model_tensor, tcim_status};
use crate::last_error;
use crate::run_error::RunError;
use crate::status::{invalid, unsupported};
use crate::view::{Footprint, View, addresses};

pub type Function = unsafe extern "C" fn(run: *const npushim_model_run) -> tcim_status;

// SAFETY: the manual gives these symbols the type `npushim_model_function`.
pub static STAND_INS: StandIns<Function> = unsafe { StandIns::new("npushim_model_") };

/// `None` if the manifest names no function.
pub fn find(manifest: &Manifest) -> Reply<Option<StandIn<Function>>> {
    let Some(name) = &manifest.function else { return Ok(None) };
    let found = STAND_INS.find(name, manifest.library.as_deref()).map_err(|error| invalid(error.message()))?;
    if found.is_some() {
        return Ok(found);
    }
    let libraries: Vec<_> = manifest.library.iter().chain(&process::options()?.kernels).collect();
    Err(unsupported(format!(
        "{} names the function {name:?}. Register it with npushim_register_model, or export {} from the \
         manifest's `library` or from one in NPUSHIM_KERNELS; searched {libraries:?}",
        show::path(&manifest.path),
        STAND_INS.symbol(name),
    )))
}

pub fn call(
    stand_in: StandIn<Function>,
    ports: &[Port],
    names: &[CString],
    views: &[View],
    memory: &Memory,
) -> Result<(), ExecutionError> {
    // An input that shares memory with an output gets a copy, so the function never sees its inputs change.
    let outputs = zip(ports, views).filter(|(port, _)| port.direction == PortDirection::Output);
    let written: RangeSet<usize> = outputs.flat_map(|(_, view)| view.regions()).map(addresses).collect();
    let open = |(port, view): (&Port, &View)| {
        let is_overwritten = port.direction == PortDirection::Input
            && !port.state
            && view.regions().iter().any(|region| written.overlaps(&addresses(region)));
        if is_overwritten {
            view.read_dense(&port.info, memory).map(Dense::Copy)
        } else {
            Dense::open(port, view, memory)
        }
    };
    let mut data = zip(ports, views).map(open).collect::<Result<Vec<_>, _>>()?;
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
    let (inputs, outputs) = tensors.split_at(ports.partition_point(|port| port.direction == PortDirection::Input));
    let run = npushim_model_run {
        inputs: inputs.as_ptr(),
        input_count: inputs.len(),
        outputs: outputs.as_ptr(),
        output_count: outputs.len(),
        user: stand_in.user.handle(),
    };
    // SAFETY: the program's own function, and all that `run` points to outlives the call.
    let status = last_error::kept(|| sanitizer::visible(|| unsafe { (stand_in.function)(&run) }));
    if status != tcim_status::TCIM_OK {
        return Err(RunError { status, reason: format!("the model's stand-in returned {}", status.name()) }.into());
    }
    for ((port, view), data) in zip(zip(ports, views), data) {
        if let Dense::Copy(data) = data
            && port.is_written()
        {
            view.write_dense(&port.info, &data, memory)?;
        }
    }
    Ok(())
}

/// A tensor with no padding, which the host can reach.
enum Dense {
    InPlace(Bytes),
    Copy(Vec<u8>),
}

impl Dense {
    fn open(port: &Port, view: &View, memory: &Memory) -> Result<Self, AccessError> {
        if let Some(region) = view.only_region()
            && port.info.is_contiguous()
            && region.addr().get().is_multiple_of(port.info.element().size())
        {
            return memory.bytes(&region).map(Self::InPlace);
        }
        view.read_dense(&port.info, memory).map(Self::Copy)
    }

    fn as_ptr(&mut self) -> *mut u8 {
        match self {
            Self::InPlace(bytes) => bytes.as_ptr(),
            Self::Copy(data) => data.as_mut_ptr(),
        }
    }
}
