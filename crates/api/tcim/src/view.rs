//! Moves a tensor's elements, however they are laid out and spread.

use std::iter::zip;

use houmo::model::{Info, Plane};
use sim::memory::{AccessError, Bytes, Memory, MemoryError, Region};

/// One box of one of a tensor's planes.
#[derive(Clone)]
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

    /// Calls `visit(offset here, offset in other, bytes)` for the elements that both hold.
    #[inline]
    fn for_each_shared_run(&self, other: &Self, visit: impl FnMut(usize, usize, usize)) {
        if self.plane == other.plane
            && let Some((start, shape)) =
                overlap((&self.start, &self.layout.shape), (&other.start, &other.layout.shape))
        {
            let [here, there] = [self, other].map(|piece| piece.layout.part(&relative(&start, &piece.start), &shape));
            here.for_each_run(&there, visit);
        }
    }
}

/// The start and shape of what two boxes have in common.
pub fn overlap(a: (&[usize], &[usize]), b: (&[usize], &[usize])) -> Option<(Vec<usize>, Vec<usize>)> {
    let along = |axis: usize| {
        let start = a.0[axis].max(b.0[axis]);
        let end = (a.0[axis] + a.1[axis]).min(b.0[axis] + b.1[axis]);
        (start < end).then(|| (start, end - start))
    };
    (0..a.0.len()).map(along).collect()
}

pub fn relative(position: &[usize], origin: &[usize]) -> Vec<usize> {
    zip(position, origin).map(|(at, from)| at - from).collect()
}

/// Where a tensor's elements are. It keeps no memory alive, so queued work can hold it.
#[derive(Clone, Default)]
pub struct View {
    parts: Vec<(Region, Vec<Piece>)>,
}

impl View {
    /// Adds a part that `region` holds, laid out as `info`, at `start` in the whole.
    pub fn add(&mut self, region: Region, info: &Info, start: &[usize]) {
        self.parts.push((region, Piece::all_of(info, start).collect()));
    }

    pub fn regions(&self) -> impl Iterator<Item = Region> {
        self.parts.iter().map(|&(region, _)| region)
    }

    fn for_each_piece(
        &self,
        memory: &Memory,
        mut visit: impl FnMut(&Bytes, &Piece) -> Result<(), AccessError>,
    ) -> Result<(), AccessError> {
        self.parts.iter().try_for_each(|(region, pieces)| {
            let bytes = memory.bytes(region)?;
            pieces.iter().try_for_each(|piece| visit(&bytes, piece))
        })
    }

    pub fn copy_from(&self, source: &Self, memory: &Memory) -> Result<(), AccessError> {
        self.for_each_piece(memory, |target, ours| {
            source.for_each_piece(memory, |source, theirs| {
                ours.for_each_shared_run(theirs, |to, from, len| target.copy_from(to, source, from, len));
                Ok(())
            })
        })
    }

    /// Calls `visit(bytes, offset in them, offset in the dense form of whole, count)`.
    fn for_each_dense_run(
        &self,
        whole: &Info,
        memory: &Memory,
        mut visit: impl FnMut(&Bytes, usize, usize, usize),
    ) -> Result<(), AccessError> {
        let dense: Vec<_> = Piece::all_of(&whole.contiguous(), &vec![0; whole.shape().len()]).collect();
        self.for_each_piece(memory, |bytes, piece| {
            piece.for_each_shared_run(&dense[piece.plane], |here, there, len| visit(bytes, here, there, len));
            Ok(())
        })
    }

    pub fn read_dense(&self, whole: &Info, into: &mut [u8], memory: &Memory) -> Result<(), AccessError> {
        self.for_each_dense_run(whole, memory, |bytes, at, to, len| bytes.read(at, &mut into[to..][..len]))
    }

    pub fn write_dense(&self, whole: &Info, data: &[u8], memory: &Memory) -> Result<(), AccessError> {
        self.for_each_dense_run(whole, memory, |bytes, at, from, len| bytes.write(at, &data[from..][..len]))
    }

    /// Leaves the bytes between the elements alone.
    pub fn zero(&self, memory: &Memory) -> Result<(), AccessError> {
        static ZEROS: [u8; 4096] = [0; 4096];
        self.for_each_piece(memory, |bytes, Piece { layout, .. }| {
            layout.for_each_run(layout, |at, _, len| {
                for done in (0..len).step_by(ZEROS.len()) {
                    bytes.write(at + done, &ZEROS[..ZEROS.len().min(len - done)]);
                }
            });
            Ok(())
        })
    }
}

/// Zeroed host memory for a tensor's dense form.
pub fn scratch(info: &Info) -> Result<Vec<u8>, AccessError> {
    let mut data = Vec::new();
    let wanted = info.dense_size();
    data.try_reserve_exact(wanted).map_err(|_| MemoryError::HostFull { wanted })?;
    data.resize(wanted, 0);
    Ok(data)
}
