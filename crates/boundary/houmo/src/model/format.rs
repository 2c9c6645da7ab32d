//! The formats of a tensor, under the vendor's names and numbers.

/// A plain array, or an image with a Y plane and an interleaved UV plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Format {
    Yuv420sp = 0,
    Yuv422sp = 1,
    Yuv444sp = 2,
    Nd = 5,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Yuv420sp, Self::Yuv422sp, Self::Yuv444sp, Self::Nd];

    /// How many rows and columns of an image share one UV pair.
    pub fn subsampling(self) -> Option<[usize; 2]> {
        match self {
            Self::Yuv420sp => Some([2, 2]),
            Self::Yuv422sp => Some([1, 2]),
            Self::Yuv444sp => Some([1, 1]),
            Self::Nd => None,
        }
    }
}
