//! AIPP's arithmetic: crop, swap, convert the colour, normalise, and pad.

use std::array::from_fn;

use half::f16;
use input::ensure;

use super::settings::{Aipp, PerImage, PixelFormat};

/// The tensor that the model wants.
#[derive(Clone, Copy)]
pub struct Planes {
    /// Images, rows, columns and channels.
    pub size: [usize; 4],
    /// NHWC, and otherwise NCHW.
    pub channels_last: bool,
}

/// What each of a channel's 256 values becomes. Every step is in fp16.
fn normalised(image: &PerImage, channel: usize) -> [f32; 256] {
    let half = |value: f32| f16::from_f32(value.clamp(f16::MIN.into(), f16::MAX.into())).to_f32();
    let (mean, min, scale) = (image.mean[channel], half(image.min[channel]), half(image.scale[channel]));
    from_fn(|value| half(half((value as i32 - mean) as f32 - min) * scale))
}

impl Aipp {
    /// Checks that the settings give `planes`, and gives the bytes that the images take.
    pub fn source_bytes(&self, planes: Planes) -> Result<usize, String> {
        let [count, rows, columns, channels] = planes.size;
        let [width, height] = self.result()?;
        ensure!(
            [width as usize, height as usize] == [columns, rows],
            String::from,
            "AIPP gives images of {width}x{height}, and the model takes {columns}x{rows}"
        );
        ensure!(
            (1..=4).contains(&channels),
            String::from,
            "AIPP gives 1 to 4 channels, and the model takes {channels}"
        );
        self.pixel_format()?.bytes(self.source).checked_mul(count).ok_or_else(|| format!("{count} images are too many"))
    }

    /// `bytes` has the length that [`Self::source_bytes`] gave.
    pub fn apply(&self, bytes: &[u8], planes: Planes) -> Result<Vec<f32>, String> {
        let format = self.pixel_format()?;
        let [count, rows, columns, channels] = planes.size;
        let [pixel_step, channel_step] = if planes.channels_last { [channels, 1] } else { [1, rows * columns] };
        let mut values = Vec::new();
        values.try_reserve_exact(count * rows * columns * channels).map_err(|error| error.to_string())?;
        for (source, image) in bytes.chunks(format.bytes(self.source)).zip(self.images.iter().cycle()) {
            let start = values.len();
            values.resize(start + rows * columns * channels, self.padding_value);
            let tables: [_; 4] = from_fn(|channel| {
                if channel < format.channels() { normalised(image, channel) } else { [self.channel_padding_value; 256] }
            });
            let ([left, top], [width, height]) = image.window(self.source);
            let [above, _, before, _] = image.margins();
            for row in 0..height {
                for column in 0..width {
                    let pixel = self.pixel(format, source, (left + column) as usize, (top + row) as usize);
                    let at = start + ((above + row) as usize * columns + (before + column) as usize) * pixel_step;
                    for channel in 0..channels {
                        values[at + channel * channel_step] = tables[channel][usize::from(pixel[channel])];
                    }
                }
            }
        }
        Ok(values)
    }

    #[inline]
    fn pixel(&self, format: PixelFormat, source: &[u8], column: usize, row: usize) -> [u8; 4] {
        let [width, height] = self.source.map(|side| side as usize);
        let at = row * width + column;
        let mut pixel = match format {
            PixelFormat::Nv12 => {
                // Four pixels share one sample of chroma, which is repeated and not interpolated.
                let chroma = (height + row / 2) * width + column / 2 * 2;
                [source[at], source[chroma], source[chroma + 1], 0]
            }
            PixelFormat::Xrgb => from_fn(|channel| source[4 * at + (channel + usize::from(self.moves_alpha)) % 4]),
            PixelFormat::Rgb => [source[3 * at], source[3 * at + 1], source[3 * at + 2], 0],
            PixelFormat::Grey => return [source[at], 0, 0, 0],
        };
        let is_yuv = format == PixelFormat::Nv12;
        if self.swaps_rb_or_uv {
            pixel.swap(usize::from(is_yuv), 2);
        }
        if self.converts_colour {
            let (before, after) = if is_yuv { (self.input_bias, [0; 3]) } else { ([0; 3], self.output_bias) };
            let centred: [i32; 3] = from_fn(|channel| i32::from(pixel[channel]) - before[channel]);
            for (channel, factors) in self.matrix.chunks_exact(3).enumerate() {
                let sum: i32 = factors.iter().zip(centred).map(|(factor, value)| factor * value).sum();
                pixel[channel] = ((sum >> 8) + after[channel]).clamp(0, 255) as u8;
            }
        }
        pixel
    }
}
