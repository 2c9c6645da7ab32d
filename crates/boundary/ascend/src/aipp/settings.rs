//! What AIPP is told to do, and the rules for that.

use std::fmt::Display;
use std::ops::RangeInclusive;

use input::ensure;
use serde::{Deserialize, Serialize};

/// The most pixels along either side of an image.
pub const MAX_SIDE: i32 = 4096;

/// The formats that the cards take, with the numbers of `aclAippInputFormat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelFormat {
    Nv12 = 1,
    Xrgb = 2,
    Rgb = 3,
    Grey = 4,
}

impl PixelFormat {
    pub(super) const NAMES: [(&'static str, Self); 4] =
        [("YUV420SP_U8", Self::Nv12), ("XRGB8888_U8", Self::Xrgb), ("RGB888_U8", Self::Rgb), ("YUV400_U8", Self::Grey)];

    pub fn channels(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::Nv12 | Self::Rgb => 3,
            Self::Xrgb => 4,
        }
    }

    pub fn bytes(self, [width, height]: [i32; 2]) -> usize {
        let samples = width as usize * height as usize * self.channels();
        if self == Self::Nv12 { samples / 2 } else { samples }
    }
}

/// Pairs are a width and a height, or a column and a row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aipp {
    /// An `aclAippInputFormat`, or 0.
    pub format: u8,
    pub source: [i32; 2],
    pub converts_colour: bool,
    pub swaps_rb_or_uv: bool,
    pub moves_alpha: bool,
    /// Row by row, in 256ths.
    pub matrix: [i32; 9],
    pub input_bias: [i32; 3],
    pub output_bias: [i32; 3],
    pub padding_value: f32,
    /// For the channels that the model has and the image lacks.
    pub channel_padding_value: f32,
    /// One for each image of a batch. Static AIPP has one for all.
    pub images: Vec<PerImage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PerImage {
    pub crops: bool,
    pub crop_start: [i32; 2],
    pub crop_size: [i32; 2],
    pub resizes: bool,
    pub pads: bool,
    /// Top, bottom, left and right.
    pub padding: [i32; 4],
    pub mean: [i32; 4],
    pub min: [f32; 4],
    pub scale: [f32; 4],
}

impl Default for PerImage {
    fn default() -> Self {
        Self {
            crops: false,
            crop_start: [0; 2],
            crop_size: [0; 2],
            resizes: false,
            pads: false,
            padding: [0; 4],
            mean: [0; 4],
            min: [0.0; 4],
            scale: [1.0; 4],
        }
    }
}

/// Checks that all the `values` of a setting are in its range.
pub fn within<T: PartialOrd + Display>(name: &str, values: &[T], range: RangeInclusive<T>) -> Result<(), String> {
    let outside = values.iter().find(|value| !range.contains(value));
    outside.map_or(Ok(()), |value| Err(format!("{name} is {value}, not {} to {}", range.start(), range.end())))
}

impl PerImage {
    pub fn check_ranges(&self) -> Result<(), String> {
        if self.crops {
            within("the crop's start", &self.crop_start, 0..=MAX_SIDE - 1)?;
            within("the crop's size", &self.crop_size, 1..=MAX_SIDE)?;
        }
        if self.pads {
            within("the padding of a side", &self.padding, 0..=32)?;
        }
        within("a channel's mean", &self.mean, 0..=255)?;
        within("a channel's min", &self.min, 0.0..=255.0)?;
        within("a channel's var_reci", &self.scale, -65504.0..=65504.0)
    }

    /// The start and the size of the part of the `source` that is used.
    pub(super) fn window(&self, source: [i32; 2]) -> ([i32; 2], [i32; 2]) {
        if self.crops { (self.crop_start, self.crop_size) } else { ([0; 2], source) }
    }

    pub(super) fn margins(&self) -> [i32; 4] {
        if self.pads { self.padding } else { [0; 4] }
    }

    fn result(&self, source: [i32; 2]) -> [i32; 2] {
        let (_, [width, height]) = self.window(source);
        let [top, bottom, left, right] = self.margins();
        [left + width + right, top + height + bottom]
    }
}

impl Aipp {
    /// Settings that leave the source's size open take this one.
    #[must_use]
    pub fn sized(self, size: [i64; 2]) -> Self {
        if self.source == [0; 2] {
            Self { source: size.map(|side| side.try_into().unwrap_or(i32::MAX)), ..self }
        } else {
            self
        }
    }

    pub fn pixel_format(&self) -> Result<PixelFormat, String> {
        let known = PixelFormat::NAMES.iter().find(|(_, format)| *format as u8 == self.format);
        known.map(|&(_, format)| format).ok_or_else(|| {
            let names = input::name::list(PixelFormat::NAMES.map(|(name, _)| name));
            let state = if self.format == 0 { "is not set" } else { "is not one that the cards take" };
            format!("the input format {state}; the formats are {names}")
        })
    }

    pub fn check_ranges(&self) -> Result<(), String> {
        within("an element of the colour matrix", &self.matrix, -32677..=32676)?;
        within("a bias", [self.input_bias, self.output_bias].as_flattened(), 0..=255)?;
        within("a padding value", &[self.padding_value, self.channel_padding_value], -65504.0..=65504.0)?;
        self.images.iter().try_for_each(PerImage::check_ranges)
    }

    /// Checks the settings together, and gives the width and the height of the result.
    pub fn result(&self) -> Result<[i32; 2], String> {
        let format = self.pixel_format()?;
        let [width, height] = self.source;
        within("a side of the source image", &self.source, 1..=MAX_SIDE)?;
        self.check_ranges()?;
        let fits_chroma = |pair: [i32; 2]| format != PixelFormat::Nv12 || pair.iter().all(|number| number % 2 == 0);
        ensure!(
            fits_chroma(self.source),
            String::from,
            "the image is {width}x{height}, and YUV420SP_U8 needs even sizes"
        );
        ensure!(
            format != PixelFormat::Grey || !self.converts_colour,
            String::from,
            "YUV400_U8 has no colour to convert"
        );
        let first = self.images.first().ok_or("there is no image")?.result(self.source);
        for (index, image) in self.images.iter().enumerate() {
            ensure!(!image.resizes, String::from, "the cards' AIPP does not resize; use DVPP, or a crop");
            let (start @ [left, top], [columns, rows]) = image.window(self.source);
            ensure!(
                left + columns <= width && top + rows <= height,
                String::from,
                "a crop of {columns}x{rows} at ({left}, {top}) leaves the image of {width}x{height}"
            );
            ensure!(
                fits_chroma(start),
                String::from,
                "a crop starts at ({left}, {top}), and YUV420SP_U8 needs even numbers"
            );
            ensure!(
                image.result(self.source) == first,
                String::from,
                "image {index} comes out at another size than image 0"
            );
        }
        Ok(first)
    }
}
