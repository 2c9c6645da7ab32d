//! A picture in device memory: the checks of its description, and reading and writing an area of it.

use sim::memory::{Access, Memory, Region};
use sim::stream::{ExecutionError, Rows};

use super::limits::{Limits, MAX_STRIDE, Range, card_rule, check_size, on_device, wrong_format};
use super::objects::{Description, Edges, widened};
use super::pixels::{Image, Layout, Size};
use crate::memory_kind::is_for_dvpp;
use crate::prelude::*;
use crate::transfer::region;

/// A range of the memory that DVPP reaches.
pub fn buffer(limits: &Limits, name: &str, addr: Addr, len: usize) -> Reply<Region> {
    ensure!(!addr.is_null(), on_device, "{name} has no data; call acldvppSetPicDescData");
    let runtime = runtime()?;
    let block = runtime.sim.memory.block(addr);
    let is_host = block.as_ref().is_ok_and(|block| block.is_none_or(|block| !block.place.is_device()));
    ensure!(!is_host, on_device, "{name} is in host memory; copy it to memory from acldvppMalloc");
    let region = region(runtime, name, addr, len).map_err(|refusal| on_device(refusal.message().to_owned()))?;
    card_rule(!limits.needs_own_memory || block.is_ok_and(|block| block.as_ref().is_some_and(is_for_dvpp)), || {
        format!("{name} is not from acldvppMalloc, and the DVPP of {} reaches no other memory", limits.title)
    })?;
    Ok(region)
}

pub fn layout_of(name: &str, format: acldvppPixelFormat) -> Reply<&'static Layout> {
    Layout::of(format)
        .ok_or_else(|| wrong_format(format!("the format of {name} is {format:?}, which is not simulated")))
}

/// A rectangle of whole chroma samples in a picture.
#[derive(Clone, Copy)]
pub struct Area {
    /// From the picture's first byte to its last.
    region: Region,
    pub layout: &'static Layout,
    strides: Size,
    /// The picture's size as its description gives it, which may be odd.
    stated: Size,
    origin: Size,
    pub size: Size,
}

impl Area {
    /// The picture that starts at the start of `buffer`.
    pub fn whole(name: &str, buffer: Region, layout: &'static Layout, size: Size, strides: Size) -> Reply<Self> {
        let ([stride, rows], row, height) = (strides, layout.extent(0, size)[0], size[1]);
        ensure!(stride >= row, on_device, "the width stride of {name} is {stride}, and a row takes {row} bytes");
        ensure!(rows >= height, on_device, "the height stride of {name} is {rows}, and its height is {height}");
        ensure!(stride.max(rows) <= MAX_STRIDE, on_device, "a stride of {name} is above {MAX_STRIDE}");
        let (needed, given) = (layout.bytes(strides), buffer.size());
        let too_small = || {
            let format = layout.format;
            on_device(format!(
                "the size of {name} is {given}, and {format:?} at strides of {stride}x{rows} takes {needed}"
            ))
        };
        Ok(Self {
            region: buffer.part(0, needed).ok_or_else(too_small)?,
            layout,
            strides,
            stated: size,
            origin: [0, 0],
            size,
        })
    }

    /// As the device does, it drops a last column or row that has no chroma of its own.
    pub fn described(limits: &Limits, name: &str, description: Description, range: Range) -> Reply<Self> {
        let layout = layout_of(name, description.format)?;
        let (stated, strides) = (widened(description.size), widened(description.strides));
        check_size(name, stated, range).map_err(on_device)?;
        let size = [0, 1].map(|axis| stated[axis] - stated[axis] % layout.colours.subsampling[axis]);
        // Programs often give a size that is larger than the picture, and even than its allocation.
        let len = layout.bytes(strides.map(|stride| stride.min(MAX_STRIDE))).min(description.bytes as usize);
        Ok(Self { stated, ..Self::whole(name, buffer(limits, name, description.data, len)?, layout, size, strides)? })
    }

    /// The part that covers `edges`.
    pub fn within(self, name: &str, edges: Edges) -> Reply<Self> {
        let Edges { left, right, top, bottom } = edges;
        let (first, end) = ([left, top].map(usize::from), [right, bottom].map(|last| usize::from(last) + 1));
        let share = self.layout.colours.subsampling;
        let fits = |axis: usize| first[axis] < end[axis].min(self.size[axis]) && end[axis] <= self.stated[axis];
        let [width, height] = self.stated;
        ensure!(
            fits(0) && fits(1),
            on_device,
            "{name} has columns {left} to {right} and rows {top} to {bottom}, both ends included, \
             in a picture of {width}x{height}"
        );
        let origin = [0, 1].map(|axis| first[axis] - first[axis] % share[axis]);
        let size = [0, 1].map(|axis| end[axis].next_multiple_of(share[axis]).min(self.size[axis]) - origin[axis]);
        Ok(Self { origin, size, ..self })
    }

    /// Where the area starts in a part, and the distance between its rows.
    fn place(&self, part: usize) -> (usize, usize) {
        let ((start, pitch), [column, row]) =
            (self.layout.place(part, self.strides), self.layout.extent(part, self.origin));
        (start + row * pitch + column, pitch)
    }

    pub fn rows(self, access: fn(Region) -> Access) -> impl Iterator<Item = Rows> {
        (0..self.layout.part_count()).filter_map(move |part| {
            let ((start, pitch), [len, rows]) = (self.place(part), self.layout.extent(part, self.size));
            Some(Rows { access: access(self.region.part(start, (rows - 1) * pitch + len)?), len, pitch })
        })
    }

    fn row_offsets(&self) -> impl Fn(usize, usize) -> usize {
        let places: Vec<_> = (0..self.layout.part_count()).map(|part| self.place(part)).collect();
        move |part, row| places[part].0 + row * places[part].1
    }

    pub fn read(&self, memory: &Memory) -> Result<Image, ExecutionError> {
        let (bytes, offset) = (memory.bytes(&self.region)?, self.row_offsets());
        Ok(self.layout.unpack(self.size, |part, row, into| bytes.read(offset(part, row), into)))
    }

    /// The image has the area's colours, and its size but for the rounding to whole samples of chroma.
    pub fn write(&self, memory: &Memory, image: &Image) -> Result<(), ExecutionError> {
        let (bytes, offset) = (memory.bytes(&self.region)?, self.row_offsets());
        self.layout.pack(image, |part, row, from| bytes.write(offset(part, row), from));
        Ok(())
    }

    /// Says in a description where this picture is.
    pub fn describe(&self, description: &mut Description) {
        let narrowed = |pair: Size| pair.map(|number| number as u32);
        (description.size, description.strides) = (narrowed(self.size), narrowed(self.strides));
        (description.format, description.bytes) = (self.layout.format, self.region.size() as u32);
    }
}
