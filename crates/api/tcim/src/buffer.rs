//! Ranges of host or device memory.

use std::alloc::{self, Layout};
use std::arch::asm;
use std::slice;
use std::sync::Arc;

use check::{Finding, FindingKind, Severity};
use ffi::{Addr, Reply, current_call, process};
use houmo::HoumoDevice;
use sim::memory::{Bytes, Memory, MemoryError, Page, Place, Region};

use crate::status::{bad_access, invalid, no_memory, out_of_range};
use crate::{spoilt, transfer};

const HOST_ALIGNMENT: usize = 64;

enum Allocation {
    /// From the program's allocator, so that its sanitizers watch the bounds.
    Host(Addr, Layout),
    Device(Addr, &'static Memory),
}

impl Drop for Allocation {
    fn drop(&mut self) {
        match *self {
            // SAFETY: allocated with this layout, and every buffer over it is gone.
            Self::Host(addr, layout) => unsafe { alloc::dealloc(addr.as_ptr().cast(), layout) },
            Self::Device(addr, memory) => {
                if spoilt::any()
                    && let Ok(Some(block)) = memory.block(addr)
                {
                    spoilt::forget(block.id);
                }
                _ = memory.free(addr, |_| true);
            }
        }
    }
}

#[derive(Clone)]
pub struct Buffer {
    /// `None` on the host.
    pub device: Option<HoumoDevice>,
    /// `None` if the buffer is empty.
    pub region: Option<Region>,
    /// `None` if the program owns the memory.
    _owner: Option<Arc<Allocation>>,
}

pub fn memory() -> Reply<&'static Memory> {
    Ok(process::sim()?.memory)
}

/// Makes bytes that nothing has written count as initialized, to any values, so that a slice may cover them.
///
/// `half` converts only into a slice, and converting through a buffer of ours takes half as long again.
fn freeze(bytes: &Bytes) {
    // SAFETY: it has no instruction. The compiler must assume that it stored to all that the pointer reaches.
    unsafe { asm!("/* {0} */", in(reg) bytes.as_ptr(), options(nostack, preserves_flags)) };
}

impl Buffer {
    pub fn allocate(device: Option<HoumoDevice>, size: usize) -> Reply<Self> {
        if size == 0 {
            return Ok(Self { device, region: None, _owner: None });
        }
        let memory = memory()?;
        let (addr, allocation) = match device {
            Some(device) => {
                let place = Place::Device(device.sim_id()?);
                let addr = memory.allocate(place, size, Page::Normal).map_err(|mut error| {
                    let holders = process::holders(&error);
                    if let MemoryError::Full { device: number, .. } = &mut error {
                        *number = device.id;
                    }
                    no_memory(format_args!("{error}{holders}"))
                })?;
                (addr, Allocation::Device(addr, memory))
            }
            None => {
                let too_much = || no_memory(MemoryError::HostFull { wanted: size });
                let layout = Layout::from_size_align(size, HOST_ALIGNMENT).map_err(|_| too_much())?;
                // SAFETY: the size is not 0, and the address is used only while the allocation lives.
                let addr = Some(unsafe { Addr::from_ptr(alloc::alloc(layout).cast()) }).filter(|addr| !addr.is_null());
                addr.map(|addr| (addr, Allocation::Host(addr, layout))).ok_or_else(too_much)?
            }
        };
        Ok(Self { _owner: Some(Arc::new(allocation)), ..Self::wrap(device, addr, size)? })
    }

    /// Over memory that the program owns, which must be where `device` says.
    pub fn wrap(device: Option<HoumoDevice>, addr: Addr, size: usize) -> Reply<Self> {
        if size == 0 {
            return Self::allocate(device, 0);
        }
        if addr.is_null() {
            return Err(invalid("the pointer to the memory is null"));
        }
        // SAFETY: the range is our own allocation, or one that the program passed and keeps while the buffer lives.
        let region = unsafe { memory()?.program_region(addr, size) }.map_err(bad_access)?;
        match (device, region.place()) {
            (None, Place::Device(_)) => Err(invalid(format!("{addr} is device memory, and host memory is needed"))),
            (Some(device), place) if place != Place::Device(device.sim_id()?) => {
                let actual = if place.is_device() { "another device's memory" } else { "host memory" };
                Err(invalid(format!("{addr} is {actual}, not memory of device {}", device.id)))
            }
            _ => Ok(Self { device, region: Some(region), _owner: None }),
        }
    }

    pub fn addr(&self) -> Addr {
        self.region.map_or(Addr::NULL, |region| region.addr())
    }

    pub fn size(&self) -> usize {
        self.region.map_or(0, |region| region.size())
    }

    /// A view, which keeps the allocation alive.
    pub fn part(&self, offset: usize, size: usize) -> Reply<Self> {
        if offset.checked_add(size).is_none_or(|end| end > self.size()) {
            return Err(out_of_range(format!(
                "{size} bytes at offset {offset} leave the buffer of {} bytes",
                self.size()
            )));
        }
        let region = self.region.filter(|_| size > 0).and_then(|region| region.part(offset, size));
        Ok(Self { region, ..self.clone() })
    }

    /// As `part`, for a range that is about to be read or written.
    pub fn accessed(&self, offset: usize, size: usize) -> Reply<Self> {
        self.part(offset, size).inspect_err(|overrun| {
            let message = overrun.message().to_owned();
            let finding = Finding::new(FindingKind::OutOfBounds, Severity::Error, current_call().name, message);
            process::report(&finding.whatever_the_numbers());
        })
    }

    /// Unseen by the checks. `None` if the buffer is empty.
    fn bytes(&self) -> Reply<Option<Bytes>> {
        let memory = memory()?;
        self.region.map(|region| memory.bytes(&region).map_err(bad_access)).transpose()
    }

    /// From a buffer of the same size.
    pub fn copy_from(&self, source: &Self) -> Reply {
        let Some((to, from)) = self.region.zip(source.region) else { return Ok(()) };
        transfer::copy(to, from)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|buffer| buffer.addr().get()..buffer.addr().get() + buffer.size());
        ours.start < theirs.end && theirs.start < ours.end
    }

    /// Has `compute` fill this host buffer from another, which it does not overlap.
    pub fn compute_from(&self, source: &Self, compute: impl FnOnce(&[u8], &mut [u8])) -> Reply {
        assert!(self.device.is_none() && source.device.is_none() && !self.overlaps(source));
        if let Some((from, to)) = source.bytes()?.zip(self.bytes()?) {
            freeze(&from);
            freeze(&to);
            // SAFETY: the ranges are valid, initialized and apart, and no queued work uses host buffers.
            unsafe {
                compute(
                    slice::from_raw_parts(from.as_ptr(), from.size()),
                    slice::from_raw_parts_mut(to.as_ptr(), to.size()),
                );
            }
        }
        Ok(())
    }

    pub fn fill(&self, byte: u8) -> Reply {
        self.region.map_or(Ok(()), |to| transfer::fill(to, byte))
    }

    /// Zeroes new memory so that results repeat. It still counts as never written.
    pub fn scrub(&self) -> Reply {
        self.region.map_or(Ok(()), |region| memory()?.zero(&region).map_err(bad_access))
    }

    pub fn duplicate(&self, with_data: bool) -> Reply<Self> {
        let copy = Self::allocate(self.device, self.size())?;
        if with_data {
            copy.copy_from(self)?;
        }
        Ok(copy)
    }
}
