//! How each pixel format stores an image.

use acldvppPixelFormat as Format;

use super::image::{Colours, Image, Model};
use super::plane::Size;
use crate::abi::acldvppPixelFormat;

pub struct Layout {
    pub format: Format,
    pub colours: Colours,
    /// The bytes that repeat along a row of each part, by their channels' letters. The parts follow each other.
    parts: &'static [&'static str],
}

const fn yuv(format: Format, subsampling: Size, parts: &'static [&'static str]) -> Layout {
    Layout { format, colours: Colours::yuv(subsampling), parts }
}

const fn rgb(format: Format, parts: &'static [&'static str]) -> Layout {
    Layout { format, colours: Colours::RGB, parts }
}

static LAYOUTS: [Layout; 20] = [
    yuv(Format::PIXEL_FORMAT_YUV_400, [1, 1], &["Y"]),
    yuv(Format::PIXEL_FORMAT_YUV_SEMIPLANAR_420, [2, 2], &["Y", "UV"]),
    yuv(Format::PIXEL_FORMAT_YVU_SEMIPLANAR_420, [2, 2], &["Y", "VU"]),
    yuv(Format::PIXEL_FORMAT_YUV_SEMIPLANAR_422, [2, 1], &["Y", "UV"]),
    yuv(Format::PIXEL_FORMAT_YVU_SEMIPLANAR_422, [2, 1], &["Y", "VU"]),
    yuv(Format::PIXEL_FORMAT_YUV_SEMIPLANAR_440, [1, 2], &["Y", "UV"]),
    yuv(Format::PIXEL_FORMAT_YVU_SEMIPLANAR_440, [1, 2], &["Y", "VU"]),
    yuv(Format::PIXEL_FORMAT_YUV_SEMIPLANAR_444, [1, 1], &["Y", "UV"]),
    yuv(Format::PIXEL_FORMAT_YVU_SEMIPLANAR_444, [1, 1], &["Y", "VU"]),
    yuv(Format::PIXEL_FORMAT_YUYV_PACKED_422, [2, 1], &["YUYV"]),
    yuv(Format::PIXEL_FORMAT_UYVY_PACKED_422, [2, 1], &["UYVY"]),
    yuv(Format::PIXEL_FORMAT_YVYU_PACKED_422, [2, 1], &["YVYU"]),
    yuv(Format::PIXEL_FORMAT_VYUY_PACKED_422, [2, 1], &["VYUY"]),
    yuv(Format::PIXEL_FORMAT_YUV_PACKED_444, [1, 1], &["YUV"]),
    rgb(Format::PIXEL_FORMAT_RGB_888, &["RGB"]),
    rgb(Format::PIXEL_FORMAT_BGR_888, &["BGR"]),
    rgb(Format::PIXEL_FORMAT_ARGB_8888, &["ARGB"]),
    rgb(Format::PIXEL_FORMAT_ABGR_8888, &["ABGR"]),
    rgb(Format::PIXEL_FORMAT_RGBA_8888, &["RGBA"]),
    rgb(Format::PIXEL_FORMAT_BGRA_8888, &["BGRA"]),
];

/// Where a plane's samples are in the rows of a part.
struct Lane {
    plane: usize,
    offset: usize,
    step: usize,
}

impl Layout {
    pub fn of(format: Format) -> Option<&'static Self> {
        LAYOUTS.iter().find(|layout| layout.format == format)
    }

    /// The semi-planar one with V before U.
    pub fn v_first(colours: Colours) -> Option<&'static Self> {
        LAYOUTS.iter().find(|layout| layout.colours == colours && layout.parts == ["Y", "VU"])
    }

    pub fn is_grey(&self) -> bool {
        self.parts == ["Y"]
    }

    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    fn lanes(&self, part: usize) -> Vec<Lane> {
        let bytes = self.parts[part];
        let lane = |(plane, letter): (usize, char)| {
            Some(Lane { plane, offset: bytes.find(letter)?, step: bytes.len() / bytes.matches(letter).count() })
        };
        let letters = if self.colours.model == Model::Rgb { "RGBA" } else { "YUV" };
        letters.chars().enumerate().filter_map(lane).collect()
    }

    /// The bytes of a row, and the rows, that so many pixels take in a part.
    pub fn extent(&self, part: usize, pixels: Size) -> Size {
        let [columns, rows] = self.colours.plane_size(part, pixels);
        [columns * self.lanes(part)[0].step, rows]
    }

    /// Where a part starts, and the distance between its rows. The part after the last starts at the picture's end.
    pub fn place(&self, part: usize, [stride, rows]: Size) -> (usize, usize) {
        let [across, down] = self.colours.subsampling;
        match part {
            0 => (0, stride),
            1 => (stride * rows, stride * 2 / across),
            _ => (stride * rows + stride * 2 / across * (rows / down), 0),
        }
    }

    /// The bytes of a picture with these strides.
    pub fn bytes(&self, strides: Size) -> usize {
        self.place(self.part_count(), strides).0
    }

    /// Makes an image of the bytes that `read` gives for each part and row.
    pub fn unpack(&self, size: Size, read: impl Fn(usize, usize, &mut [u8])) -> Image {
        let mut image = Image::blank(size, self.colours, if self.parts[0].contains('A') { 4 } else { 3 });
        for part in 0..self.part_count() {
            let ([len, rows], lanes) = (self.extent(part, size), self.lanes(part));
            let mut bytes = vec![0; len];
            for y in 0..rows {
                read(part, y, &mut bytes);
                for &Lane { plane, offset, step } in &lanes {
                    GATHER[step - 1](image.planes[plane].row_mut(y), &bytes, offset);
                }
            }
        }
        image
    }

    /// Gives `write` the bytes of each part and row. The image has this layout's colours, and is opaque without alpha.
    /// Where it ends inside a sample of chroma, its last pixels are repeated.
    pub fn pack(&self, image: &Image, write: impl Fn(usize, usize, &[u8])) {
        let [width, height] = image.size();
        let size = [0, 1].map(|axis| image.size()[axis].next_multiple_of(self.colours.subsampling[axis]));
        for part in 0..self.part_count() {
            let ([len, rows], mut lanes) = (self.extent(part, size), self.lanes(part));
            lanes.retain(|lane| lane.plane < image.planes.len());
            let mut bytes = vec![u8::MAX; len];
            for y in 0..rows {
                for &Lane { plane, offset, step } in &lanes {
                    let samples = image.planes[plane].row(y.min(height - 1));
                    SCATTER[step - 1](samples, &mut bytes, offset);
                    if plane == 0 && width < size[0] {
                        bytes[offset + width * step] = samples[width - 1];
                    }
                }
                write(part, y, &bytes);
            }
        }
    }
}

// With a constant step, the compiler uses vectors.
type Gather = fn(&mut [u8], &[u8], usize);
type Scatter = fn(&[u8], &mut [u8], usize);
const GATHER: [Gather; 4] = [gather::<1>, gather::<2>, gather::<3>, gather::<4>];
const SCATTER: [Scatter; 4] = [scatter::<1>, scatter::<2>, scatter::<3>, scatter::<4>];

fn gather<const STEP: usize>(samples: &mut [u8], bytes: &[u8], offset: usize) {
    samples.iter_mut().zip(bytes.as_chunks::<STEP>().0).for_each(|(sample, group)| *sample = group[offset % STEP]);
}

fn scatter<const STEP: usize>(samples: &[u8], bytes: &mut [u8], offset: usize) {
    bytes.as_chunks_mut::<STEP>().0.iter_mut().zip(samples).for_each(|(group, sample)| group[offset % STEP] = *sample);
}
