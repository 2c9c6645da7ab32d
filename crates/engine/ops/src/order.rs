//! Sorts, searches and scans along one dimension.

use crate::copy::{copy, narrowed};
use crate::index::{INDEX_TYPES, Selection};
use crate::reduce::result_shape;
use crate::rows::map_rows;
use crate::sorting::{Keyed, NAN_KEY, SortKey, keep_first, select};
use crate::{DType, Job, Number, Plan, Scalar, Tensor, TensorMut, ensure, promote, scratch, with_exact};

/// Gets the key and the index of each element of a row, and leaves in front those that it picks.
type Picker = Box<dyn Fn(&mut Vec<Keyed>) + Sync>;

/// Writes the elements that `picker` picks from each of `rows` rows of `x`, and their indices.
fn pick(rows: usize, x: &Tensor, values: &TensorMut, indices: &TensorMut, picker: Picker) -> Plan {
    indices.expect_dtype(&INDEX_TYPES)?;
    Ok(with_exact!(x.dtype(), T => map_rows::<T>(rows, &[x], &[values, indices], move |given, results| {
        let row = &given[0];
        let mut entries = scratch::collect(row.len(), row.iter().map(|value| value.sort_key()).zip(0..));
        picker(&mut entries);
        for (place, &(_, index)) in entries[..results[0].len()].iter().enumerate() {
            results[0][place] = row[index];
            results[1][place] = T::of(index as f64);
        }
    })))
}

/// As [`pick`], of `count` elements along `dim`.
fn pick_along(x: &Tensor, dim: usize, count: usize, values: &TensorMut, indices: &TensorMut, picker: Picker) -> Plan {
    let mut shape = x.at_least_1d().shape().to_vec();
    shape[dim] = count;
    values.at_least_1d().expect_shape(&shape)?;
    indices.at_least_1d().expect_shape(&shape)?;
    let rows = values.count() / count.max(1);
    pick(rows, &x.move_last(&[dim]), &values.move_last(&[dim]), &indices.move_last(&[dim]), picker)
}

/// Sorts along `dim`, stably, and keeps the first `count` or all. NaN is the largest.
pub fn sort(
    x: &Tensor,
    dim: i64,
    count: Option<i64>,
    descending: bool,
    values: &TensorMut,
    indices: &TensorMut,
) -> Plan {
    let dim = x.dim(dim)?;
    let size = x.at_least_1d().shape()[dim] as i64;
    let count = count.unwrap_or(size);
    ensure!((0..=size).contains(&count), "k is {count}, for a dimension of size {size}");
    let picker = move |entries: &mut Vec<Keyed>| {
        if descending {
            entries.iter_mut().for_each(|(key, _)| *key = !*key);
        }
        keep_first(entries, count as usize);
    };
    pick_along(x, dim, count as usize, values, indices, Box::new(picker))
}

/// A place in a sorted row. Of two in the middle, the median is the first.
#[derive(Clone, Copy)]
pub enum Place {
    /// Counted from 1.
    Nth(i64),
    /// The first NaN, if there is one.
    Median,
    MedianOfNumbers,
}

/// The element that sorting along `dim` would put in `place`, and its index. No dimension means all.
pub fn order_statistic(x: &Tensor, dim: Option<i64>, place: Place, values: &TensorMut, indices: &TensorMut) -> Plan {
    let shape = result_shape(x, dim.as_slice(), false)?;
    values.expect_sizes(&shape)?;
    indices.expect_sizes(&shape)?;
    if dim.is_none() && x.is_empty() {
        return copy(&Scalar::from(f64::NAN), values);
    }
    let x = x.move_last(&x.dims(dim.as_slice())?);
    let size = if dim.is_some() { x.shape()[x.rank() - 1] } else { x.count() };
    ensure!(size > 0, "{} has no elements along the dimension, so there is nothing to choose from", x.name());
    if let Place::Nth(k) = place {
        ensure!((1..=size as i64).contains(&k), "k is {k}, for a dimension of size {size}");
    }
    let is_float = x.dtype().is_float();
    let picker = move |entries: &mut Vec<Keyed>| {
        let numbers = entries.iter().filter(|&&(key, _)| !is_float || key != NAN_KEY).count();
        let position = match place {
            Place::Nth(k) => k as usize - 1,
            Place::Median if numbers < size => numbers,
            _ => numbers.saturating_sub(1) / 2,
        };
        entries[0] = select(entries, position);
    };
    pick(values.count(), &x, values, indices, Box::new(picker))
}

/// The largest or the smallest element so far along `dim`, and its last index. NaN beats every number.
pub fn cumulative_extreme(x: &Tensor, dim: i64, is_largest: bool, values: &TensorMut, indices: &TensorMut) -> Plan {
    let dim = x.dim(dim)?;
    let is_float = x.dtype().is_float();
    let merit = move |key: i64| if is_largest || is_float && key == NAN_KEY { key } else { !key };
    let picker = move |entries: &mut Vec<Keyed>| {
        for index in 1..entries.len() {
            if merit(entries[index].0) < merit(entries[index - 1].0) {
                entries[index] = entries[index - 1];
            }
        }
    };
    pick_along(x, dim, x.at_least_1d().shape()[dim], values, indices, Box::new(picker))
}

/// The running sums along `dim`, as `dtype`.
pub fn cumulative_sum(x: &Tensor, dim: usize, dtype: DType, out: &TensorMut) -> Plan {
    scan(x, dim, dtype, false, out)
}

/// The running products along `dim`, as `dtype`.
pub fn cumulative_product(x: &Tensor, dim: usize, dtype: DType, out: &TensorMut) -> Plan {
    scan(x, dim, dtype, true, out)
}

fn scan(x: &Tensor, dim: usize, dtype: DType, multiplies: bool, out: &TensorMut) -> Plan {
    out.expect_shape(x.shape())?;
    let (x, conversion) = narrowed(x, dtype)?;
    let x = x.move_last(&[dim]);
    let out = out.move_last(&[dim]);
    let rows = x.count() / x.shape()[x.rank() - 1].max(1);
    Ok(conversion.with_conversion(&x, dtype).then(
        with_exact!(dtype, T => map_rows::<T>(rows, &[&x], &[&out], move |row, totals| {
            let mut total = T::truth(multiplies);
            for (slot, &value) in totals[0].iter_mut().zip(&row[0]) {
                total = if multiplies { total.times(value) } else { total.plus(value) };
                *slot = total;
            }
        })),
    ))
}

/// Where each of `values` belongs in its row of `sorted`, or in the only row: before the equal elements, or after
/// them. `sorter` holds the indices that sort the rows, if they are not in order.
pub fn search(sorted: &Tensor, sorter: Option<&Tensor>, values: &Tensor, is_after: bool, out: &TensorMut) -> Plan {
    out.expect_dtype(&INDEX_TYPES)?;
    out.expect_sizes(values.shape())?;
    let last = sorted.rank().saturating_sub(1);
    let leading = &sorted.shape()[..last];
    let fits = sorted.rank() == 1 || values.shape().split_last().is_some_and(|(_, own)| own == leading && last > 0);
    ensure!(fits, "{} has shape {:?}, for values of shape {:?}", sorted.name(), sorted.shape(), values.shape());
    let common = promote(&[sorted, values]);
    let rows = leading.iter().product();
    let (sorted, sorting) = match sorter {
        None => (sorted.clone(), Job::default()),
        Some(sorter) => {
            sorter.expect_shape(sorted.shape())?;
            let in_order = TensorMut::zeros(sorted.dtype(), sorted.shape());
            let sorting = Selection::along(sorted, last, sorter)?.read_into(&in_order)?;
            (in_order.into(), sorting)
        }
    };
    let searching = with_exact!(common, T => map_rows::<T>(rows, &[&sorted, values], &[out], move |given, results| {
        let key = |value: T| (if common.is_float() { value.rounded_to(common) } else { value }).sort_key();
        for (result, &value) in results[0].iter_mut().zip(&given[1]) {
            let wanted = key(value);
            // As in PyTorch, NaN goes after everything.
            let is_after = is_after || value.is_unordered();
            let place = given[0].partition_point(|&other| key(other) < wanted || is_after && key(other) == wanted);
            *result = T::of(place as f64);
        }
    }));
    Ok(sorting.then(searching))
}
