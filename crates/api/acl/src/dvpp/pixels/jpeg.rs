//! JPEG files. Their YCbCr samples are taken and stored as they are.

use input::ensure;
use jpeg_encoder::{Encoder, ImageBuffer, JpegColorType, SamplingFactor};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::exif::Orientation;
use super::image::{Colours, Image};
use super::plane::Size;

/// A file whose header has been read.
pub struct Jpeg<'a> {
    decoder: JpegDecoder<ZCursor<&'a [u8]>>,
    orientation: Orientation,
    is_sequential: bool,
    /// When it is upright.
    pub size: Size,
    pub components: usize,
    /// As it is stored, if it is grey or YCbCr with one of the four subsamplings that DVPP knows.
    pub subsampling: Option<Size>,
}

fn damaged(error: DecodeErrors) -> String {
    let reason = match error {
        DecodeErrors::IllegalMagicBytes(_) => return "the data is not a JPEG file".to_owned(),
        error if error.is_recoverable_eof() => return "the JPEG file is cut short".to_owned(),
        error => error.to_string(),
    };
    format!(
        "the JPEG file is damaged, or of a kind that DVPP lacks: {}",
        reason.trim().trim_matches('"').escape_debug()
    )
}

impl<'a> Jpeg<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self, String> {
        let options = DecoderOptions::default().set_max_width(u16::MAX.into()).set_max_height(u16::MAX.into());
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options.set_strict_mode(false));
        decoder.decode_headers().map_err(damaged)?;
        // Cameras leave stray bytes between headers. A flaw in the picture itself must not be painted over.
        decoder.set_options(options.set_strict_mode(true));
        let (Some(info), Some(planes)) = (decoder.info(), decoder.raw_output().layout()) else {
            return Err("the JPEG file's header gives no size".to_owned());
        };
        let [luma, blue, red, _] = planes.map(|it| [it.horizontal_sampling_factor, it.vertical_sampling_factor]);
        let subsampling = match (decoder.input_colorspace(), info.components) {
            (_, 1) => Some([1, 1]),
            (Some(ColorSpace::YCbCr), 3) if blue == red => {
                [[1, 1], [2, 1], [1, 2], [2, 2]].into_iter().find(|[x, y]| luma == [blue[0] * x, blue[1] * y])
            }
            _ => None,
        };
        let orientation = decoder.exif().and_then(|tiff| Orientation::read(tiff)).unwrap_or_default();
        let size = if orientation.transposes { [info.height, info.width] } else { [info.width, info.height] };
        let (is_sequential, components) = (info.sof.is_sequential_dct(), info.components.into());
        Ok(Self { decoder, orientation, is_sequential, size: size.map(usize::from), components, subsampling })
    }

    /// Those of the upright image.
    pub fn colours(&self) -> Result<Colours, String> {
        let lacking = "the JPEG file is not grey, or YCbCr at 4:4:4, 4:2:2, 4:4:0 or 4:2:0";
        let [x, y] = self.subsampling.ok_or(lacking)?;
        Ok(Colours::yuv(if self.orientation.transposes { [y, x] } else { [x, y] }))
    }

    /// The caller has checked the size.
    pub fn decode(mut self) -> Result<Image, String> {
        ensure!(self.is_sequential, String::from, "the JPEG file is progressive or lossless; save it as baseline");
        let (mut colours, mut size) = (self.colours()?, self.size);
        if self.orientation.transposes {
            colours.subsampling.reverse();
            size.reverse();
        }
        let mut image = Image::blank(size, colours, 3);
        let stored = &mut image.planes[..self.components];
        let strides: Vec<_> = stored.iter().map(|plane| plane.size[0]).collect();
        let mut samples: Vec<_> = stored.iter_mut().map(|plane| &mut plane.samples[..]).collect();
        self.decoder.raw_output().decode_into_planes_strided(&mut samples, &strides).map_err(damaged)?;
        Ok(image.turned(self.orientation.mirrors, self.orientation.transposes))
    }
}

impl ImageBuffer for &Image {
    fn get_jpeg_color_type(&self) -> JpegColorType {
        JpegColorType::Ycbcr
    }

    fn width(&self) -> u16 {
        self.size()[0] as u16
    }

    fn height(&self) -> u16 {
        self.size()[1] as u16
    }

    fn fill_buffers(&self, y: u16, buffers: &mut [Vec<u8>; 4]) {
        for (index, (plane, buffer)) in self.planes.iter().zip(buffers).enumerate() {
            let [across, down] = self.colours.share(index);
            let row = plane.row(usize::from(y) / down);
            buffer.extend((0..self.size()[0]).map(|x| row[x / across]));
        }
    }
}

/// A baseline file at 4:2:0, of a YUV image. `quality` is libjpeg's, from 1 to 100.
pub fn encode(image: &Image, quality: u8) -> Result<Vec<u8>, String> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, quality);
    encoder.set_sampling_factor(SamplingFactor::F_2_2);
    encoder.encode_image(image).map_err(|error| error.to_string())?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damaged_files_are_refused_or_decoded() {
        let mut image = Image::blank([40, 34], Colours::YUV_420, 3);
        image.planes[0].samples.iter_mut().enumerate().for_each(|(at, sample)| *sample = (at * at / 7) as u8);
        input::testing::fuzz(&[&encode(&image, 30).unwrap()], "Exif JFIF Adobe", |path| {
            let file = std::fs::read(path).unwrap();
            let jpeg = Jpeg::open(&file)?;
            ensure!(jpeg.size.iter().all(|side| (32..=512).contains(side)), String::from, "size");
            let size = jpeg.size;
            jpeg.decode().map(|image| assert_eq!(image.size(), size))
        });
    }
}
