//! Other views of a tensor's bytes. A `usize` dimension or range must be valid; an `i64` one is the caller's, and
//! is checked.

use crate::layout::PerDim;
use crate::{Layout, Result, Tensor, TensorMut, ensure};

impl Tensor {
    /// Changes the sizes and strides, and moves the start by the number of elements that `change` returns.
    fn changed(&self, change: impl FnOnce(&mut Vec<(usize, isize)>) -> isize) -> Self {
        let mut dims = self.layout().dims();
        let shift = change(&mut dims);
        self.with_layout(Layout::of(&dims, self.layout().offset() + shift))
    }

    fn rearranged(&self, change: impl FnOnce(&mut Vec<(usize, isize)>)) -> Self {
        self.changed(|dims| {
            change(dims);
            0
        })
    }

    /// Resolves a dimension that may count from the end. A tensor of no dimensions is taken to have one.
    pub fn dim(&self, dim: i64) -> Result<usize> {
        let rank = self.rank().max(1) as i64;
        ensure!((-rank..rank).contains(&dim), "{} has shape {:?}, so no dimension {dim}", self.name(), self.shape());
        Ok(dim.rem_euclid(rank) as usize)
    }

    /// Resolves dimensions that must all differ.
    pub fn dims(&self, dims: &[i64]) -> Result<Vec<usize>> {
        let resolved = dims.iter().map(|&dim| self.dim(dim)).collect::<Result<Vec<_>>>()?;
        let distinct = resolved.iter().enumerate().all(|(index, dim)| !resolved[..index].contains(dim));
        ensure!(distinct, "dimensions {dims:?} name one twice");
        Ok(resolved)
    }

    /// With one dimension of size 1 if it has none, so that what [`dim`](Self::dim) returns exists.
    pub fn at_least_1d(&self) -> Self {
        if self.rank() == 0 { self.unsqueeze(0) } else { self.clone() }
    }

    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Self> {
        if self.shape() == shape {
            return Ok(self.clone());
        }
        Layout::check_shape(shape)?;
        let mut own = self.layout().dims();
        let mut fits = true;
        let mut dims = PerDim::new();
        for &size in shape.iter().rev() {
            let (own_size, stride) = own.pop().unwrap_or((1, 0));
            fits &= own_size == size || own_size == 1;
            dims.push((size, if own_size == size { stride } else { 0 }));
        }
        fits &= own.iter().all(|&(size, _)| size == 1);
        ensure!(fits, "{} has shape {:?}, which does not broadcast to {shape:?}", self.name(), self.shape());
        dims.reverse();
        Ok(self.with_layout(Layout::of(&dims, self.layout().offset())))
    }

    /// This tensor with dimensions of size 1 added or left out, so that it has `shape`.
    pub(crate) fn with_sizes(&self, shape: &[usize]) -> Result<Self> {
        self.expect_sizes(shape)?;
        Ok(self.rearranged(|dims| {
            let mut own = std::mem::take(dims).into_iter().filter(|&(size, _)| size != 1);
            dims.extend(shape.iter().filter_map(|&size| if size == 1 { Some((1, 0)) } else { own.next() }));
        }))
    }

    /// Dimension `i` of the view is dimension `order[i]` of this.
    pub fn permute(&self, order: &[usize]) -> Self {
        if order.iter().copied().eq(0..self.rank()) {
            return self.clone();
        }
        let (shape, strides) = (self.shape(), self.layout().strides());
        let mut dims = PerDim::new();
        for &dim in order {
            dims.push((shape[dim], strides[dim]));
        }
        self.with_layout(Layout::of(&dims, self.layout().offset()))
    }

    pub fn transpose(&self, a: usize, b: usize) -> Self {
        self.rearranged(|dims| dims.swap(a, b))
    }

    /// Moves `last` behind the other dimensions. A tensor of no dimensions is taken to have one.
    pub fn move_last(&self, last: &[usize]) -> Self {
        let others = (0..self.rank().max(1)).filter(|dim| !last.contains(dim));
        self.at_least_1d().permute(&others.chain(last.iter().copied()).collect::<Vec<_>>())
    }

    pub fn unsqueeze(&self, dim: usize) -> Self {
        self.repeat_along(dim, 1)
    }

    /// Inserts a dimension along which nothing changes.
    pub fn repeat_along(&self, dim: usize, size: usize) -> Self {
        self.rearranged(|dims| dims.insert(dim, (size, 0)))
    }

    pub fn narrow(&self, dim: usize, start: usize, len: usize) -> Self {
        self.slice(dim, start, len, 1)
    }

    /// Takes `len` indices of `dim`: `start`, `start + step` and so on.
    pub fn slice(&self, dim: usize, start: usize, len: usize, step: isize) -> Self {
        self.changed(|dims| {
            let stride = dims[dim].1;
            dims[dim] = (len, if len > 1 { stride * step } else { stride });
            start as isize * stride
        })
    }

    pub fn flip(&self, dim: usize) -> Self {
        let size = self.shape()[dim];
        self.slice(dim, size.saturating_sub(1), size, -1)
    }

    /// Fixes one index, and drops its dimension.
    pub fn select(&self, dim: usize, index: usize) -> Self {
        self.changed(|dims| dims.remove(dim).1 * index as isize)
    }

    /// Splits `dim` in two, whose sizes multiply to its own.
    pub fn split(&self, dim: usize, outer: usize, inner: usize) -> Self {
        self.rearranged(|dims| {
            let stride = dims[dim].1;
            dims[dim] = (inner, stride);
            dims.insert(dim, (outer, stride * inner as isize));
        })
    }

    /// The same elements in the same order, if one stride leads from each to the next.
    pub fn reshape(&self, shape: &[usize]) -> Option<Self> {
        let step = self.layout().flat_stride()?;
        let dense = Layout::contiguous(shape);
        let dims: Vec<_> = dense.dims().into_iter().map(|(size, stride)| (size, stride * step)).collect();
        (dense.count() == self.count()).then(|| self.with_layout(Layout::of(&dims, self.layout().offset())))
    }

    /// Joins `dim` and the next, if their strides allow it.
    pub fn join(&self, dim: usize) -> Option<Self> {
        let pair = Layout::of(&self.layout().dims()[dim..dim + 2], 0);
        let stride = pair.flat_stride()?;
        Some(self.rearranged(|dims| {
            dims.remove(dim);
            dims[dim] = (pair.count(), stride);
        }))
    }
}

macro_rules! writable_views {
    ($($view:ident($($parameter:ident: $type:ty),*);)*) => {$(
        pub fn $view(&self, $($parameter: $type),*) -> Self {
            self.writable(Tensor::$view(self, $($parameter),*))
        }
    )*};
}

/// The views of [`Tensor`] that outputs need, which stay writable. [`TensorMut::writable`] serves for any other.
impl TensorMut {
    writable_views! {
        at_least_1d();
        permute(order: &[usize]);
        transpose(a: usize, b: usize);
        move_last(last: &[usize]);
        unsqueeze(dim: usize);
        narrow(dim: usize, start: usize, len: usize);
        slice(dim: usize, start: usize, len: usize, step: isize);
        flip(dim: usize);
        select(dim: usize, index: usize);
        split(dim: usize, outer: usize, inner: usize);
    }

    pub fn reshape(&self, shape: &[usize]) -> Option<Self> {
        Tensor::reshape(self, shape).map(|view| self.writable(view))
    }

    /// The start of its memory, for a result whose size depends on the data.
    pub fn start(&self, shape: &[usize]) -> Result<Self> {
        let count = shape.iter().product();
        if count == 0 {
            return Ok(Self::zeros(self.dtype(), shape));
        }
        let flat = self.reshape(&[self.count()]).filter(|flat| count <= flat.count());
        let start = flat.and_then(|flat| flat.narrow(0, 0, count).reshape(shape));
        let reason = || format!("{} must be contiguous, with room for {count} elements", self.name());
        start.ok_or_else(|| crate::Error::Invalid(reason()))
    }
}
