//! Buffers: ranges of host or device memory.

use std::ffi::{c_int, c_void};

use ffi::pointer::{AnyBits, Out, Text};
use ffi::{Addr, ConstAddr, Reply, entry};
use open_enum::open_enum;

use super::base::tcim_object;
use crate::Api;
use crate::backend::BackendName;
use crate::buffer::Buffer;
use crate::objects;

/// A range of host or device memory. Sizes and offsets count bytes.
pub type tcim_buffer = tcim_object;

/// The values of `tcim::Device`.
#[open_enum]
#[repr(C)]
#[derive(AnyBits, Clone, Copy, Debug)]
pub enum tcim_device {
    TCIM_CPU = 0,
    TCIM_HDPL = 1,
    TCIM_DEV_INNER = 3,
    TCIM_COMPND = 5,
    TCIM_BLOCK_ND = 6,
}

#[repr(C)]
pub struct tcim_buffer_description {
    /// The host cannot dereference a device's address.
    pub data: *mut c_void,
    pub size: usize,
    pub device: tcim_device,
    /// 0 on the host.
    pub device_id: c_int,
}

/// Allocates host memory, or uses the caller's if `data` is not NULL.
#[entry]
pub fn tcim_buffer_create_host(size: usize, data: Addr, buffer: Out<tcim_buffer>) -> Reply {
    objects::create(
        buffer,
        || if data.is_null() { Buffer::allocate(None, size) } else { Buffer::wrap(None, data, size) },
    )
}

/// Allocates device memory.
#[entry]
pub fn tcim_buffer_create_device(size: usize, device_id: c_int, backend: Text, buffer: Out<tcim_buffer>) -> Reply {
    objects::create(buffer, || Buffer::allocate(Some(BackendName::new(backend)?.device(device_id)?), size))
}

/// Uses device memory that the caller keeps alive.
#[entry]
pub fn tcim_buffer_wrap_device(
    data: Addr,
    size: usize,
    device_id: c_int,
    backend: Text,
    buffer: Out<tcim_buffer>,
) -> Reply {
    objects::create(buffer, || Buffer::wrap(Some(BackendName::new(backend)?.device(device_id)?), data, size))
}

/// A view of `size` bytes at `offset`.
#[entry]
pub fn tcim_buffer_get_sub_buffer(buffer: tcim_buffer, size: usize, offset: usize, view: Out<tcim_buffer>) -> Reply {
    objects::create(view, || objects::get::<Buffer>(buffer)?.part(offset, size))
}

/// New memory of the same size in the same place.
#[entry]
pub fn tcim_buffer_clone(buffer: tcim_buffer, with_data: bool, clone: Out<tcim_buffer>) -> Reply {
    objects::create(clone, || objects::get::<Buffer>(buffer)?.duplicate(with_data))
}

#[entry]
pub fn tcim_buffer_describe(buffer: tcim_buffer, description: Out<tcim_buffer_description>) -> Reply {
    let buffer = objects::get::<Buffer>(buffer)?;
    let (device, device_id) = place(&buffer);
    let data = buffer.addr().as_ptr();
    let size = buffer.size();
    description.required()?.set(tcim_buffer_description { data, size, device, device_id });
    Ok(())
}

pub(super) fn place(buffer: &Buffer) -> (tcim_device, c_int) {
    buffer.device.map_or((tcim_device::TCIM_CPU, 0), |device| (tcim_device::TCIM_HDPL, device.id as c_int))
}

#[entry]
pub fn tcim_buffer_copy_from_host(buffer: tcim_buffer, source: ConstAddr, size: usize, offset: usize) -> Reply {
    objects::get::<Buffer>(buffer)?.accessed(offset, size)?.copy_from(&Buffer::wrap(None, source, size)?)
}

#[entry]
pub fn tcim_buffer_copy_to_host(buffer: tcim_buffer, target: Addr, size: usize, offset: usize) -> Reply {
    let source = objects::get::<Buffer>(buffer)?.accessed(offset, size)?;
    Buffer::wrap(None, target, size)?.copy_from(&source)
}

/// A `size` of 0 copies as much as both buffers have after their offsets.
#[entry]
pub fn tcim_buffer_copy_to(
    source: tcim_buffer,
    target: tcim_buffer,
    size: usize,
    source_offset: usize,
    target_offset: usize,
) -> Reply {
    let source = objects::get::<Buffer>(source)?;
    let target = objects::get::<Buffer>(target)?;
    let size = or_rest(size, &source, source_offset).min(or_rest(size, &target, target_offset));
    target.accessed(target_offset, size)?.copy_from(&source.accessed(source_offset, size)?)
}

/// A `size` of 0 reaches to the end.
#[entry]
pub fn tcim_buffer_mem_set(buffer: tcim_buffer, value: i8, size: usize, offset: usize) -> Reply {
    let buffer = objects::get::<Buffer>(buffer)?;
    buffer.accessed(offset, or_rest(size, &buffer, offset))?.fill(value as u8)
}

fn or_rest(size: usize, buffer: &Buffer, offset: usize) -> usize {
    if size == 0 { buffer.size().saturating_sub(offset) } else { size }
}
