//! Tensors, and views of them.

use std::ffi::c_int;
use std::iter::zip;
use std::sync::Arc;

use ffi::pointer::{AnyBits, InArray, Out, OutArray, Text};
use ffi::{Addr, Reply, entry};
use houmo::HoumoDevice;
use houmo::model::Info;

use super::base::tcim_object;
use super::buffer::{place, tcim_buffer, tcim_device};
use super::info::{naturals, tcim_info};
use crate::Api;
use crate::abi::tcim_data_type;
use crate::backend::BackendName;
use crate::buffer::Buffer;
use crate::objects;
use crate::status::{invalid, out_of_range};
use crate::tensor::{TcimTensor, TensorStorage};

/// An info over one buffer, or over several parts.
pub type tcim_tensor = tcim_object;

#[repr(C)]
pub struct tcim_tensor_description {
    pub device: tcim_device,
    /// Of the first part, if there are parts.
    pub device_id: c_int,
    /// 0 for a tensor over one buffer.
    pub part_count: usize,
}

#[repr(C)]
#[derive(AnyBits, Clone, Copy)]
pub struct tcim_tensor_part {
    pub tensor: tcim_tensor,
    /// Its position in the whole: `rank` numbers.
    pub offset: *const i64,
    pub rank: usize,
}

fn get(tensor: tcim_tensor) -> Reply<Arc<TcimTensor>> {
    objects::get(tensor)
}

/// 0 for a bad handle, which the body refuses.
fn rank_of(tensor: tcim_tensor) -> usize {
    objects::peek::<TcimTensor>(tensor).map_or(0, |tensor| tensor.info.shape().len())
}

fn build(info: tcim_info, mem_size: usize, device: Option<HoumoDevice>, data: Addr) -> Reply<TcimTensor> {
    let info = Info::clone(&*objects::get(info)?);
    if mem_size == 0 && data.is_null() {
        return TcimTensor::allocate(info, device);
    }
    let size = if mem_size == 0 { info.mem_size() } else { mem_size };
    TcimTensor::new(
        info,
        if data.is_null() { Buffer::allocate(device, size) } else { Buffer::wrap(device, data, size) }?,
    )
}

/// A tensor over a buffer that is large enough.
#[entry]
pub fn tcim_tensor_create(info: tcim_info, buffer: tcim_buffer, tensor: Out<tcim_tensor>) -> Reply {
    objects::create(tensor, || {
        TcimTensor::new(Info::clone(&*objects::get(info)?), Buffer::clone(&*objects::get(buffer)?))
    })
}

/// Allocates host memory, or uses the caller's if `data` is not NULL. A `mem_size` of 0 is the info's.
#[entry]
pub fn tcim_tensor_create_host(info: tcim_info, mem_size: usize, data: Addr, tensor: Out<tcim_tensor>) -> Reply {
    objects::create(tensor, || build(info, mem_size, None, data))
}

/// Allocates device memory. A `mem_size` of 0 is the info's.
#[entry]
pub fn tcim_tensor_create_device(
    info: tcim_info,
    mem_size: usize,
    device_id: c_int,
    backend: Text,
    tensor: Out<tcim_tensor>,
) -> Reply {
    objects::create(tensor, || build(info, mem_size, Some(BackendName::new(backend)?.device(device_id)?), Addr::NULL))
}

/// One COMPND tensor over the storage of `parts`.
#[entry]
pub fn tcim_tensor_merge(
    #[count(count)] parts: InArray<tcim_tensor_part>,
    count: usize,
    tensor: Out<tcim_tensor>,
) -> Reply {
    let placed = |part: tcim_tensor_part| {
        // SAFETY: the caller vouches for the pointers in its structs.
        let offset = unsafe { InArray::new(part.offset, part.rank as i128, "offset") };
        Ok((TcimTensor::clone(&*get(part.tensor)?), naturals(offset, "offset")?))
    };
    objects::create(tensor, || TcimTensor::merge(&parts.to_vec()?.into_iter().map(placed).collect::<Reply<Vec<_>>>()?))
}

#[entry]
pub fn tcim_tensor_describe(tensor: tcim_tensor, description: Out<tcim_tensor_description>) -> Reply {
    let tensor = get(tensor)?;
    let (device, parts) = match &tensor.storage {
        TensorStorage::Whole(buffer) => (place(buffer).0, &[][..]),
        TensorStorage::Spread(parts) => (tcim_device::TCIM_COMPND, &parts[..]),
        TensorStorage::Picked(parts) => (tcim_device::TCIM_BLOCK_ND, &parts[..]),
    };
    let device_id = tensor.buffer().or(parts.first().map(|part| &part.buffer)).map_or(0, |buffer| place(buffer).1);
    description.required()?.set(tcim_tensor_description { device, device_id, part_count: parts.len() });
    Ok(())
}

#[entry]
pub fn tcim_tensor_get_info(tensor: tcim_tensor, info: Out<tcim_info>) -> Reply {
    objects::create(info, || Ok(get(tensor)?.info.clone()))
}

/// Fails for a tensor that has parts.
#[entry]
pub fn tcim_tensor_get_buffer(tensor: tcim_tensor, buffer: Out<tcim_buffer>) -> Reply {
    objects::create(buffer, || {
        get(tensor)?.buffer().cloned().ok_or_else(|| invalid("the tensor has parts, not one buffer"))
    })
}

/// One part, and its position in the whole: a number for each dimension, unless `offset` is NULL.
#[entry]
pub fn tcim_tensor_get_part(
    tensor: tcim_tensor,
    index: usize,
    #[count(rank_of(tensor))] offset: OutArray<i64>,
    part: Out<tcim_tensor>,
) -> Reply {
    objects::create(part, || {
        let tensor = get(tensor)?;
        let parts = if let TensorStorage::Spread(parts) | TensorStorage::Picked(parts) = &tensor.storage {
            &parts[..]
        } else {
            &[]
        };
        let part = parts
            .get(index)
            .ok_or_else(|| out_of_range(format!("index is {index}, and the count is {}", parts.len())))?;
        if !offset.is_null() {
            let start: Vec<_> = part.start.iter().map(|&at| at as i64).collect();
            offset.required()?.set(&start);
        }
        Ok(part.tensor())
    })
}

/// Copies between tensors of one format, type and shape, whatever their layouts and places.
#[entry]
pub fn tcim_tensor_copy_to(source: tcim_tensor, target: tcim_tensor) -> Reply {
    get(source)?.copy_to(&*get(target)?)
}

/// A host tensor that already suits shares its memory with the result.
#[entry]
pub fn tcim_tensor_to_host(tensor: tcim_tensor, contiguous: bool, result: Out<tcim_tensor>) -> Reply {
    objects::create(result, || get(tensor)?.to_host(contiguous))
}

/// Converts between contiguous host tensors, with the scales of the one that holds integers.
#[entry]
pub fn tcim_tensor_cast_to(source: tcim_tensor, target: tcim_tensor) -> Reply {
    get(source)?.cast_to(&*get(target)?)
}

/// A new contiguous host tensor with no scales.
#[entry]
pub fn tcim_tensor_as_type(
    tensor: tcim_tensor,
    data_type: tcim_data_type,
    with_data: bool,
    result: Out<tcim_tensor>,
) -> Reply {
    objects::create(result, || get(tensor)?.as_type(data_type.known()?, with_data))
}

/// New memory with the same layout in the same place.
#[entry]
pub fn tcim_tensor_clone(tensor: tcim_tensor, with_data: bool, clone: Out<tcim_tensor>) -> Reply {
    objects::create(clone, || get(tensor)?.duplicate(with_data))
}

/// The same memory, with strides filled in and rank 0 made [1].
#[entry]
pub fn tcim_tensor_as_formular(tensor: tcim_tensor, view: Out<tcim_tensor>) -> Reply {
    objects::create(view, || Ok(get(tensor)?.explicit()))
}

/// Zeroes the elements, and no byte between them.
#[entry]
pub fn tcim_tensor_set_zero(tensor: tcim_tensor) -> Reply {
    get(tensor)?.zero()
}

/// ND views of an image's planes.
#[entry]
pub fn tcim_tensor_split_yuv(image: tcim_tensor, y: Out<tcim_tensor>, uv: Out<tcim_tensor>) -> Reply {
    for (slot, plane) in zip([y.required()?, uv.required()?], get(image)?.split_image()?) {
        slot.set(objects::insert(plane));
    }
    Ok(())
}

/// A view of the listed items of the first dimension. It has parts unless they are consecutive.
#[entry]
pub fn tcim_tensor_select_batch(
    tensor: tcim_tensor,
    #[count(count)] indices: InArray<i64>,
    count: usize,
    view: Out<tcim_tensor>,
) -> Reply {
    objects::create(view, || get(tensor)?.select_batch(&naturals(indices, "the list of items")?))
}

/// A view of a box, given by a start and an extent for each dimension.
#[entry]
pub fn tcim_tensor_select_roi(
    tensor: tcim_tensor,
    #[count(start_count)] start: InArray<i64>,
    start_count: usize,
    #[count(shape_count)] shape: InArray<i64>,
    shape_count: usize,
    view: Out<tcim_tensor>,
) -> Reply {
    objects::create(view, || get(tensor)?.select(&naturals(start, "start")?, &naturals(shape, "shape")?))
}
