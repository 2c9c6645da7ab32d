//! What an exception callback can learn of a run.

use std::iter::zip;

use ascend::om::Tensor;

use super::buffer::Buffer;
use super::loaded;
use crate::op::OwnedDescription;
use crate::prelude::*;

/// Describes a task of a model, by the numbers that an exception gives. Here a whole run is one operator, with the
/// file's name. Read each list with `aclGetTensorDescByIndex`, and destroy it with `aclDestroyTensorDesc`.
#[entry(ascendcl)]
pub fn aclmdlCreateAndGetOpDesc(
    deviceId: u32,
    streamId: u32,
    taskId: u32,
    #[count(opNameLen)] opName: OutArray<c_char>,
    opNameLen: usize,
    inputDesc: Out<*mut aclTensorDesc>,
    numInputs: Out<usize>,
    outputDesc: Out<*mut aclTensorDesc>,
    numOutputs: Out<usize>,
) -> Reply {
    let lists = [(inputDesc.required()?, numInputs.required()?), (outputDesc.required()?, numOutputs.required()?)];
    let find = |model: &Arc<loaded::Loaded>| {
        let runs = &model.state.lock().runs;
        let with = |task| runs.iter().find(|(stream, run)| *stream == streamId && run.task.get() == task);
        with(Some(&taskId)).or_else(|| with(None)).map(|(_, run)| run.clone())
    };
    let run = loaded::all().iter().filter(|model| model.context.device.user == deviceId).find_map(find);
    let unknown = || {
        Rejection::new(ACL_ERROR_GE_FAILURE, format!("task {taskId} of stream {streamId} is no recent run of a model"))
    };
    let run = run.ok_or_else(unknown)?;
    let name = run.program.name.rsplit('/').next().unwrap_or_default();
    store_name(opName, name.as_bytes()).map_err(|refusal| invalid(refusal.message()))?;

    let description = &run.program.description;
    let sides = [(&description.inputs, &run.inputs, run.dims.as_ref()), (&description.outputs, &run.outputs, None)];
    for ((list, count), (tensors, buffers, dims)) in zip(lists, sides) {
        let describe = |(index, (tensor, buffer)): (usize, (&Tensor, &Buffer))| {
            OwnedDescription::new(tensor, dims.map_or(&tensor.dims, |all| &all[index]).clone(), buffer.addr)
        };
        list.set(OwnedDescription::into_list(zip(tensors, buffers).enumerate().map(describe).collect()));
        count.set(tensors.len());
    }
    Ok(())
}
