//! The one way in which many elements become one, along any dimensions.
//!
//! The elements are visited in the order of memory, in segments whose bounds depend only on the shape and the strides.
//! The segments' results are then folded in the same way. So long sums stay accurate, and threads change no result.

use std::ops::Range;

use crate::blocks::{BLOCK, Cuts};
use crate::formula::{BlockLoop, BlockLoops};
use crate::rows::{fold_lanes, wide_for};
use crate::sorting::outermost_first;
use crate::walk::Walk;
use crate::{DType, Number, Result, Tensor, TensorMut, cpu, parallel, scratch};

/// How many rows are added to one row of partial results.
const DEPTH: usize = 128;

#[derive(Clone, Copy)]
pub(crate) enum Combine {
    Sum,
    Product,
    /// NaN beats every number.
    Largest,
    Smallest,
}

/// What to make of each row of the operands.
pub(crate) struct Fold {
    /// It computes in the [`Number`] for this.
    pub dtype: DType,
    pub combine: Combine,
    /// What is combined. Without it, that is the one operand.
    pub term: Option<BlockLoops>,
    /// Whether the term's last operand is the index in the row.
    pub is_numbered: bool,
    pub divisor: Option<f64>,
    /// Applied to each result, after the divisor.
    pub finish: Option<Box<dyn Fn(f64) -> f64 + Sync>>,
}

impl Fold {
    pub fn new(dtype: DType, combine: Combine) -> Self {
        Self { dtype, combine, term: None, is_numbered: false, divisor: None, finish: None }
    }

    /// The operands have one shape, which is `out`'s followed by that of a row. Only a running job can ask.
    pub fn run(&self, mut operands: Vec<Tensor>, out: &TensorMut) -> Result {
        if out.is_empty() {
            return Ok(());
        }
        let x = &operands[0];
        let (kept, reduced) = x.layout().strides().split_at(out.rank());
        let kept = outermost_first(kept);
        let reduced: Vec<_> = outermost_first(reduced).into_iter().map(|dim| dim + out.rank()).collect();
        let len = x.count() / out.count();
        let (sizes, strides) = (x.shape(), x.layout().strides());
        let along = reduced.iter().rfind(|&&dim| sizes[dim] > 1).map_or(isize::MAX, |&dim| strides[dim].abs());
        let mut outer = kept.iter().take_while(|&&dim| strides[dim].abs() >= along).count();
        let mut width: usize = kept[outer..].iter().map(|&dim| sizes[dim]).product();
        // Small blocks are gathered.
        if width * len < BLOCK / 2 {
            (outer, width) = if width >= 16 { (0, out.count()) } else { (kept.len(), 1) };
        }
        let order = [&kept[..outer], &reduced, &kept[outer..]].concat();
        for operand in &mut operands {
            *operand = operand.apart_from(out)?.permute(&order);
        }
        let out = &out.permute(&kept);
        let floats = self.term.and_then(|term| term.float);
        let longest = if self.term.is_some() { 2 * BLOCK } else { 4 * BLOCK };
        let level = Level { fold: self, operands: &operands, len, width, longest };
        match self.dtype {
            DType::F64 => level.run(floats.map(|floats| floats.1), out),
            dtype if dtype.is_float() => level.run(floats.map(|floats| floats.0), out),
            _ => level.run(self.term.and_then(|term| term.integer), out),
        }
        Ok(())
    }
}

/// Operands that are matrices of `len` rows and `width` columns. Each column gives a result.
struct Level<'a> {
    fold: &'a Fold,
    operands: &'a [Tensor],
    len: usize,
    width: usize,
    /// The most elements that are taken at a time.
    longest: usize,
}

/// Gets the partial results from some index on.
type Sink<'a, T> = dyn Fn(usize, &mut [T]) + Sync + 'a;

impl Level<'_> {
    fn run<T: Number>(&self, term: Option<BlockLoop<T>>, out: &TensorMut) {
        let results = out.count();
        let finish = |start, values: &mut [T]| {
            if let Some(divisor) = self.fold.divisor {
                values.iter_mut().for_each(|value| *value = T::of(value.to_f64() / divisor));
            }
            if let Some(finish) = &self.fold.finish {
                values.iter_mut().for_each(|value| *value = T::of(finish(value.to_f64())));
            }
            out.write(start, values);
        };
        if self.len == 0 {
            let mut values = scratch::zeros(results);
            along(self.fold.combine, &[], &mut values);
            return finish(0, &mut values);
        }
        // Narrow rows are taken several at a time.
        let stacked = (BLOCK / self.width).max(1);
        let segments = self.len.div_ceil(if self.width > 1 { DEPTH * stacked } else { self.longest });
        let partial = (segments > 1).then(|| TensorMut::zeros(T::DTYPE, &[segments * results]));
        let sink = |start, values: &mut [T]| match &partial {
            Some(partial) => partial.write(start, values),
            None => finish(start, values),
        };
        if self.width > 1 {
            self.fold_columns(term, [results, stacked, segments], &sink);
        } else {
            self.fold_runs(term, results, &sink);
        }
        if let Some(partial) = partial {
            Level { operands: &[partial.into()], len: segments, ..*self }.run::<T>(None, out);
        }
    }

    /// For a width of 1.
    fn fold_runs<T: Number>(&self, term: Option<BlockLoop<T>>, results: usize, sink: &Sink<T>) {
        let cuts = Cuts::new(results * self.len, self.len, self.longest, false);
        let per_block = (cuts.step / self.len).max(1);
        parallel::for_ranges(cuts.blocks(), self.cost(cuts.step), &|blocks| {
            let mut terms = Terms::new(self, term);
            let mut values = scratch::zeros(results.max(cuts.blocks()).min(per_block.max(64)));
            let mut first = blocks.start * per_block;
            let mut held = 0;
            for block in blocks.clone() {
                let elements = cuts.block(block);
                let count = elements.len().div_ceil(self.len);
                terms.visit(elements, &mut |terms| along(self.fold.combine, terms, &mut values[held..held + count]));
                held += count;
                if held + per_block > values.len() || block + 1 == blocks.end {
                    sink(first, &mut values[..held]);
                    first += held;
                    held = 0;
                }
            }
        });
    }

    fn fold_columns<T: Number>(&self, term: Option<BlockLoop<T>>, sizes: [usize; 3], sink: &Sink<T>) {
        let [results, stacked, segments] = sizes;
        let Self { len, width, longest, .. } = *self;
        let combine = self.fold.combine;
        let run = if stacked > 1 { width } else { self.operands[0].layout().run().0.min(width) };
        let cuts = Cuts::new(width, run, longest, false);
        let depth = len.min(DEPTH * stacked);
        let count = results / width * segments * cuts.blocks();
        parallel::for_ranges(count, self.cost(depth * cuts.step.min(width)), &|tiles| {
            let mut terms = Terms::new(self, term);
            let mut values = scratch::zeros(longest.min(width * len));
            for tile in tiles {
                let (segment, columns) = (tile / cuts.blocks(), cuts.block(tile % cuts.blocks()));
                let (top, first) = (segment / segments * len, segment % segments * depth);
                let rows = top + first..top + len.min(first + depth);
                for row in rows.clone().step_by(stacked) {
                    let last = rows.end.min(row + stacked) - 1;
                    terms.visit(row * width + columns.start..last * width + columns.end, &mut |terms| {
                        let values = &mut values[..terms.len()];
                        if row == rows.start { values.copy_from_slice(terms) } else { across(combine, terms, values) }
                    });
                }
                let mut height = rows.len().min(stacked);
                while height > 1 {
                    let (lower, upper) = values[..height * width].split_at_mut(height.div_ceil(2) * width);
                    across(combine, upper, &mut lower[..upper.len()]);
                    height = height.div_ceil(2);
                }
                sink(segment * width + columns.start, &mut values[..columns.len()]);
            }
        });
    }

    fn cost(&self, elements: usize) -> usize {
        (elements * self.operands.len()).div_ceil(2)
    }
}

/// One thread's source of what is combined.
struct Terms<'a, T> {
    level: &'a Level<'a>,
    walk: Walk<'a, T>,
    term: Option<BlockLoop<T>>,
    /// The terms, and then the indices.
    buffer: Vec<T>,
}

impl<'a, T: Number> Terms<'a, T> {
    fn new(level: &'a Level, term: Option<BlockLoop<T>>) -> Self {
        let count = level.operands[0].count();
        let buffer = scratch::zeros(if term.is_some() { 2 * level.longest.min(count) } else { 0 });
        Self { level, walk: Walk::new(count, level.operands, &[]), term, buffer }
    }

    #[inline(never)]
    fn visit(&mut self, elements: Range<usize>, visit: &mut dyn FnMut(&[T])) {
        let Level { fold, len, width, .. } = *self.level;
        self.walk.step(elements.clone(), &mut |given, _| {
            let Some(term) = self.term else { return visit(given[0]) };
            let (terms, indices) = self.buffer[..2 * elements.len()].split_at_mut(elements.len());
            if fold.is_numbered {
                number(indices, elements.start, len, width);
                term(&[given[0], given[1], indices], terms);
            } else {
                term(given, terms);
            }
            visit(terms);
        });
    }
}

/// Gives each element from the `start`th the number of its row.
fn number<T: Number>(indices: &mut [T], start: usize, len: usize, width: usize) {
    if width > 1 {
        for (row, indices) in (start / width..).zip(indices.chunks_mut(width)) {
            indices.fill(T::of((row % len) as f64));
        }
        return;
    }
    let first = T::of((start % len) as f64);
    for indices in indices.chunks_mut(len) {
        (0..indices.len() as i32).for_each(|step| indices[step as usize] = first + T::of(step.into()));
    }
}

/// Folds each of as many rows of `terms` as there are `results`.
#[inline(never)]
fn along<T: Number>(combine: Combine, terms: &[T], results: &mut [T]) {
    let len = terms.len() / results.len();
    wide_for::<T, _>(
        #[inline(always)]
        || {
            for (row, result) in results.iter_mut().enumerate() {
                let row = &terms[row * len..][..len];
                *result = match combine {
                    Combine::Sum => fold_lanes(row, T::ZERO, |x| x, T::plus),
                    Combine::Product => product(row),
                    Combine::Largest => fold_lanes(row, T::of(f64::NEG_INFINITY), |x| x, largest),
                    Combine::Smallest => fold_lanes(row, T::of(f64::INFINITY), |x| x, smallest),
                };
            }
        },
    );
}

/// As [`Number::larger`], in a form that is not compiled to masked stores, which are slow.
#[inline(always)]
fn largest<T: Number>(term: T, result: T) -> T {
    let chosen = if term > result { term } else { result };
    if term.is_unordered() { T::of(f64::NAN) } else { chosen }
}

#[inline(always)]
fn smallest<T: Number>(term: T, result: T) -> T {
    let chosen = if term < result { term } else { result };
    if term.is_unordered() { T::of(f64::NAN) } else { chosen }
}

#[inline(never)]
fn product<T: Number>(row: &[T]) -> T {
    row.iter().copied().fold(T::ONE, T::times)
}

/// Combines each result with the term at its index.
#[inline(never)]
fn across<T: Number>(combine: Combine, terms: &[T], results: &mut [T]) {
    macro_rules! each {
        ($combine:path) => {
            for (result, &term) in results.iter_mut().zip(terms) {
                *result = $combine(term, *result);
                if T::DTYPE != DType::F32 {
                    cpu::keep_scalar();
                }
            }
        };
    }
    wide_for::<T, _>(
        #[inline(always)]
        || match combine {
            Combine::Sum => each!(T::plus),
            Combine::Product => each!(T::times),
            Combine::Largest => each!(largest),
            Combine::Smallest => each!(smallest),
        },
    );
}
