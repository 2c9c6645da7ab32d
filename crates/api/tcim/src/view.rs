//! Moves a tensor's elements, however they are laid out and spread.

use std::iter::zip;
use std::ops::Range;
use std::sync::Arc;

use houmo::model::{Info, Plane};
use sim::memory::{AccessError, Bytes, Memory, MemoryError, Region};

use crate::boxes::{Bounds, BoxIndex, overlap, relative};

/// One box of one of a tensor's planes.
struct Piece {
    plane: usize,
    /// Where the box is in the whole plane.
    start: Vec<usize>,
    layout: Plane,
}

impl Piece {
    fn all_of(info: &Info, start: &[usize]) -> impl Iterator<Item = Self> + use<> {
        let planes = zip(info.position_in_planes(start), info.planes());
        planes.enumerate().map(|(plane, (start, layout))| Self { plane, start, layout })
    }

    fn bounds(&self) -> Bounds<'_> {
        (&self.start, &self.layout.shape)
    }

    /// Calls `visit(offset here, offset in other, bytes)` for the elements that both hold. They are of one plane.
    #[inline]
    fn for_each_shared_run(&self, other: &Self, visit: impl FnMut(usize, usize, usize)) {
        if let Some((start, shape)) = overlap(self.bounds(), other.bounds()) {
            let [here, there] = [self, other].map(|piece| piece.layout.part(&relative(&start, &piece.start), &shape));
            here.for_each_run(&there, visit);
        }
    }

    /// A dense copy of the elements, and its layout.
    fn save(&self, bytes: &Bytes) -> Result<(Self, Vec<u8>), AccessError> {
        let Plane { shape, element_size, .. } = &self.layout;
        let layout = Plane::dense(0, shape, *element_size);
        let mut data = scratch(shape.iter().product::<usize>() * element_size)?;
        self.layout.for_each_run(&layout, |at, to, len| bytes.read(at, &mut data[to..][..len]));
        Ok((Self { plane: self.plane, start: self.start.clone(), layout }, data))
    }
}

/// The memory that an operation reads or writes.
pub trait Footprint {
    /// Ranges that hold all of it, in order and apart. They may have other bytes too, such as padding.
    fn regions(&self) -> &[Region];

    /// Calls `visit(region, offsets in it)` for exactly its bytes.
    fn for_each_run(&self, visit: impl FnMut(&Region, Range<usize>));
}

impl Footprint for Region {
    fn regions(&self) -> &[Region] {
        std::slice::from_ref(self)
    }

    fn for_each_run(&self, mut visit: impl FnMut(&Region, Range<usize>)) {
        visit(self, 0..self.size());
    }
}

pub fn addresses(region: &Region) -> Range<usize> {
    region.addr().get()..region.addr().get() + region.size()
}

/// Where a tensor's elements are. It keeps no memory alive, so queued work can hold it.
#[derive(Clone)]
pub struct View(Arc<Layout>);

struct Layout {
    /// Each with a piece for each plane.
    parts: Vec<(Region, Vec<Piece>)>,
    /// The parts' regions with no byte twice. The columns of one matrix would each claim nearly all of it.
    regions: Vec<Region>,
}

impl Footprint for View {
    fn regions(&self) -> &[Region] {
        &self.0.regions
    }

    fn for_each_run(&self, mut visit: impl FnMut(&Region, Range<usize>)) {
        for (region, pieces) in &self.0.parts {
            for Piece { layout, .. } in pieces {
                layout.for_each_run(layout, |at, _, len| visit(region, at..at + len));
            }
        }
    }
}

impl View {
    /// Each part is the region that holds it, its layout there, and its start in the whole.
    pub fn new<'a>(parts: impl Iterator<Item = (Region, &'a Info, &'a [usize])>) -> Self {
        let parts: Vec<_> = parts.map(|(region, info, start)| (region, Piece::all_of(info, start).collect())).collect();
        let mut all: Vec<_> = parts.iter().map(|&(region, _)| region).collect();
        all.sort_unstable_by_key(Region::addr);
        let mut regions = Vec::new();
        let mut covered = 0usize;
        for region in all {
            let Range { start, end } = addresses(&region);
            if end > covered {
                let skipped = covered.saturating_sub(start);
                regions.extend(region.part(skipped, region.size() - skipped));
                covered = end;
            }
        }
        Self(Arc::new(Layout { parts, regions }))
    }

    /// The region of a view that has one part.
    pub fn only_region(&self) -> Option<Region> {
        if let [(region, _)] = self.0.parts[..] { Some(region) } else { None }
    }

    /// Whether the two may share bytes.
    pub fn overlaps(&self, other: &Self) -> bool {
        let theirs = other.regions();
        self.regions().iter().map(addresses).any(|ours| {
            let next = theirs.partition_point(|region| addresses(region).end <= ours.start);
            theirs.get(next).is_some_and(|region| region.addr().get() < ours.end)
        })
    }

    /// The bytes of each part. All are checked before any is used.
    fn open(&self, memory: &Memory) -> Result<Vec<Bytes>, AccessError> {
        self.0.parts.iter().map(|(region, _)| memory.bytes(region)).collect()
    }

    fn pieces<'a>(&'a self, opened: &'a [Bytes]) -> impl Iterator<Item = (&'a Bytes, &'a Piece)> {
        zip(opened, &self.0.parts).flat_map(|(bytes, (_, pieces))| pieces.iter().map(move |piece| (bytes, piece)))
    }

    /// The target gets what `source` held before the copy, however the two overlap.
    pub fn copy_from(&self, source: &Self, memory: &Memory) -> Result<(), AccessError> {
        let targets = self.open(memory)?;
        let sources = source.open(memory)?;
        let parts = &self.0.parts;
        let Some((_, planes)) = parts.first() else { return Ok(()) };
        let index =
            |plane: usize| BoxIndex::new(&parts.iter().map(|(_, pieces)| pieces[plane].bounds()).collect::<Vec<_>>());
        let indexes: Vec<_> = (0..planes.len()).map(index).collect();
        let near = |theirs: &Piece| {
            let plane = theirs.plane;
            let targets = &targets;
            indexes[plane].near(theirs.bounds()).into_iter().map(move |part| (&targets[part], &parts[part].1[plane]))
        };

        if self.overlaps(source) {
            let saved = source.pieces(&sources).map(|(bytes, piece)| piece.save(bytes));
            for (theirs, data) in saved.collect::<Result<Vec<_>, _>>()? {
                for (target, ours) in near(&theirs) {
                    ours.for_each_shared_run(&theirs, |to, from, len| target.write(to, &data[from..][..len]));
                }
            }
        } else {
            for (bytes, theirs) in source.pieces(&sources) {
                for (target, ours) in near(theirs) {
                    ours.for_each_shared_run(theirs, |to, from, len| target.copy_from(to, bytes, from, len));
                }
            }
        }
        Ok(())
    }

    /// Calls `visit(bytes, offset in them, offset in the dense form of whole, count)`.
    fn for_each_dense_run(
        &self,
        whole: &Info,
        memory: &Memory,
        mut visit: impl FnMut(&Bytes, usize, usize, usize),
    ) -> Result<(), AccessError> {
        let dense: Vec<_> = Piece::all_of(&whole.contiguous(), &vec![0; whole.shape().len()]).collect();
        for (bytes, piece) in self.pieces(&self.open(memory)?) {
            piece.for_each_shared_run(&dense[piece.plane], |here, there, len| visit(bytes, here, there, len));
        }
        Ok(())
    }

    /// The elements with no padding.
    pub fn read_dense(&self, whole: &Info, memory: &Memory) -> Result<Vec<u8>, AccessError> {
        let mut data = scratch(whole.dense_size())?;
        self.for_each_dense_run(whole, memory, |bytes, at, to, len| bytes.read(at, &mut data[to..][..len]))?;
        Ok(data)
    }

    pub fn write_dense(&self, whole: &Info, data: &[u8], memory: &Memory) -> Result<(), AccessError> {
        self.for_each_dense_run(whole, memory, |bytes, at, from, len| bytes.write(at, &data[from..][..len]))
    }

    /// Leaves the bytes between the elements alone.
    pub fn zero(&self, memory: &Memory) -> Result<(), AccessError> {
        static ZEROS: [u8; 4096] = [0; 4096];
        for (bytes, Piece { layout, .. }) in self.pieces(&self.open(memory)?) {
            layout.for_each_run(layout, |at, _, len| {
                for done in (0..len).step_by(ZEROS.len()) {
                    bytes.write(at + done, &ZEROS[..ZEROS.len().min(len - done)]);
                }
            });
        }
        Ok(())
    }
}

/// Zeroed host memory.
pub fn scratch(wanted: usize) -> Result<Vec<u8>, AccessError> {
    let mut data = Vec::new();
    data.try_reserve_exact(wanted).map_err(|_| MemoryError::HostFull { wanted })?;
    data.resize(wanted, 0);
    Ok(data)
}
