//! The matrices between RGB and YUV, from the constants of ITU-R BT.601, BT.709 and BT.2020.

use crate::abi::acldvppCscMatrix;

#[derive(Clone, Copy)]
pub struct Matrix {
    /// The shares of red and of blue in luma.
    shares: [f32; 2],
    /// Luma has 220 levels from 16, and chroma 225 around 128.
    is_narrow: bool,
}

impl Matrix {
    pub const JPEG: Self = Self { shares: [0.299, 0.114], is_narrow: false };

    pub fn of(id: acldvppCscMatrix) -> Option<Self> {
        let standards = [Self::JPEG.shares, [0.2126, 0.0722], [0.2627, 0.0593]];
        Some(Self { shares: *standards.get(usize::try_from(id.0).ok()? / 2)?, is_narrow: id.0 % 2 == 1 })
    }

    /// The luma of black, and the scales of luma and of chroma.
    fn range(self) -> [f32; 3] {
        if self.is_narrow { [16.0, 219.0 / 255.0, 224.0 / 255.0] } else { [0.0, 1.0, 1.0] }
    }

    pub fn to_yuv(self, rgb: [u8; 3]) -> [u8; 3] {
        let ([red, blue], [black, luma, chroma]) = (self.shares, self.range());
        let [r, g, b] = rgb.map(f32::from);
        let y = red * r + (1.0 - red - blue) * g + blue * b;
        let difference = |primary: f32, share: f32| 128.0 + (primary - y) * (chroma / (2.0 - 2.0 * share));
        [black + y * luma, difference(b, blue), difference(r, red)].map(rounded)
    }

    pub fn to_rgb(self, yuv: [u8; 3]) -> [u8; 3] {
        let ([red, blue], [black, luma, chroma]) = (self.shares, self.range());
        let [y, u, v] = yuv.map(f32::from);
        let y = (y - black) / luma;
        let primary = |difference: f32, share: f32| y + (difference - 128.0) * ((2.0 - 2.0 * share) / chroma);
        let [r, b] = [primary(v, red), primary(u, blue)];
        [r, (y - red * r - blue * b) / (1.0 - red - blue), b].map(rounded)
    }
}

fn rounded(level: f32) -> u8 {
    (level + 0.5) as u8
}
