//! Shows an operator's tensors to the runtime's overflow status and to its dump.

use std::sync::atomic::Ordering;

use ascend::abi::aclDataType;
use ascend::elements::to_acl;
use ascend::inspection::{Inspection, TensorCopy};
use ops::{Job, Layout, TensorMut};

pub fn around(
    inspection: &Inspection,
    inputs: &[&TensorMut],
    outputs: &[&TensorMut],
    run: impl FnOnce() -> ops::Result,
) -> ops::Result {
    let copies = |tensors: &[&TensorMut]| -> ops::Result<Vec<_>> {
        tensors.iter().filter(|_| inspection.is_dumped()).map(|tensor| copy(tensor)).collect()
    };
    let before = copies(inputs)?;
    run()?;
    if let Some(overflowed) = &inspection.overflowed
        && !overflowed.load(Ordering::SeqCst)
        && outputs.iter().any(|tensor| has_overflowed(tensor))
    {
        overflowed.store(true, Ordering::SeqCst);
    }
    if let Some(dumper) = &inspection.dumper {
        dumper(inspection.launch, before, copies(outputs)?);
    }
    Ok(())
}

fn has_overflowed(tensor: &TensorMut) -> bool {
    const CHUNK: usize = 1024;
    let mut values = [0f64; CHUNK];
    tensor.dtype().is_float()
        && (0..tensor.count()).step_by(CHUNK).any(|start| {
            let values = &mut values[..CHUNK.min(tensor.count() - start)];
            tensor.read(start, values);
            values.iter().any(|value| !value.is_finite())
        })
}

fn copy(tensor: &TensorMut) -> ops::Result<TensorCopy> {
    let dtype = tensor.dtype();
    let size = tensor.count() * dtype.size();
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).map_err(|_| ops::Error::NoMemory(size))?;
    bytes.resize(size, 0u8);
    if !bytes.is_empty() {
        let dense = TensorMut::placeholder("the dump", 0, dtype, Layout::new(tensor.shape(), None)?);
        // SAFETY: `bytes` outlives the tensor and the job, and nothing else uses it meanwhile.
        let dense = unsafe { dense.over(bytes.as_mut_ptr(), bytes.len(), true, Box::new(())) };
        ops::copy::copy(tensor, &dense).and_then(Job::run)?;
    }
    let shape = tensor.shape().iter().map(|&size| size as u64).collect();
    Ok(TensorCopy { data_type: to_acl(dtype).unwrap_or(aclDataType::ACL_DT_UNDEFINED), shape, bytes })
}
