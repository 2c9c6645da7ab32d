//! The orientation in a JPEG file's EXIF data.

const ORIENTATION_TAG: usize = 0x0112;
const SHORT: usize = 3;
const ENTRY_BYTES: usize = 12;

/// What turns a stored image upright: mirroring each axis, and then exchanging the two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Orientation {
    pub mirrors: [bool; 2],
    pub transposes: bool,
}

impl Orientation {
    /// `tiff` starts at the TIFF header. Damaged data has none.
    pub fn read(tiff: &[u8]) -> Option<Self> {
        let is_big_endian = [b"II*\0", b"MM\0*"].iter().position(|magic| tiff.starts_with(*magic))? == 1;
        let number = |at: usize, len: usize| {
            let bytes = tiff.get(at..at + len)?.iter();
            let append = |number, byte: &u8| number << 8 | usize::from(*byte);
            Some(if is_big_endian { bytes.fold(0, append) } else { bytes.rev().fold(0, append) })
        };
        let directory = number(4, 4)?;
        let mut entries = (0..number(directory, 2)?).map(|index| directory + 2 + index * ENTRY_BYTES);
        let entry = entries.find(|&entry| number(entry, 2) == Some(ORIENTATION_TAG))?;
        let value =
            number(entry + 8, 2).filter(|_| [number(entry + 2, 2), number(entry + 4, 4)] == [Some(SHORT), Some(1)])?;
        let mirrors = [matches!(value, 2 | 3 | 7 | 8), matches!(value, 3 | 4 | 6 | 7)];
        Some(Self { mirrors, transposes: (5..=8).contains(&value) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LITTLE: &[u8] = b"II*\0\x08\0\0\0\x02\0\x0f\x01\x02\0\x02\0\0\0a\0\0\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0";
    const BIG: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x02\0\0";

    #[test]
    fn both_byte_orders_are_read() {
        assert_eq!(Orientation::read(LITTLE), Some(Orientation { mirrors: [false, true], transposes: true }));
        assert_eq!(Orientation::read(BIG), Some(Orientation { mirrors: [true, false], transposes: false }));
    }

    #[test]
    fn damaged_data_is_survived() {
        input::testing::fuzz(&[LITTLE, BIG], "II* MM", |path| {
            Orientation::read(&std::fs::read(path).unwrap()).map(drop).ok_or_else(|| "none".to_owned())
        });
    }
}
