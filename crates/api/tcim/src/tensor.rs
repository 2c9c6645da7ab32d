//! Tensors: a description over one buffer, or over several parts.

use std::iter::zip;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use check::{Finding, FindingKind, Severity};
use dtype::DType;
use ffi::{Reply, current_call};
use houmo::HoumoDevice;
use houmo::model::{Format, Info, cast, element};
use sim::memory::Region;

use crate::boxes::{Bounds, BoxIndex, overlap, relative};
use crate::buffer::{Buffer, memory};
use crate::status::{bad_access, invalid, refusal, unsupported};
use crate::transfer::{self, Source, Transfer};
use crate::view::View;

#[derive(Clone)]
pub struct TcimTensor {
    pub info: Info,
    pub storage: TensorStorage,
}

#[derive(Clone)]
pub enum TensorStorage {
    Whole(Buffer),
    /// Spread over devices. Parts that overlap are copies of each other.
    Spread(Arc<Parts>),
    /// Batch items that no stride connects.
    Picked(Arc<Parts>),
}

/// A box of a tensor, in a buffer of its own.
#[derive(Clone)]
pub struct Part {
    pub start: Vec<usize>,
    pub info: Info,
    pub buffer: Buffer,
}

pub struct Parts {
    list: Vec<Part>,
    /// Made for the first view.
    index: OnceLock<BoxIndex>,
}

impl Parts {
    pub fn new(list: Vec<Part>) -> Arc<Self> {
        Arc::new(Self { list, index: OnceLock::new() })
    }

    /// All those that meet a box, and perhaps some others.
    fn near(&self, bounds: Bounds) -> impl Iterator<Item = &Part> {
        let index = self.index.get_or_init(|| BoxIndex::new(&self.iter().map(Part::bounds).collect::<Vec<_>>()));
        index.near(bounds).into_iter().map(|number| &self.list[number])
    }
}

impl Deref for Parts {
    type Target = [Part];

    fn deref(&self) -> &[Part] {
        &self.list
    }
}

impl Part {
    fn bounds(&self) -> Bounds<'_> {
        (&self.start, self.info.shape())
    }

    pub fn tensor(&self) -> TcimTensor {
        TcimTensor { info: self.info.clone(), storage: TensorStorage::Whole(self.buffer.clone()) }
    }
}

impl TcimTensor {
    pub fn new(info: Info, buffer: Buffer) -> Reply<Self> {
        if buffer.size() < info.mem_size() {
            let message = format!("{} needs {} bytes, and has {}", info.brief(), info.mem_size(), buffer.size());
            // A factory's status is seldom read.
            let finding = Finding::new(FindingKind::OutOfBounds, Severity::Error, current_call().name, message.clone());
            let fix = "give the tensor the MemSize of its TensorInfo, which counts the padding".to_owned();
            return Err(invalid(message).with_finding(finding.here("made").fixed_by(fix)));
        }
        Ok(Self { info, storage: TensorStorage::Whole(buffer) })
    }

    pub fn allocate(info: Info, device: Option<HoumoDevice>) -> Reply<Self> {
        let buffer = Buffer::allocate(device, info.mem_size())?;
        if device.is_none() && info.mem_size() > info.dense_size() {
            // No copy ever writes the padding, and programs save whole buffers.
            buffer.scrub()?;
        }
        Self::new(info, buffer)
    }

    /// One tensor over the storage of `parts`, each at its offset.
    pub fn merge(parts: &[(Self, Vec<usize>)]) -> Reply<Self> {
        let (first, _) = parts.first().ok_or_else(|| invalid("there are no parts to merge"))?;
        let mut shape = vec![0; first.info.shape().len()];
        for (index, (Self { info, .. }, offset)) in parts.iter().enumerate() {
            let alike = info.format() == Format::Nd && info.element() == first.info.element();
            if !alike || info.shape().len() != shape.len() || offset.len() != shape.len() {
                let needed =
                    format!("ND {} with {} dimensions and offsets", element::name(first.info.element()), shape.len());
                return Err(invalid(format!("part {index} is {} at {offset:?}; all must be {needed}", info.brief())));
            }
            for (end, (at, &extent)) in zip(&mut shape, zip(offset, info.shape())) {
                *end = at.saturating_add(extent).max(*end);
            }
        }
        let info = first.info.resized(&shape).map_err(refusal)?;
        let parts = parts.iter().flat_map(|(tensor, offset)| tensor.parts_at(offset)).collect();
        Ok(Self { info, storage: TensorStorage::Spread(Parts::new(parts)) })
    }

    /// A tensor over one buffer is its own only part.
    pub fn parts(&self) -> Vec<Part> {
        match &self.storage {
            TensorStorage::Whole(buffer) => {
                vec![Part { start: vec![0; self.info.shape().len()], info: self.info.clone(), buffer: buffer.clone() }]
            }
            TensorStorage::Spread(parts) | TensorStorage::Picked(parts) => parts.to_vec(),
        }
    }

    fn parts_at(&self, offset: &[usize]) -> impl Iterator<Item = Part> {
        let moved =
            move |part: Part| Part { start: zip(&part.start, offset).map(|(at, by)| at + by).collect(), ..part };
        self.parts().into_iter().map(moved)
    }

    /// The same kind of storage, with other parts.
    fn with_parts(&self, parts: Vec<Part>) -> TensorStorage {
        if matches!(self.storage, TensorStorage::Spread(_)) {
            TensorStorage::Spread(Parts::new(parts))
        } else {
            TensorStorage::Picked(Parts::new(parts))
        }
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        if let TensorStorage::Whole(buffer) = &self.storage { Some(buffer) } else { None }
    }

    fn host_buffer(&self) -> Option<&Buffer> {
        self.buffer().filter(|buffer| buffer.device.is_none())
    }

    pub fn is_on_host(&self) -> bool {
        self.parts().iter().all(|part| part.buffer.device.is_none())
    }

    /// The elements' bytes, if nothing lies between them.
    pub fn dense_region(&self) -> Option<Region> {
        self.buffer()
            .filter(|_| self.info.is_contiguous() && self.info.dense_size() > 0)?
            .region?
            .part(0, self.info.dense_size())
    }

    pub fn view(&self) -> View {
        let parts = self.parts();
        View::new(parts.iter().filter_map(|Part { start, info, buffer }| {
            let region = buffer.region.filter(|_| info.dense_size() > 0)?.part(0, info.mem_size())?;
            Some((region, info, &start[..]))
        }))
    }

    pub fn copy_to(&self, target: &Self) -> Reply {
        if !self.info.matches(&target.info) {
            let from = self.info.brief();
            let to = target.info.brief();
            return Err(invalid(format!("cannot copy {from} to {to}: format, type and shape must be the same")));
        }
        match (target.dense_region(), self.dense_region()) {
            (Some(to), Some(from)) => transfer::copy(to, from),
            _ => Transfer { target: target.view(), source: Source::Tensor(self.view()) }.perform(),
        }
    }

    pub fn dense_data(&self) -> Reply<Vec<u8>> {
        self.to_host(false)?.view().read_dense(&self.info, memory()?).map_err(bad_access)
    }

    pub fn zero(&self) -> Reply {
        match self.dense_region() {
            Some(to) => transfer::fill(to, 0),
            None => Transfer { target: self.view(), source: Source::Zeros }.perform(),
        }
    }

    pub fn to_host(&self, contiguous: bool) -> Reply<Self> {
        if self.host_buffer().is_some() && (!contiguous || self.info.is_contiguous()) {
            return Ok(self.clone());
        }
        let copy = Self::allocate(if contiguous { self.info.contiguous() } else { self.info.clone() }, None)?;
        if let (TensorStorage::Spread(_), Some(buffer)) = (&self.storage, copy.buffer()) {
            // The parts may leave gaps.
            buffer.scrub()?;
        }
        self.copy_to(&copy).map(|()| copy)
    }

    pub fn cast_to(&self, target: &Self) -> Reply {
        let Some((from, to)) = self.host_buffer().zip(target.host_buffer()) else {
            return Err(invalid("a cast needs host tensors; use ToHost(true)"));
        };
        cast::check(&self.info, &target.info).map_err(refusal)?;
        let from = from.part(0, self.info.dense_size())?;
        let to = to.part(0, target.info.dense_size())?;
        let is_aligned = |buffer: &Buffer, info: &Info| buffer.addr().get().is_multiple_of(info.element().size());
        if is_aligned(&from, &self.info) && is_aligned(&to, &target.info) && !from.overlaps(&to) {
            return to.compute_from(&from, |source, result| cast::convert(&self.info, &target.info, source, result));
        }
        let result = target.duplicate(false)?;
        self.duplicate(true)?.cast_to(&result)?;
        result.copy_to(target)
    }

    pub fn as_type(&self, element: DType, with_data: bool) -> Reply<Self> {
        if self.info.format() != Format::Nd {
            return Err(unsupported(format!("only an ND tensor changes its type, and this is {}", self.info.brief())));
        }
        let copy = Self::allocate(Info::new(Format::Nd, element, self.info.shape(), &[], 0).map_err(refusal)?, None)?;
        if with_data {
            self.cast_to(&copy)?;
        }
        Ok(copy)
    }

    pub fn duplicate(&self, with_data: bool) -> Reply<Self> {
        let duplicate = |part: Part| {
            let buffer = part.buffer.part(0, part.info.mem_size())?.duplicate(with_data)?;
            Ok(Part { buffer, ..part })
        };
        let mut parts = self.parts().into_iter().map(duplicate).collect::<Reply<Vec<_>>>()?;
        let storage =
            if self.buffer().is_some() { TensorStorage::Whole(parts.remove(0).buffer) } else { self.with_parts(parts) };
        Ok(Self { info: self.info.clone(), storage })
    }

    /// With strides filled in, and rank 0 made `[1]`.
    pub fn explicit(&self) -> Self {
        let explicit = |Part { mut start, info, buffer }: Part| {
            start.resize(start.len().max(1), 0);
            Part { start, info: info.explicit(), buffer }
        };
        let spread = || self.with_parts(self.parts().into_iter().map(explicit).collect());
        Self { info: self.info.explicit(), storage: self.buffer().cloned().map_or_else(spread, TensorStorage::Whole) }
    }

    pub fn split_image(&self) -> Reply<[Self; 2]> {
        let [y, uv] = self.info.split_image().map_err(refusal)?;
        let buffer =
            self.buffer().ok_or_else(|| unsupported("only an image in one buffer can be split into planes"))?;
        Ok([Self::within(buffer, y)?, Self::within(buffer, uv)?])
    }

    fn within(buffer: &Buffer, (info, offset): (Info, usize)) -> Reply<Self> {
        let buffer = buffer.part(offset, info.mem_size())?;
        Self::new(info, buffer)
    }

    /// A view of the box of `shape` at `start`.
    pub fn select(&self, start: &[usize], shape: &[usize]) -> Reply<Self> {
        let (info, offset) = self.info.part(start, shape).map_err(refusal)?;
        let all = match &self.storage {
            TensorStorage::Whole(buffer) => return Self::within(buffer, (info, offset)),
            TensorStorage::Spread(all) | TensorStorage::Picked(all) => all,
        };
        let mut parts = Vec::new();
        for part in all.near((start, shape)) {
            if let Some((at, extents)) = overlap((start, shape), part.bounds()) {
                let inside = part.tensor().select(&relative(&at, &part.start), &extents)?;
                parts.extend(inside.parts_at(&relative(&at, start)));
            }
        }
        Ok(Self { info: info.contiguous(), storage: self.with_parts(parts) })
    }

    /// A view of some of the items along the first axis.
    pub fn select_batch(&self, items: &[usize]) -> Reply<Self> {
        let Some((&first, others)) = items.first().zip(self.info.shape().get(1..)) else {
            return Err(invalid(format!("cannot select items {items:?} of {}", self.info.brief())));
        };
        let at = |item: usize| [vec![item], vec![0; others.len()]].concat();
        let shape = |count: usize| [&[count], others].concat();
        if items.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])) {
            return self.select(&at(first), &shape(items.len()));
        }
        let mut parts = Vec::new();
        for (place, &item) in items.iter().enumerate() {
            parts.extend(self.select(&at(item), &shape(1))?.parts_at(&at(place)));
        }
        Ok(Self { info: self.info.resized(&shape(items.len())).map_err(refusal)?, storage: self.with_parts(parts) })
    }
}
