//! Running a model: the checks of a call, and what it does before and after the task.

use std::iter::zip;
use std::sync::OnceLock;
use std::time::Duration;

use ascend::om::{Description, Role, Tensor, dense_size};
use model::PortDirection::{self, Input, Output};
use sim::stream::{Op, WaitError};

use super::buffer::Buffer;
use super::dataset::{self, Item};
use super::loaded::{self, Loaded};
use super::program::{label, refusal};
use super::run::Run;
use crate::base::aclUpdateDataBuffer;
use crate::om_function;
use crate::op::OwnedDescription;
use crate::prelude::*;
use crate::transfer::write_bytes;

/// A card accepts a buffer that is too small by this much.
const SLACK: usize = 64;
/// How many runs of a model `aclmdlCreateAndGetOpDesc` can describe.
const REMEMBERED: usize = 256;

/// Where a run goes, and whether the call waits for it.
#[derive(Clone, Copy)]
enum Manner {
    /// On the model's own stream, if the program's is null.
    Waits(aclrtStream, Option<Duration>),
    Queues(aclrtStream),
}

fn check_card_rules(model: &Loaded, runtime: &'static Runtime, is_asynchronous: bool) -> Reply {
    if runtime.context()?.key != model.context.key {
        let message = "the model was loaded in a context that is not this thread's; make that context current";
        ffi::card_rule::broken(Rejection::new(ACL_ERROR_RT_MODEL_CONTEXT, message))?;
    }
    if *model.is_asynchronous.get_or_init(|| is_asynchronous) != is_asynchronous
        && !model.program.description.is_dynamic
    {
        let message = "a loaded model runs either synchronously or asynchronously, as it first did; load it twice";
        ffi::card_rule::broken(Rejection::new(ACL_ERROR_GE_FAILURE, message))?;
    }
    Ok(())
}

/// The shape of each input of a dynamic model.
fn given_dims(description: &Description, items: &[Item]) -> Reply<Vec<Vec<i64>>> {
    let dims = |(index, (input, item)): (usize, (&Tensor, &Item))| {
        let (dims, label) = (item.dims.as_ref().unwrap_or(&input.dims), label(Input, index, input));
        // The settings of dynamic AIPP give an image's size.
        let has_settings = input.image().is_some_and(|image| image.settings_input.is_some());
        if input.role != Role::AippSettings && !(has_settings && dims.first() >= Some(&0) && dims.len() == 4) {
            let advice = "give it with aclmdlSetDatasetTensorDesc";
            ensure!(item.dims.is_some() || input.admits(dims), invalid, "{label} has a dynamic shape; {advice}");
            let allowed =
                if input.ranges.is_empty() { format!("{:?}", input.dims) } else { format!("{:?}", input.ranges) };
            ensure!(input.admits(dims), invalid, "{label} has the shape {dims:?}, and the model takes {allowed}");
        }
        Ok(dims.clone())
    };
    zip(&description.inputs, items).enumerate().map(dims).collect()
}

/// Gives an output with a null address memory, which the program must free.
fn allocate(item: &mut Item, size: usize) -> Reply {
    let kind = crate::memory_kind::AllocationKind::of_policy(aclrtMemMallocPolicy::ACL_MEM_MALLOC_HUGE_FIRST);
    item.addr =
        kind.allocate(size, |product, _| size.checked_next_multiple_of(32)?.checked_add(product.malloc_padding))?;
    item.size = size;
    aclUpdateDataBuffer(item.buffer, item.addr, size)
}

fn check_counts(description: &Description, inputs: &[Item], outputs: &[Item]) -> Reply {
    let code = if description.is_dynamic { ACL_ERROR_INVALID_PARAM } else { ACL_ERROR_GE_PARAM_INVALID as i32 };
    for (direction, given, tensors) in [(Input, inputs, &description.inputs), (Output, outputs, &description.outputs)] {
        let (given, wanted) = (given.len(), tensors.len());
        let fits = given == wanted || given > wanted && description.is_dynamic && direction == Input;
        ensure!(
            fits,
            Rejection::with_code(code),
            "the {direction} dataset has {given} buffers, and the model has {wanted}"
        );
    }
    Ok(())
}

fn prepare(model: &Loaded, inputs: &[Item], outputs: &mut [Item], waits: bool) -> Reply<Run> {
    let (runtime, program) = (runtime()?, &model.program);
    let description = &*program.description;
    check_counts(description, inputs, outputs)?;
    let dims = description.is_dynamic.then(|| given_dims(description, inputs)).transpose()?;
    let has_fixed_sizes = !description.is_dynamic && description.inputs.iter().all(Tensor::is_of_graph);
    let buffer = |direction: PortDirection, index, tensor: &Tensor, item: &Item| {
        let label = label(direction, index, tensor);
        let given = dims.as_ref().filter(|_| direction == Input && tensor.role == Role::Plain);
        // A dynamic output may outgrow its description, and must then not be cut short.
        let is_bounded = direction == Input || !description.is_dynamic;
        let most = given.map_or(Some(tensor.size).filter(|&size| size > 0 && is_bounded), |dims| {
            dense_size(tensor.element().ok()?, &dims[index])
        });
        let may_be_null = direction == Output && waits || most.is_none() && direction == Input || most == Some(0);
        ensure!(!item.addr.is_null() || may_be_null, invalid, "the buffer of {label} has a null address");
        ensure!(
            !has_fixed_sizes || item.addr.is_null() || item.size.saturating_add(SLACK) >= tensor.size,
            Rejection::with_code(ACL_ERROR_GE_FAILURE),
            "the buffer of {label} has {} bytes, and the model needs {}",
            item.size,
            tensor.size
        );
        Buffer::new(runtime, label, (item.addr, item.size), most)
    };
    let buffers = |direction, tensors: &[Tensor], items: &[Item]| {
        zip(tensors, items)
            .enumerate()
            .map(|(index, (tensor, item))| buffer(direction, index, tensor, item))
            .collect::<Reply<Vec<_>>>()
    };
    let inputs = buffers(Input, &description.inputs, inputs)?;
    buffers(Output, &description.outputs, outputs)?;

    let body = program.model()?;
    body.check_can_run().map_err(refusal)?;
    body.notice().inspect(|notice| check::stderr::say_once(notice, notice));
    let function = program.manifest.as_ref().map(om_function::find).transpose()?.flatten();
    for (tensor, item) in
        zip(&description.outputs, &mut *outputs).filter(|(it, item)| item.addr.is_null() && it.size > 0)
    {
        allocate(item, tensor.size)?;
    }
    Ok(Run {
        program: program.clone(),
        function,
        inputs,
        outputs: buffers(Output, &description.outputs, outputs)?,
        dims,
        work: model.work,
        weights: model.weights,
        overflow: runtime.overflow(model.context.device),
        task: OnceLock::new(),
        results: Mutex::default(),
    })
}

fn failed_wait(error: WaitError) -> Rejection {
    failure::rejection(&error, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT)
}

/// Queues the run, on the model's own stream if there is no other.
fn submit(model: &Loaded, run: &Arc<Run>, stream: Option<&Stream>) -> Reply {
    // First, since a run may fail before it is known by its task.
    let mut state = model.state.lock();
    state.runs.truncate(REMEMBERED - 1);
    state.runs.push_front((stream.map_or(model.stream.1, |stream| stream.number), run.clone()));
    drop(state);
    let op = Op::Work(run.clone());
    let task = match stream {
        Some(stream) => stream.submit(op).map(|()| ascend::last_task_id())?,
        None => {
            runtime()?.sim.streams.submit(model.stream.0, op, ffi::current_call()).map_err(failed_wait)?.task as u32
        }
    };
    _ = run.task.set(task);
    Ok(())
}

fn execute(id: u32, input: *const aclmdlDataset, output: *mut aclmdlDataset, manner: Manner) -> Reply {
    let (inputs, mut outputs) = (dataset::items(input, "input")?, dataset::items(output, "output")?);
    let (runtime, model) = (runtime()?, loaded::get(id)?);
    let (stream, timeout, waits) = match manner {
        Manner::Waits(stream, timeout) => {
            ((!stream.is_null()).then(|| runtime.stream(stream)).transpose()?, timeout, true)
        }
        Manner::Queues(stream) => (Some(runtime.stream(stream)?), None, false),
    };
    check_card_rules(&model, runtime, !waits)?;
    let _turn = model.callers.enter(&model.program.name);
    let run = Arc::new(prepare(&model, &inputs, &mut outputs, waits)?);
    submit(&model, &run, stream.as_deref())?;

    // A dynamic model's call gives the outputs' shapes, so it waits if they depend on the data.
    let predicted = run.dims.as_ref().filter(|_| !waits).map(|dims| model.program.predict(dims));
    let shapes = match predicted {
        None if !waits => return Ok(()),
        Some(Some(shapes)) => shapes,
        _ => {
            match stream {
                Some(stream) => stream.synchronize(timeout)?,
                None => runtime.sim.streams.synchronize(model.stream.0, timeout).map_err(failed_wait)?,
            }
            let results = std::mem::take(&mut *run.results.lock());
            for (result, item) in zip(&results, &mut outputs).filter(|(result, _)| !result.data.is_empty()) {
                allocate(item, result.data.len())?;
                write_bytes("the output", item.addr, &result.data)?;
            }
            results.iter().map(|result| result.shape.iter().map(|&size| size as i64).collect()).collect()
        }
    };
    let description = &model.program.description;
    if description.is_dynamic {
        for (index, (tensor, dims)) in zip(&description.outputs, shapes).enumerate() {
            dataset::describe(output, index, Some(OwnedDescription::new(tensor, dims, Addr::default())))?;
        }
    }
    Ok(())
}

/// Runs the model and waits for it, but for no stream. An output whose address is NULL gets memory, to be freed.
#[entry(ascendcl)]
pub fn aclmdlExecute(modelId: u32, input: *const aclmdlDataset, output: *mut aclmdlDataset) -> Reply {
    execute(modelId, input, output, Manner::Waits(std::ptr::null_mut(), None))
}

/// As `aclmdlExecute`, behind the work of `stream` unless that is NULL, and with a timeout.
#[entry(ascendcl)]
pub fn aclmdlExecuteV2(
    modelId: u32,
    input: *const aclmdlDataset,
    output: *mut aclmdlDataset,
    stream: aclrtStream,
    handle: *const aclmdlExecConfigHandle,
) -> Reply {
    execute(modelId, input, output, Manner::Waits(stream, super::config::timeout(handle)?))
}

/// Queues a run. The datasets may change at once, and the memory only when the stream has got past it.
#[entry(ascendcl)]
pub fn aclmdlExecuteAsync(
    modelId: u32,
    input: *const aclmdlDataset,
    output: *mut aclmdlDataset,
    stream: aclrtStream,
) -> Reply {
    execute(modelId, input, output, Manner::Queues(stream))
}
