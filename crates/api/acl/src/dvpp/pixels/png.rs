//! PNG files.

use std::io::Cursor;

use input::ensure;
use png::{ColorType, Decoder, DecodingError, Transformations};

use super::image::{Colours, Image};
use super::plane::Size;

/// What the first bytes of a file say.
pub struct Png<'a> {
    file: &'a [u8],
    pub size: Size,
    /// A palette counts as three.
    pub components: usize,
    pub has_palette: bool,
    /// Of a sample.
    pub bits: usize,
}

fn damaged(error: DecodingError) -> String {
    match error {
        DecodingError::IoError(_) => "the PNG file is cut short".to_owned(),
        error => format!("the data is a damaged PNG file, or none: {}", error.to_string().escape_debug()),
    }
}

impl<'a> Png<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self, String> {
        let mut decoder = Decoder::new(Cursor::new(file));
        let info = decoder.read_header_info().map_err(damaged)?;
        let has_palette = info.color_type == ColorType::Indexed;
        let components = if has_palette { 3 } else { info.color_type.samples() };
        let size = [info.width, info.height].map(|side| side as usize);
        Ok(Self { file, size, components, has_palette, bits: info.bit_depth as usize })
    }

    pub fn has_alpha(&self) -> bool {
        matches!(self.components, 2 | 4)
    }

    /// The caller has checked the size, and that a sample has at most eight bits.
    pub fn decode(&self) -> Result<Image, String> {
        let mut decoder = Decoder::new(Cursor::new(self.file));
        decoder.set_transformations(Transformations::EXPAND);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let mut reader = decoder.read_info().map_err(damaged)?;
        let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let frame = reader.next_frame(&mut pixels).map_err(damaged)?;
        let is_whole = [frame.width, frame.height].map(|side| side as usize) == self.size;
        ensure!(is_whole, String::from, "the PNG file's first frame is not the whole picture");
        let sources: &[usize] = match frame.color_type {
            ColorType::Grayscale => &[0, 0, 0],
            ColorType::GrayscaleAlpha => &[0, 0, 0, 1],
            ColorType::Rgba => &[0, 1, 2, 3],
            _ => &[0, 1, 2],
        };
        let mut image = Image::blank(self.size, Colours::RGB, sources.len());
        for (plane, &source) in image.planes.iter_mut().zip(sources) {
            let channel = pixels[source..].iter().step_by(frame.color_type.samples());
            plane.samples.iter_mut().zip(channel).for_each(|(sample, byte)| *sample = *byte);
        }
        Ok(image)
    }
}
