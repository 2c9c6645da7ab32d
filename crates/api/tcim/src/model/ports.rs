//! The device memory of a model's inputs and outputs.

use ffi::Reply;
use houmo::HoumoDevice;
use houmo::model::{Info, Port};

use crate::buffer::Buffer;
use crate::status::refusal;
use crate::tensor::{Part, Parts, TcimTensor, TensorStorage};

/// The start and layout of the part of a port that is on the model's device at `position`.
pub fn share(port: &Port, position: usize, devices: usize) -> Reply<(Vec<usize>, Info)> {
    let mut start = vec![0; port.info.shape().len()];
    let mut shape = port.info.shape().to_vec();
    let Some(axis) = port.split else { return Ok((start, port.info.clone())) };
    shape[axis] /= devices;
    start[axis] = position * shape[axis];
    Ok((start, port.info.resized(&shape).map_err(refusal)?))
}

/// Zeroed, since programs run with inputs that they never set.
pub fn allocate(port: &Port, devices: &[HoumoDevice]) -> Reply<TcimTensor> {
    let mut parts = Vec::new();
    for (position, &device) in devices.iter().enumerate() {
        let (start, info) = share(port, position, devices.len())?;
        let buffer = Buffer::allocate(Some(device), info.mem_size())?;
        buffer.scrub()?;
        parts.push(Part { start, info, buffer });
    }
    let storage = if parts.len() == 1 {
        TensorStorage::Whole(parts.remove(0).buffer)
    } else {
        TensorStorage::Spread(Parts::new(parts))
    };
    Ok(TcimTensor { info: port.info.clone(), storage })
}
