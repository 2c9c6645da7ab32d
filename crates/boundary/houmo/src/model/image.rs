//! The chip's resizer: cropping, scaling and converting semi-planar YUV images.

use std::iter::zip;

use input::ensure;

use crate::model::{Format, Info, ModelError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Nearest,
    Bilinear,
}

/// A part of an image, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub top: usize,
    pub left: usize,
    pub height: usize,
    pub width: usize,
}

impl Window {
    pub fn whole(height: usize, width: usize) -> Self {
        Self { top: 0, left: 0, height, width }
    }

    /// `noun` says what the window is.
    pub fn check_inside(&self, noun: &str, height: usize, width: usize) -> Result<(), ModelError> {
        let fits = |start: usize, extent: usize, all| extent > 0 && start.saturating_add(extent) <= all;
        let Self { top, left, height: rows, width: columns } = *self;
        ensure!(
            fits(top, rows, height) && fits(left, columns, width),
            "{noun} of {rows} rows and {columns} columns, at row {top} and column {left}, is empty or leaves the \
             {height} rows and {width} columns"
        );
        Ok(())
    }
}

/// For each pixel of a result's axis: two pixels of the source, and the weight of the second.
fn taps(start: usize, extent: usize, count: usize, interpolation: Interpolation) -> Vec<(usize, usize, f32)> {
    let tap = |index: usize| match interpolation {
        Interpolation::Nearest => (start + index * extent / count, start, 0.0),
        Interpolation::Bilinear => {
            let at = ((index as f64 + 0.5) * extent as f64 / count as f64 - 0.5).max(0.0);
            (start + at as usize, start + (at as usize + 1).min(extent - 1), at.fract() as f32)
        }
    };
    (0..count).map(tap).collect()
}

/// Scales `window` of the image that `pixel(row, column)` gives, and calls `put(row, column, value)` for the result.
fn resample<const N: usize>(
    window: Window,
    [height, width]: [usize; 2],
    interpolation: Interpolation,
    pixel: impl Fn(usize, usize) -> [u8; N],
    mut put: impl FnMut(usize, usize, [f32; N]),
) {
    let columns = taps(window.left, window.width, width, interpolation);
    for (row, (above, below, down)) in taps(window.top, window.height, height, interpolation).into_iter().enumerate() {
        for (column, &(left, right, across)) in columns.iter().enumerate() {
            let mix = |from: [f32; N], to: [f32; N], weight: f32| {
                std::array::from_fn(|n| from[n] + (to[n] - from[n]) * weight)
            };
            let line = |row| mix(pixel(row, left).map(f32::from), pixel(row, right).map(f32::from), across);
            put(row, column, mix(line(above), line(below), down));
        }
    }
}

/// One image of a dense tensor.
pub struct Image<'a> {
    luma: &'a [u8],
    chroma: &'a [[u8; 2]],
    width: usize,
    /// The rows and columns that share a pair.
    subsampling: [usize; 2],
}

impl<'a> Image<'a> {
    /// `info` is an image with some pixels, and `data` is its dense bytes.
    pub fn all_of(info: &Info, data: &'a [u8]) -> impl Iterator<Item = Self> + use<'a> {
        let [images, height, width] = [0, 2, 3].map(|axis| info.shape()[axis]);
        let subsampling = info.format().subsampling().unwrap_or([1, 1]);
        data.chunks(data.len() / images).map(move |image| {
            let (luma, chroma) = image.split_at(height * width);
            Self { luma, chroma: chroma.as_chunks().0, width, subsampling }
        })
    }

    fn pair(&self, row: usize, column: usize) -> [u8; 2] {
        self.chroma[row * (self.width / self.subsampling[1]) + column]
    }

    /// Scales `window` bilinearly to `size`, and calls `put(row, column, [red, green, blue])`.
    pub fn to_rgb(&self, window: Window, size: [usize; 2], mut put: impl FnMut(usize, usize, [f32; 3])) {
        let [down, across] = self.subsampling.map(usize::trailing_zeros);
        let pixel = |row: usize, column: usize| {
            let [u, v] = self.pair(row >> down, column >> across);
            [self.luma[row * self.width + column], u, v]
        };
        resample(window, size, Interpolation::Bilinear, pixel, |row, column, [y, u, v]| {
            // BT.601 with the full range, as in JPEG.
            let [u, v] = [u - 128.0, v - 128.0];
            let rgb = [y + 1.402 * v, y - 0.344_136 * u - 0.714_136 * v, y + 1.772 * u];
            put(row, column, rgb.map(|value| value.clamp(0.0, 255.0)));
        });
    }
}

/// Refuses what [`resize`] cannot do.
pub fn check_resize(from: &Info, window: Window, to: &Info) -> Result<(), ModelError> {
    let alike = from.format() != Format::Nd && from.format() == to.format() && from.shape()[0] == to.shape()[0];
    ensure!(
        alike && from.dense_size() > 0 && to.dense_size() > 0,
        "cannot resize {} to {}: both must be as many images, of one YUV format, and not empty",
        from.brief(),
        to.brief()
    );
    window.check_inside("the region", from.shape()[2], from.shape()[3])
}

/// Scales `window` of each image in `source` to the whole of one in `target`. Both are dense.
pub fn resize(from: &Info, source: &[u8], window: Window, interpolation: Interpolation, to: &Info, target: &mut [u8]) {
    let [images, height, width] = [0, 2, 3].map(|axis| to.shape()[axis]);
    for (image, target) in zip(Image::all_of(from, source), target.chunks_mut(to.dense_size() / images)) {
        let (luma, chroma) = target.split_at_mut(height * width);
        let pixel = |row, column| [image.luma[row * image.width + column]];
        let round = |value: f32| (value + 0.5) as u8;
        resample(window, [height, width], interpolation, pixel, |row, column, [y]| {
            luma[row * width + column] = round(y)
        });

        let [rows, columns] = image.subsampling;
        let (top, left) = (window.top / rows, window.left / columns);
        let pairs = Window { top, left, height: window.height.div_ceil(rows), width: window.width.div_ceil(columns) };
        let chroma = chroma.as_chunks_mut().0;
        let put = |row, column, pair: [f32; 2]| chroma[row * (width / columns) + column] = pair.map(round);
        resample(pairs, [height / rows, width / columns], interpolation, |row, column| image.pair(row, column), put);
    }
}
