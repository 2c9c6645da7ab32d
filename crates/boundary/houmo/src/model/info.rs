//! What a tensor holds, and where each element lies.

use std::fmt;
use std::iter::zip;
use std::sync::Arc;

use dtype::DType;

use input::ensure;

use crate::model::{Format, ModelError, Plane, Quant, element};

const MAX_RANK: usize = 32;
/// More than any address space holds.
const MAX_BYTES: usize = 1 << 60;
/// Y: image, row, pixel. UV: image, row, pair, component. Then the offset of the UV plane.
const IMAGE_STRIDES: usize = 8;

/// A valid description: every size that it implies fits.
#[derive(Clone, Debug, PartialEq)]
pub struct Info {
    format: Format,
    element: DType,
    shape: Vec<usize>,
    /// In bytes. Empty means dense.
    strides: Vec<usize>,
    /// Padding after the last element.
    span: usize,
    size: usize,
    quant: Option<Arc<Quant>>,
}

impl Info {
    /// An image's shape is `[n, 3, height, width]`.
    pub fn new(
        format: Format,
        element: DType,
        shape: &[usize],
        strides: &[usize],
        span: usize,
    ) -> Result<Self, ModelError> {
        ensure!(element::ALL.contains(&element), "TCIM has no type {element}");
        ensure!(shape.len() <= MAX_RANK, "a shape has at most {MAX_RANK} dimensions, not {}", shape.len());
        let bytes = shape.iter().try_fold(element.size(), |bytes, &extent| bytes.checked_mul(extent.max(1)));
        ensure!(bytes.is_some_and(|bytes| bytes <= MAX_BYTES), "the size of shape {shape:?} overflows");
        if let Some([rows, columns]) = format.subsampling() {
            let is_image = element == DType::U8 && matches!(shape, [_, 3, _, _]);
            ensure!(
                is_image,
                "a {format} image is UINT8 with shape [n, 3, height, width], not {} {shape:?}",
                element::name(element)
            );
            let height = shape[2];
            let width = shape[3];
            ensure!(height.is_multiple_of(rows), "a {format} image needs an even height, not {height}");
            ensure!(width.is_multiple_of(columns), "a {format} image needs an even width, not {width}");
        }
        let count = if format == Format::Nd { shape.len() } else { IMAGE_STRIDES };
        ensure!(
            strides.is_empty() || strides.len() == count,
            "{format} {shape:?} needs {count} strides, not {}",
            strides.len()
        );

        let info =
            Self { format, element, shape: shape.to_vec(), strides: strides.to_vec(), span, size: 0, quant: None };
        let planes = info.planes();
        let size = planes.iter().try_fold(0, |size, plane| Some(plane.end()?.max(size)));
        let size = size.filter(|size| size.saturating_add(span) <= MAX_BYTES);
        let overflow = || {
            ModelError::Invalid(format!(
                "the size of shape {shape:?} with strides {strides:?} and span {span} overflows"
            ))
        };
        let size = size.ok_or_else(overflow)?;
        ensure!(
            size >= info.dense_size(),
            "strides {strides:?} make {} elements overlap; strides count bytes",
            element::name(element)
        );
        Ok(Self { size, ..info })
    }

    pub fn with_quant(self, quant: Quant) -> Result<Self, ModelError> {
        quant.check(&self.shape)?;
        Ok(Self { quant: Some(Arc::new(quant)), ..self })
    }

    /// The image whose buffer holds all of `y`, then all of `uv`.
    pub fn merge_image(y: &Self, uv: &Self) -> Result<Self, ModelError> {
        let luma = y.planes().remove(0);
        let chroma = uv.planes().remove(0);
        let strides = [&luma.strides[..], &chroma.strides, &[y.mem_size()]].concat();
        let plain = [y, uv].iter().all(|plane| plane.format == Format::Nd && plane.element == DType::U8);
        let merge = |format| {
            let &[images, height, width] = &y.shape[..] else { return None };
            let image = Self::new(format, DType::U8, &[images, 3, height, width], &strides, uv.span).ok()?;
            (plain && image.planes().get(1)?.shape == uv.shape).then_some(image)
        };
        Format::ALL.into_iter().find_map(merge).ok_or_else(|| {
            let y = y.brief();
            let uv = uv.brief();
            ModelError::Invalid(format!(
                "{y} and {uv} are not an image's UINT8 planes, [n, h, w] and [n, rows, pairs, 2]"
            ))
        })
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn element(&self) -> DType {
        self.element
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn strides(&self) -> &[usize] {
        &self.strides
    }

    pub fn span(&self) -> usize {
        self.span
    }

    pub fn quant(&self) -> Option<&Quant> {
        self.quant.as_deref()
    }

    /// Bytes with all padding.
    pub fn mem_size(&self) -> usize {
        self.size + self.span
    }

    /// Bytes with no padding.
    pub fn dense_size(&self) -> usize {
        self.planes().iter().map(|plane| plane.shape.iter().product::<usize>() * plane.element_size).sum()
    }

    /// One for an ND tensor; Y and UV for an image.
    pub fn planes(&self) -> Vec<Plane> {
        let element_size = self.element.size();
        let strided =
            |offset, shape, strides: &[usize]| Plane { offset, shape, strides: strides.to_vec(), element_size };
        let shapes = self.per_plane(&self.shape, 2);
        match (&shapes[..], &self.strides[..]) {
            ([shape], []) => vec![Plane::dense(0, shape, element_size)],
            ([shape], strides) => vec![strided(0, shape.clone(), strides)],
            (_, []) => {
                let [mut y, mut uv] = [0, 1].map(|plane| Plane::dense(0, &shapes[plane], element_size));
                uv.offset = y.strides[0];
                y.strides[0] += uv.strides[0];
                uv.strides[0] = y.strides[0];
                vec![y, uv]
            }
            (_, all) => vec![strided(0, shapes[0].clone(), &all[..3]), strided(all[7], shapes[1].clone(), &all[3..7])],
        }
    }

    /// A position in this tensor, as a position in each of its planes.
    pub fn position_in_planes(&self, position: &[usize]) -> Vec<Vec<usize>> {
        self.per_plane(position, 0)
    }

    fn per_plane(&self, at: &[usize], component: usize) -> Vec<Vec<usize>> {
        match self.format.subsampling() {
            None => vec![at.to_vec()],
            Some([rows, columns]) => {
                vec![vec![at[0], at[2], at[3]], vec![at[0], at[2] / rows, at[3] / columns, component]]
            }
        }
    }

    fn strides_of(planes: &[Plane]) -> Vec<usize> {
        let mut strides: Vec<_> = planes.iter().flat_map(|plane| &plane.strides).copied().collect();
        strides.extend(planes.get(1).map(|uv| uv.offset.saturating_sub(planes[0].offset)));
        strides
    }

    /// Whether data can be copied between the two.
    pub fn matches(&self, other: &Self) -> bool {
        (self.format, self.element, &self.shape) == (other.format, other.element, &other.shape)
    }

    /// Whether they match, and each element is at the same byte in both.
    pub fn lies_like(&self, other: &Self) -> bool {
        self.matches(other) && zip(self.planes(), other.planes()).all(|(ours, theirs)| ours.lies_like(&theirs))
    }

    pub fn is_contiguous(&self) -> bool {
        self.strides.is_empty() || self.lies_like(&self.contiguous())
    }

    pub fn contiguous(&self) -> Self {
        Self { strides: Vec::new(), span: 0, size: self.dense_size(), ..self.clone() }
    }

    /// With strides filled in, and rank 0 made `[1]`.
    pub fn explicit(&self) -> Self {
        let shape = if self.shape.is_empty() { vec![1] } else { self.shape.clone() };
        let info = Self { shape, ..self.clone() };
        Self { strides: Self::strides_of(&info.planes()), ..info }
    }

    /// Dense if the size of an element changes.
    pub fn as_type(&self, element: DType) -> Result<Self, ModelError> {
        let (strides, span) =
            if element.size() == self.element.size() { (self.strides(), self.span) } else { (&[][..], 0) };
        Ok(Self { quant: self.quant.clone(), ..Self::new(self.format, element, &self.shape, strides, span)? })
    }

    /// A dense tensor of this kind with another shape, such as that of a view.
    pub fn resized(&self, shape: &[usize]) -> Result<Self, ModelError> {
        if self.quant().is_some_and(|quant| !quant.block_shape.is_empty()) && shape != self.shape {
            return Err(ModelError::Unsupported("a tensor with a scale for each block cannot be divided".into()));
        }
        Ok(Self { quant: self.quant.clone(), ..Self::new(self.format, self.element, shape, &[], 0)? })
    }

    /// The box of `shape` at `start`, and the offset of its first byte.
    pub fn part(&self, start: &[usize], shape: &[usize]) -> Result<(Self, usize), ModelError> {
        let rank = self.shape.len();
        ensure!(
            start.len() == rank && shape.len() == rank,
            "a box in {} needs {rank} starts and extents",
            self.brief()
        );
        if (0..rank).any(|axis| start[axis].saturating_add(shape[axis]) > self.shape[axis]) {
            return Err(ModelError::OutOfRange(format!(
                "the box {shape:?} at {start:?} leaves shape {:?}",
                self.shape
            )));
        }
        let dense = self.resized(shape)?;
        if let Some([rows, columns]) = self.format.subsampling() {
            let on_pair = start[2].is_multiple_of(rows) && start[3].is_multiple_of(columns);
            ensure!(on_pair, "a box at {start:?} would split a UV pair");
        }
        let boxes = zip(self.position_in_planes(start), dense.planes());
        let planes: Vec<_> = zip(self.planes(), boxes).map(|(all, (at, part))| all.part(&at, &part.shape)).collect();
        let offset = if shape.contains(&0) { 0 } else { planes[0].offset };
        ensure!(planes.iter().all(|plane| plane.offset >= offset), "the box's UV plane would come before its Y plane");
        let strided = Self::new(self.format, self.element, shape, &Self::strides_of(&planes), 0)?;
        Ok((Self { quant: dense.quant, ..strided }, offset))
    }

    /// An image's Y and UV planes as ND tensors, each with the offset of its first byte.
    pub fn split_image(&self) -> Result<[(Self, usize); 2], ModelError> {
        ensure!(self.format != Format::Nd, "{} is not a YUV image", self.brief());
        let planes = self.planes();
        let split = |Plane { shape, strides, offset, .. }: &Plane| {
            Self::new(Format::Nd, self.element, shape, strides, 0).map(|info| (info, (*offset).min(self.size)))
        };
        Ok([split(&planes[0])?, split(&planes[1])?])
    }

    /// For messages.
    pub fn brief(&self) -> String {
        let image = if self.format == Format::Nd { String::new() } else { format!("{} ", self.format) };
        format!("{image}{} {:?}", element::name(self.element), self.shape)
    }
}

/// The vendor's printed form.
impl fmt::Display for Info {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [shape, strides] = [&self.shape, &self.strides].map(|list| format!("{list:?}").replace(' ', ""));
        let Self { format, size, .. } = self;
        let element = element::name(self.element);
        write!(out, "TensorInfo: shape: {shape}, stride: {strides}, dtype: {element}, format: {format}, ")?;
        write!(out, "size: {size}, memsize: {}", self.mem_size())?;
        let Some(quant) = self.quant() else { return Ok(()) };
        write!(out, ", quant_info: size={}", quant.scales.len())?;
        let six_digits = |number: &f32| format!("{number:.5e}").parse().unwrap_or(*number);
        zip(&quant.zero_points, &quant.scales)
            .try_for_each(|(point, scale)| write!(out, " [{}, {}]", six_digits(point), six_digits(scale)))
    }
}
