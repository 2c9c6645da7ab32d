//! Byte counts as text.

use std::fmt;

const UNITS: [(&str, u32); 5] = [("TiB", 40), ("GiB", 30), ("MiB", 20), ("KiB", 10), ("B", 0)];

/// A number of bytes that prints in binary units, such as `64 GiB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

impl Size {
    /// Reads `64GiB`, `64 GB`, `64g`, `1.5 GiB` or a plain number of bytes. Every unit is binary.
    pub fn parse(text: &str) -> Option<Self> {
        /// The digits of the largest size. One more can overflow inside the library.
        const MAX_DIGITS: usize = 20;
        let text = text.to_ascii_lowercase().replace("bytes", "b");
        let number = text.trim().trim_end_matches(char::is_alphabetic);
        let unit = &text.trim()[number.len()..];
        let digits = number.bytes().filter(u8::is_ascii_digit).count();
        // The library would take `1 5G` for `15G`, and round `1.5`, whose writer has left out a unit.
        let value: f64 = number.trim().parse().ok()?;
        if digits > MAX_DIGITS || (value.fract() != 0.0 && !unit.starts_with(['k', 'm', 'g', 't'])) {
            return None;
        }
        // The 0 lets it read `.5G`.
        parse_size::Config::new().with_binary().parse_size(format!("0{}{unit}", number.trim())).ok().map(Self)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, shift) = UNITS.into_iter().find(|&(_, shift)| self.0 >> shift > 0).unwrap_or(("B", 0));
        let decimals = if self.0.trailing_zeros() >= shift { 0 } else { 2 };
        write!(out, "{:.decimals$} {unit}", self.0 as f64 / (1u64 << shift) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::Size;

    #[test]
    fn every_unit_of_the_manual_is_binary() {
        for (letter, bytes) in [("K", 1u64 << 10), ("M", 1 << 20), ("G", 1 << 30), ("T", 1 << 40)] {
            for unit in ["", "B", "i", "iB"].map(|end| format!("{letter}{end}")) {
                for text in [format!("3{unit}"), format!(" 3\u{a0}{} ", unit.to_lowercase()), format!("3.0 {unit}")] {
                    assert_eq!(Size::parse(&text), Some(Size(3 * bytes)), "{text}");
                }
                assert_eq!(Size::parse(&format!(".5{unit}")), Some(Size(bytes / 2)), "{unit}");
            }
        }
        for text in ["4096", "4096B", "4096 Bytes"] {
            assert_eq!(Size::parse(text), Some(Size(4096)), "{text}");
        }
    }

    #[test]
    fn what_is_no_size_is_refused() {
        for text in ["", "G", ".G", "-1G", "1 5G", "1,5G", "1.2.3G", "1GG", "1.5i", "1 lot", "184467440737095516155"] {
            assert_eq!(Size::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_fraction_needs_a_unit() {
        let sizes = ["1.5 k", "1536.0", "1.5", "1.5 B"].map(Size::parse);
        assert_eq!(sizes, [Some(Size(1536)), Some(Size(1536)), None, None]);
    }

    #[test]
    fn sizes_print_in_binary_units() {
        let printed = [0, 1023, 1536, 2 << 20, 1 << 40].map(|bytes| Size(bytes).to_string());
        assert_eq!(printed, ["0 B", "1023 B", "1.50 KiB", "2 MiB", "1 TiB"]);
    }
}
