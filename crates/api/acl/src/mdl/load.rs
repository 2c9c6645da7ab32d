//! Loading and unloading.

use ascend::om::{Om, Source};
use check::{Finding, FindingKind, Severity};
use machine::Soc;
use sim::memory::Place;

use super::loaded::{self, Offer};
use super::program::Program;
use crate::prelude::*;
use crate::rt::stream::LOWEST_PRIORITY;
use crate::transfer::region;

pub(super) fn in_memory(model: InArray<'_, u8>) -> Reply<Source<'_>> {
    non_null(model.is_null(), "model")?;
    let len = model.count()?;
    ensure!(len > 0, invalid, "modelSize is 0");
    // SAFETY: the address is only looked up.
    let addr = unsafe { Addr::from_ptr(model.as_ptr().cast()) };
    if let Some(runtime) = ascend::running_runtime() {
        let place = region(runtime, "model", addr, len)?.place();
        ensure!(!matches!(place, Place::Device(_)), invalid, "model is in device memory, and must be in the host's");
    }
    // SAFETY: the caller gave that many bytes, and leaves them alone during the call.
    Ok(Source::Memory(unsafe { std::slice::from_raw_parts(model.as_ptr(), len) }))
}

/// A card takes only what was compiled for its kind. This is a warning, since the machine may be only the default.
fn check_soc(program: &Program) -> Reply {
    let own = ascend::hardware()?.soc;
    if let Some(soc) = Soc::find(&program.description.soc).filter(|soc| soc.product != own.product) {
        let message = format!("{} was compiled for {}, so an {} refuses to load it", program.name, soc.name, own.name);
        let fix = format!("run with --machine {}, or convert it with --soc_version={}", soc.name, own.name);
        let finding = Finding::new(FindingKind::CardRule, Severity::Warning, ffi::current_call().name, message);
        ffi::process::report(&finding.fixed_by(fix));
    }
    Ok(())
}

pub(super) fn load(source: Reply<Source>, id: Out<u32>, memory: [Offer; 2]) -> Reply {
    let id = id.required()?;
    let program = Program::read(&source?)?;
    check_soc(&program)?;
    id.set(loaded::add(program, memory)?);
    Ok(())
}

/// Loads a model into this thread's context. Its file must not change before the first run.
#[entry(ascendcl)]
pub fn aclmdlLoadFromFile(modelPath: Text, modelId: Out<u32>) -> Reply {
    load(modelPath.path().and_then(Source::open), modelId, Default::default())
}

/// Loads a model from a file's bytes, which the caller may then free.
#[entry(ascendcl)]
pub fn aclmdlLoadFromMem(#[count(modelSize)] model: InArray<Void<u8>>, modelSize: usize, modelId: Out<u32>) -> Reply {
    load(in_memory(model), modelId, Default::default())
}

/// As `aclmdlLoadFromFile`, in the caller's device memory. Either pointer may be NULL.
#[entry(ascendcl)]
pub fn aclmdlLoadFromFileWithMem(
    modelPath: Text,
    modelId: Out<u32>,
    workPtr: Addr,
    workSize: usize,
    weightPtr: Addr,
    weightSize: usize,
) -> Reply {
    load(modelPath.path().and_then(Source::open), modelId, [(workPtr, workSize), (weightPtr, weightSize)])
}

/// As `aclmdlLoadFromMem`, in the caller's device memory. Either pointer may be NULL.
#[entry(ascendcl)]
pub fn aclmdlLoadFromMemWithMem(
    #[count(modelSize)] model: InArray<Void<u8>>,
    modelSize: usize,
    modelId: Out<u32>,
    workPtr: Addr,
    workSize: usize,
    weightPtr: Addr,
    weightSize: usize,
) -> Reply {
    load(in_memory(model), modelId, [(workPtr, workSize), (weightPtr, weightSize)])
}

/// Unloads the model, without waiting for its asynchronous runs.
#[entry(ascendcl)]
pub fn aclmdlUnload(modelId: u32) -> Reply {
    loaded::remove(modelId).map(drop)
}

fn query(source: Reply<Source>, work: Out<usize>, weights: Out<usize>) -> Reply {
    let (work, weights) = (work.required()?, weights.required()?);
    let description = Om::read(&source?)?.description;
    work.set(description.work_size);
    weights.set(description.weight_size);
    Ok(())
}

/// The device memory that the model needs. For a file of npushim's atc, the working memory is less than a card's.
#[entry(ascendcl)]
pub fn aclmdlQuerySize(fileName: Text, workSize: Out<usize>, weightSize: Out<usize>) -> Reply {
    query(fileName.path().and_then(Source::open), workSize, weightSize)
}

/// As `aclmdlQuerySize`, from a file's bytes.
#[entry(ascendcl)]
pub fn aclmdlQuerySizeFromMem(
    #[count(modelSize)] model: InArray<Void<u8>>,
    modelSize: usize,
    workSize: Out<usize>,
    weightSize: Out<usize>,
) -> Reply {
    query(in_memory(model), workSize, weightSize)
}

fn check_attribute(attr: aclmdlAttr) -> Reply {
    ensure!(
        attr == aclmdlAttr::ACL_MDL_ATTR_PRIORITY_INT32,
        invalid,
        "attr is {}, not ACL_MDL_ATTR_PRIORITY_INT32",
        attr.0
    );
    Ok(())
}

pub(super) fn check_priority(priority: u32) -> Reply<u32> {
    ensure!(priority <= LOWEST_PRIORITY, invalid, "the priority is {}, not 0 to {LOWEST_PRIORITY}", priority as i32);
    Ok(priority)
}

/// Sets the model's priority. It does not change the order of simulated tasks.
#[entry(ascendcl)]
pub fn aclmdlSetAttribute(modelId: u32, attr: aclmdlAttr, attrValue: MutIn<aclmdlAttrValue_t>) -> Reply {
    let value = attrValue.read()?;
    check_attribute(attr)?;
    // SAFETY: any bits are a number.
    let priority = check_priority(unsafe { value.mdlPriority })?;
    loaded::get(modelId)?.state.lock().priority = priority;
    Ok(())
}

/// The model's priority.
#[entry(ascendcl)]
pub fn aclmdlGetAttribute(modelId: u32, attr: aclmdlAttr, attrValue: Out<aclmdlAttrValue_t>) -> Reply {
    let out = attrValue.required()?;
    check_attribute(attr)?;
    let mut value = aclmdlAttrValue_t { reserved: [0; 8] };
    value.mdlPriority = loaded::get(modelId)?.state.lock().priority;
    out.set(value);
    Ok(())
}
