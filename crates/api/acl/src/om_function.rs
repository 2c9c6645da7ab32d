//! Host functions that stand in for the vendor's compiled models.

use std::ffi::CString;
use std::iter::zip;

use ascend::elements::to_acl;
use ascend::om::dense_size;
use ffi::stand_in::{StandIn, StandIns};
use input::{quote, show};
use model::{Manifest, ModelError, Port, Tensor};
use sim::host::sanitizer;

use crate::prelude::*;

type Function = unsafe extern "C" fn(run: *const npushim_om_run) -> aclError;
pub type OmStandIn = StandIn<Function>;
/// The dimensions and the bytes that a function sees of a tensor.
type Held = (Vec<i64>, Vec<u8>);

// SAFETY: the manual gives symbols with this prefix the type `npushim_om_function`.
pub static STAND_INS: StandIns<Function> = unsafe { StandIns::new("npushim_om_") };

/// `None` if the manifest names no function.
pub fn find(manifest: &Manifest) -> Reply<Option<OmStandIn>> {
    let Some(name) = &manifest.function else { return Ok(None) };
    let missing = || {
        not_supported(format!(
            "{} names the function {}. Register it with npushim_register_om, or export {} from the manifest's \
             `library` or from one in NPUSHIM_KERNELS",
            show::path(&manifest.path),
            quote(name),
            show::escape(&STAND_INS.symbol(name)),
        ))
    };
    STAND_INS.find(name, manifest.library.as_deref())?.ok_or_else(missing).map(Some)
}

/// `outputs` has each one's dimensions, and the bytes that it may take if some of those are open.
pub fn call(
    stand_in: OmStandIn,
    ports: &[Port],
    inputs: Vec<Tensor>,
    outputs: Vec<(Vec<i64>, usize)>,
) -> Result<Vec<Tensor<'static>>, ModelError> {
    let count = inputs.len();
    let mut all: Vec<Held> = inputs
        .into_iter()
        .map(|it| (it.shape.iter().map(|&size| size as i64).collect(), it.data.into_owned()))
        .collect();
    for (port, (dims, room)) in zip(&ports[count..], outputs) {
        let len = dense_size(port.element, &dims).unwrap_or(room);
        input::room::for_blocks(len)?;
        all.push((dims, vec![0; len]));
    }
    let names: Vec<_> = ports.iter().map(|port| CString::new(&*port.name).unwrap_or_default()).collect();
    let describe = |((port, name), (dims, data)): ((&Port, &CString), &mut Held)| npushim_om_tensor {
        name: name.as_ptr(),
        data_type: to_acl(port.element).unwrap_or(aclDataType::ACL_DT_UNDEFINED),
        rank: dims.len(),
        shape: dims.as_mut_ptr(),
        data: data.as_mut_ptr().cast(),
        size: data.len(),
    };
    let tensors: Vec<_> = zip(zip(ports, &names), &mut all).map(describe).collect();
    let (inputs, outputs) = tensors.split_at(count);
    let run = npushim_om_run {
        inputs: inputs.as_ptr(),
        input_count: count,
        outputs: outputs.as_ptr(),
        output_count: outputs.len(),
        user_data: stand_in.user.handle(),
    };
    // SAFETY: the program's own function, and all that `run` points to outlives the call.
    let status = sanitizer::visible(|| unsafe { (stand_in.function)(&run) });
    ensure!(status == ACL_SUCCESS, "the model's stand-in returned {status}");
    let result = |(port, (dims, mut data)): (&Port, Held)| {
        let len = dense_size(port.element, &dims).filter(|&len| len <= data.len());
        let unfit =
            || format!("the stand-in left {port} with the shape {dims:?}, and its buffer has {} bytes", data.len());
        data.truncate(len.ok_or_else(|| ModelError::Invalid(unfit()))?);
        Ok(Tensor { element: port.element, shape: dims.iter().map(|&size| size as usize).collect(), data: data.into() })
    };
    zip(ports, all).skip(count).map(result).collect()
}
