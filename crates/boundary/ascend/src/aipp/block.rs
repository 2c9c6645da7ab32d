//! One `aipp_op` block, by its keys. The vendor's `.om` files use the same keys as the text does.

use std::str::FromStr;

use input::{ensure, quote};

use super::settings::{Aipp, PerImage, PixelFormat};

const YUV_TO_BGR: [i32; 9] = [298, 516, 0, 298, -100, -208, 298, 0, 409];
const RGB_TO_YUV: [i32; 9] = [66, 129, 25, -38, -74, 112, 112, -94, -18];
const BIAS: [i32; 3] = [16, 128, 128];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// `aipp_mode`, once it is given.
    pub is_dynamic: Option<bool>,
    pub input_rank: usize,
    pub input_name: Option<String>,
    pub max_source_bytes: u32,
    aipp: Aipp,
    image: PerImage,
    matrix: [Option<i32>; 9],
    input_bias: [Option<i32>; 3],
    output_bias: [Option<i32>; 3],
}

fn whole<T: FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("{} is not a whole number in the key's range", quote(text)))
}

fn real(text: &str) -> Result<f32, String> {
    let number = text.strip_suffix(['f', 'F']).unwrap_or(text).parse().ok().filter(|number: &f32| number.is_finite());
    number.ok_or_else(|| format!("{} is not a number", quote(text)))
}

fn switch(text: &str) -> Result<bool, String> {
    match text {
        "true" | "True" | "t" | "1" => Ok(true),
        "false" | "False" | "f" | "0" => Ok(false),
        _ => Err(format!("{} is not true or false", quote(text))),
    }
}

fn pixel_format(text: &str) -> Result<u8, String> {
    let named = PixelFormat::NAMES.iter().find(|(name, _)| *name == text).map(|&(_, format)| format as u8);
    named.or(text.parse().ok()).ok_or_else(|| {
        let names = input::name::list(PixelFormat::NAMES.map(|(name, _)| name));
        format!("{} is not a format that the cards take; those are {names}", quote(text))
    })
}

impl Block {
    /// `value` is as the text format spells it, without quotes.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let (aipp, image) = (&mut self.aipp, &mut self.image);
        let last_digit = key.chars().next_back().and_then(|last| last.to_digit(10));
        let (stem, index) = last_digit.map_or((key, None), |digit| (&key[..key.len() - 1], Some(digit as usize)));
        match (stem, index) {
            ("aipp_mode", None) => {
                let is_dynamic = ["dynamic", "2"].contains(&value);
                ensure!(is_dynamic || ["static", "1"].contains(&value), String::from, "it is not static or dynamic");
                self.is_dynamic = Some(is_dynamic);
            }
            ("related_input_rank", None) => self.input_rank = whole(value)?,
            ("related_input_name", None) => self.input_name = Some(value.to_owned()).filter(|name| !name.is_empty()),
            ("max_src_image_size", None) => self.max_source_bytes = whole(value)?,
            ("input_format", None) => aipp.format = pixel_format(value)?,
            ("src_image_size_w", None) => aipp.source[0] = whole(value)?,
            ("src_image_size_h", None) => aipp.source[1] = whole(value)?,
            ("csc_switch", None) => aipp.converts_colour = switch(value)?,
            ("rbuv_swap_switch", None) => aipp.swaps_rb_or_uv = switch(value)?,
            ("ax_swap_switch", None) => aipp.moves_alpha = switch(value)?,
            ("padding_value", None) => aipp.padding_value = real(value)?,
            ("cpadding_value", None) => aipp.channel_padding_value = real(value)?,
            ("crop", None) => image.crops = switch(value)?,
            ("load_start_pos_w", None) => image.crop_start[0] = whole(value)?,
            ("load_start_pos_h", None) => image.crop_start[1] = whole(value)?,
            ("crop_size_w", None) => image.crop_size[0] = whole(value)?,
            ("crop_size_h", None) => image.crop_size[1] = whole(value)?,
            ("resize", None) => image.resizes = switch(value)?,
            ("padding", None) => image.pads = switch(value)?,
            ("top_padding_size", None) => image.padding[0] = whole(value)?,
            ("bottom_padding_size", None) => image.padding[1] = whole(value)?,
            ("left_padding_size", None) => image.padding[2] = whole(value)?,
            ("right_padding_size", None) => image.padding[3] = whole(value)?,
            ("mean_chn_", Some(channel @ ..4)) => image.mean[channel] = whole(value)?,
            ("min_chn_", Some(channel @ ..4)) => image.min[channel] = real(value)?,
            ("var_reci_chn_", Some(channel @ ..4)) => image.scale[channel] = real(value)?,
            ("matrix_r0c", Some(column @ ..3)) => self.matrix[column] = Some(whole(value)?),
            ("matrix_r1c", Some(column @ ..3)) => self.matrix[3 + column] = Some(whole(value)?),
            ("matrix_r2c", Some(column @ ..3)) => self.matrix[6 + column] = Some(whole(value)?),
            ("input_bias_", Some(channel @ ..3)) => self.input_bias[channel] = Some(whole(value)?),
            ("output_bias_", Some(channel @ ..3)) => self.output_bias[channel] = Some(whole(value)?),
            // These matter only with `resize`, or with a format, that the cards refuse.
            ("resize_output_w" | "resize_output_h" | "raw_rgbir_to_f16_n", None) => _ = whole::<u32>(value)?,
            ("single_line_mode" | "support_rotation", None) => {
                ensure!(!switch(value)?, String::from, "npushim does not simulate that");
            }
            ("input_edge_idx", None) => return Err("npushim applies AIPP to every use of an input".to_owned()),
            _ => return Err("there is no such key".to_owned()),
        }
        Ok(())
    }

    /// The settings of static AIPP, with the defaults. Sizes of 0 are left for the model's.
    pub fn settings(&self) -> Aipp {
        fn filled<const N: usize>(given: [Option<i32>; N], defaults: [i32; N]) -> [i32; N] {
            std::array::from_fn(|index| given[index].unwrap_or(defaults[index]))
        }
        let mut aipp = Aipp { images: vec![self.image.clone()], ..self.aipp.clone() };
        if aipp.converts_colour {
            let is_yuv = aipp.format == PixelFormat::Nv12 as u8;
            aipp.matrix = filled(self.matrix, if is_yuv { YUV_TO_BGR } else { RGB_TO_YUV });
            aipp.input_bias = filled(self.input_bias, BIAS);
            aipp.output_bias = filled(self.output_bias, BIAS);
        }
        aipp
    }
}
