//! Rows of a large tensor that indices name, such as the slots of a cache of keys. A job uses only those.

use std::rc::Rc;

use crate::{Job, Plan, Result, Tensor, TensorMut, ensure, scratch};

/// Copies row `from` of `source` over row `to` of `out`, for each pair in turn. Both have rows of `len` elements.
pub(super) fn copy_rows(source: &Tensor, out: &TensorMut, len: usize, pairs: &[[usize; 2]]) {
    pairs.iter().for_each(|[from, to]| source.move_to(from * len, len, out, to * len));
}

/// For each row in turn, its slot, or `None` to leave it out. Only a running job can ask.
type Finder = dyn Fn(&[Tensor]) -> Result<Vec<Option<usize>>>;

/// Slots, which are the indices of the first dimensions of a cache in row-major order.
#[derive(Clone)]
pub struct Slots {
    indices: Vec<Tensor>,
    /// The sizes of those dimensions.
    shape: Vec<usize>,
    /// How many rows go there, or come from there.
    count: usize,
    find: Rc<Finder>,
}

impl Slots {
    /// The last dimension of `indices` has an index for each of `sizes`, which together cover `shape`.
    /// A negative one marks padding.
    pub fn at(indices: &Tensor, sizes: Vec<usize>, shape: &[usize]) -> Result<Self> {
        indices.expect_dtype(&crate::index::INDEX_TYPES)?;
        let count = indices.count() / sizes.len();
        let find = move |tensors: &[Tensor]| {
            let mut slots = scratch::zeros(count);
            for (slot, place) in slots.iter_mut().zip(tensors[0].to_vec::<i64>().chunks(sizes.len())) {
                *slot = Some(0);
                for (&index, &size) in place.iter().zip(&sizes) {
                    ensure!(index < size as i64, "{} holds {index}, and there are {size} places", tensors[0].name());
                    *slot = slot.filter(|_| index >= 0).map(|slot| slot * size + index as usize);
                }
            }
            Ok(slots)
        };
        Ok(Self { indices: vec![indices.clone()], shape: shape.to_vec(), count, find: Rc::new(find) })
    }

    /// Of a cache `[blocks, rows of a block]`: the rows of each sequence in turn, which may be fewer than `count`.
    /// The tensors are the block table, the lengths or their running totals from 0, and optionally each first position.
    pub fn of_sequences(indices: Vec<Tensor>, are_totals: bool, shape: [usize; 2], count: usize) -> Result<Self> {
        indices.iter().try_for_each(|tensor| tensor.expect_dtype(&crate::index::INDEX_TYPES))?;
        indices[0].expect_rank(2)?;
        let [batch, width] = [0, 1].map(|dim| indices[0].shape()[dim]);
        indices[1].expect_shape(&[batch + usize::from(are_totals)])?;
        indices[2..].iter().try_for_each(|starts| starts.expect_shape(&[batch]))?;
        let [blocks, size] = shape;
        ensure!(size > 0, "the blocks of the cache have no rows");
        let find = move |tensors: &[Tensor]| {
            let (table, lengths) = (&tensors[0], tensors[1].to_vec::<i64>());
            let starts = tensors.get(2).map_or_else(|| scratch::zeros(batch), Tensor::to_vec::<i64>);
            let mut slots = scratch::collect(count, std::iter::empty());
            for (number, start) in starts.into_iter().enumerate() {
                let length =
                    if are_totals { lengths[number + 1].saturating_sub(lengths[number]) } else { lengths[number] };
                let room = count - slots.len();
                ensure!(
                    (0..=room as i64).contains(&length),
                    "sequence {number} has {length} rows, and there is room for {room}"
                );
                for row in (0..length as usize).step_by(size) {
                    let column = start as usize / size + row / size;
                    ensure!(
                        start >= 0 && column < width,
                        "sequence {number} starts at {start}, and leaves {}",
                        table.name()
                    );
                    let first = block_number(table, [number, column], blocks)? * size;
                    slots.extend((first..first + size.min(length as usize - row)).map(Some));
                }
            }
            Ok(slots)
        };
        Ok(Self { indices, shape: shape.to_vec(), count, find: Rc::new(find) })
    }

    /// Checks that `rows` fit the slots of `cache`, and returns their length with a job that uses only those slots.
    fn job(&self, rows: &Tensor, cache: &Tensor) -> Result<(usize, Job)> {
        rows.expect_dtype(&[cache.dtype()])?;
        let len = cache.shape().strip_prefix(&self.shape[..]).map(|row| row.iter().product::<usize>());
        let len = len.filter(|len| len.checked_mul(self.count) == Some(rows.count()));
        let Some(len) = len else {
            let (count, slots) = (self.count, &self.shape);
            let shapes = format!("{} {:?} and {} {:?}", rows.name(), rows.shape(), cache.name(), cache.shape());
            return Err(crate::Error::Invalid(format!(
                "{shapes} are not {count} rows and {slots:?} slots of one size"
            )));
        };
        let (slots, whole) = (self.clone(), cache.clone());
        let parts = move |visit: &mut dyn FnMut(Tensor)| {
            for [_, mut slot] in slots.pairs()? {
                let mut part = whole.clone();
                for (dim, size) in slots.shape.iter().enumerate().rev() {
                    part = part.select(dim, slot % size);
                    slot /= size;
                }
                visit(part);
            }
            Ok(())
        };
        Ok((len, Job::default().reading(&self.indices).using_parts(cache, Box::new(parts))))
    }

    /// Each row, with its slot.
    fn pairs(&self) -> Result<Vec<[usize; 2]>> {
        let slots = (self.find)(&self.indices)?;
        Ok(scratch::collect(slots.len(), slots.into_iter().enumerate().filter_map(|(row, slot)| Some([row, slot?]))))
    }

    /// Of two rows for one slot, the later stays.
    pub fn store(&self, rows: &Tensor, cache: &TensorMut) -> Plan {
        let (len, job) = self.job(rows, cache)?;
        let (slots, rows, cache) = (self.clone(), rows.clone(), cache.clone());
        Ok(job.reading([&rows]).writing([&cache]).step(move || {
            copy_rows(&rows.apart_from(&cache)?, &cache, len, &slots.pairs()?);
            Ok(())
        }))
    }

    /// Rows without a slot stay as they are.
    pub fn fetch(&self, cache: &Tensor, rows: &TensorMut) -> Plan {
        let (len, job) = self.job(rows, cache)?;
        let (slots, rows, cache) = (self.clone(), rows.clone(), cache.clone());
        Ok(job.reading([&cache]).writing([&rows]).step(move || {
            let mut pairs = slots.pairs()?;
            pairs.iter_mut().for_each(|pair| pair.reverse());
            copy_rows(&cache.apart_from(&rows)?, &rows, len, &pairs);
            Ok(())
        }))
    }
}

/// An entry of a block table. A card does not check it, and uses whatever lies there.
pub(super) fn block_number(table: &Tensor, [row, column]: [usize; 2], blocks: usize) -> Result<usize> {
    let mut entry = [0i64];
    table.read(row * table.shape()[1] + column, &mut entry);
    let ([block], name) = (entry, table.name());
    ensure!(
        (0..blocks as i64).contains(&block),
        "{name}[{row}, {column}] is {block}, and the cache has {blocks} blocks"
    );
    Ok(block as usize)
}
