//! Conditional tasks of captured graphs: if, while and switch, on a word of device memory.

use aclmdlRICondTaskType as Form;
use ascend::capture::{CapturedModel, read_number};
use ascend::failure::TaskError;
use sim::Call;
use sim::memory::{Memory, Region};
use sim::stream::{Branch, Choice, ExecutionError, Op, Step};

use crate::models::{CONDITIONS, Condition, Kind, MODELS, ModelEntry, own_model};
use crate::prelude::*;
use crate::transfer::Scratch;

const MAX_BRANCHES: u32 = 1024;

struct ConditionalTask {
    condition: Arc<Condition>,
    form: Form,
    branches: Vec<Arc<CapturedModel>>,
    call: Call,
}

impl Choice for ConditionalTask {
    fn reads(&self) -> Vec<Region> {
        vec![self.condition.word.region]
    }

    fn choose(self: Arc<Self>, memory: &Memory) -> Result<Vec<Branch>, ExecutionError> {
        let value = read_number(memory, &self.condition.word.region)? as usize;
        let index = if self.form == Form::ACL_MODEL_RI_COND_TYPE_SWITCH { value } else { usize::from(value == 0) };
        let Some(model) = self.branches.get(index) else { return Ok(Vec::new()) };
        let graph = if model.is_unbuilt() { Ok(Arc::default()) } else { model.graph() };
        let failed =
            |why: Rejection| TaskError::new(ACL_ERROR_RT_MODEL_EXECUTE, format!("a branch: {}", why.message()));
        let then = (self.form == Form::ACL_MODEL_RI_COND_TYPE_WHILE).then(|| self.clone() as Arc<dyn Choice>);
        Ok(vec![Branch { graph: graph.map_err(failed)?, then, call: self.call }])
    }
}

/// Fills that store a 32-bit value in the 64-bit word.
fn store(word: Region, value: u32) -> impl Iterator<Item = Op> {
    let half =
        move |(offset, value): (usize, u32)| Some(Op::Fill { to: word.part(offset, 4)?, pattern: value.to_le_bytes() });
    [(0, value), (4, 0)].into_iter().filter_map(half)
}

/// Makes a condition for a model that is being captured. With the flag, each launch first gives it the default value.
#[entry(ascendcl)]
pub fn aclmdlRICondHandleCreate(
    modelRI: aclmdlRI,
    defaultLaunchValue: u32,
    flag: aclmdlRICondHandleFlag,
    handle: Out<aclmdlRICondHandle>,
) -> Reply {
    let out = handle.required()?;
    let has_default = flag == aclmdlRICondHandleFlag::ACL_MODEL_RI_COND_HANDLE_ASSIGN_DEFAULT;
    ensure!(has_default || flag.0 == 0, bad_value, "flag is {}, not 0 or 1", flag.0);
    let runtime = runtime()?;
    let word = Scratch::new(runtime, own_model(modelRI)?.context.device.place(), size_of::<u64>())?;
    store(word.region, 0).try_for_each(|fill| runtime.perform(&fill))?;
    let root = MODELS.with(modelRI, |entry| entry.root())?;
    if has_default {
        MODELS.with(root.handle(), |entry| entry.before_launch.extend(store(word.region, defaultLaunchValue)))?;
    }
    out.set(CONDITIONS.insert(Arc::new(Condition { root, word })));
    Ok(())
}

/// The device address of the condition's value, which lives as long as the model.
#[entry(ascendcl)]
pub fn aclmdlRICondHandleGetCondPtr(handle: aclmdlRICondHandle, ptr: Out<*mut u64>) -> Reply {
    ptr.required()?.set(CONDITIONS.get(handle)?.word.region.addr().as_ptr().cast());
    Ok(())
}

/// Captures a conditional task, and gives a model for each branch. `aclmdlRICaptureToModelRIBegin` fills those.
#[entry(ascendcl)]
pub fn aclmdlRIAddCondTask(params: aclmdlRICondTaskParams, stream: aclrtStream, flags: u32) -> Reply {
    let aclmdlRICondTaskParams { handle, r#type: form, size, modelRIArray } = params;
    ensure!(flags == 0, bad_value, "flags is reserved, and must be 0");
    let most = match form {
        Form::ACL_MODEL_RI_COND_TYPE_IF => 2,
        Form::ACL_MODEL_RI_COND_TYPE_WHILE => 1,
        Form::ACL_MODEL_RI_COND_TYPE_SWITCH => MAX_BRANCHES,
        _ => return Err(bad_value(format!("type is {}, not 0, 1 or 2", form.0))),
    };
    ensure!((1..=most).contains(&size), bad_value, "size is {size}, and {form:?} has 1 to {most} branches");
    // SAFETY: the program gives an array with room for `size` handles.
    let out = unsafe { OutArray::new(modelRIArray, size.into(), "modelRIArray") }.required()?;
    let condition = CONDITIONS.get(handle)?;
    let runtime = runtime()?;
    let lane = runtime.stream(stream)?.capturing_lane()?;
    let root = MODELS.with(lane.model.key.handle(), |entry| entry.root())?;
    ensure!(condition.root == root, bad_value, "the condition was made for another model than the stream captures");

    let new = |handle| ModelEntry::new(runtime, handle, &lane.model.context, Kind::Branch { root });
    let handles: Vec<_> = (0..size).map(|_| MODELS.lock().insert_with(new)).collect();
    let branches = handles.iter().map(|&handle| own_model(handle)).collect::<Reply<_>>()?;
    lane.record(Step::Choose(Arc::new(ConditionalTask { condition, form, branches, call: ffi::current_call() })))?;
    out.set(&handles);
    Ok(())
}
