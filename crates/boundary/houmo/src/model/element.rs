//! Element types and image formats, under the vendor's names and numbers.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
}

impl Element {
    pub const ALL: [Self; 8] =
        [Self::Int8, Self::Uint8, Self::Int16, Self::Uint16, Self::Int32, Self::Uint32, Self::Float16, Self::Float32];

    pub fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 => 1,
            Self::Int16 | Self::Uint16 | Self::Float16 => 2,
            Self::Int32 | Self::Uint32 | Self::Float32 => 4,
        }
    }

    /// NumPy's letter: `i`, `u` or `f`.
    pub fn kind(self) -> char {
        match self {
            Self::Int8 | Self::Int16 | Self::Int32 => 'i',
            Self::Uint8 | Self::Uint16 | Self::Uint32 => 'u',
            Self::Float16 | Self::Float32 => 'f',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

macro_rules! display_in_capitals {
    ($($type:ty),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(&format!("{self:?}").to_uppercase())
            }
        }
    )*};
}
display_in_capitals!(Element, Format);
