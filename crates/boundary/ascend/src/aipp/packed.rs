//! The settings of dynamic AIPP as they lie in device memory: a head, and a part for each image.

use half::f16;

use super::settings::{Aipp, PerImage};

const HEAD: usize = 64;
const IMAGE: usize = 96;

/// The bytes of the settings for a batch.
pub fn packed_size(images: usize) -> Option<usize> {
    images.checked_mul(IMAGE)?.checked_add(HEAD)
}

fn put<const N: usize>(bytes: &mut [u8], at: usize, values: impl IntoIterator<Item = [u8; N]>) {
    bytes[at..].as_chunks_mut().0.iter_mut().zip(values).for_each(|(place, value)| *place = value);
}

fn get<T, const N: usize, const COUNT: usize>(bytes: &[u8], at: usize, decode: fn([u8; N]) -> T) -> [T; COUNT] {
    std::array::from_fn(|index| decode(bytes[at..].as_chunks().0[index]))
}

fn short(bytes: [u8; 2]) -> i32 {
    i16::from_le_bytes(bytes).into()
}

impl Aipp {
    pub fn pack(&self) -> Vec<u8> {
        let mut bytes = vec![0; HEAD + IMAGE * self.images.len()];
        let (head, parts) = bytes.split_at_mut(HEAD);
        let [colour, swap, alpha] = [self.converts_colour, self.swaps_rb_or_uv, self.moves_alpha].map(u8::from);
        put(head, 0, [[self.format, colour, swap, alpha, self.images.len() as u8]]);
        put(head, 8, self.source.map(i32::to_le_bytes));
        put(head, 16, self.matrix.map(|factor| (factor as i16).to_le_bytes()));
        put(head, 40, [self.output_bias, self.input_bias].map(|biases| biases.map(|bias| bias as u8)));
        for (part, image) in parts.chunks_mut(IMAGE).zip(&self.images) {
            put(part, 0, [[image.crops, image.resizes, image.pads].map(u8::from)]);
            put(part, 8, image.crop_start.into_iter().chain(image.crop_size).map(i32::to_le_bytes));
            put(part, 40, image.padding.map(i32::to_le_bytes));
            put(part, 56, image.mean.map(|mean| (mean as i16).to_le_bytes()));
            put(part, 64, image.min.into_iter().chain(image.scale).map(|real| f16::from_f32(real).to_le_bytes()));
        }
        bytes
    }

    /// Reads as many images as `bytes` has room for. The result is not checked.
    pub fn unpack(bytes: &[u8]) -> Option<Self> {
        let (head, parts) = bytes.split_at_checked(HEAD)?;
        let real = |bytes| f16::from_le_bytes(bytes).to_f32();
        let image = |part: &[u8]| PerImage {
            crops: part[0] != 0,
            resizes: part[1] != 0,
            pads: part[2] != 0,
            crop_start: get(part, 8, i32::from_le_bytes),
            crop_size: get(part, 16, i32::from_le_bytes),
            padding: get(part, 40, i32::from_le_bytes),
            mean: get(part, 56, short),
            min: get(part, 64, real),
            scale: get(part, 72, real),
        };
        Some(Self {
            format: head[0],
            converts_colour: head[1] != 0,
            swaps_rb_or_uv: head[2] != 0,
            moves_alpha: head[3] != 0,
            source: get(head, 8, i32::from_le_bytes),
            matrix: get(head, 16, short),
            output_bias: get(head, 40, |[bias]| bias.into()),
            input_bias: get(head, 43, |[bias]| bias.into()),
            images: parts.chunks_exact(IMAGE).map(image).collect(),
            ..Self::default()
        })
    }
}
