//! Byte counts as text.

use std::fmt;

const UNITS: [(&str, u32); 5] = [("TiB", 40), ("GiB", 30), ("MiB", 20), ("KiB", 10), ("B", 0)];

/// A number of bytes that prints in binary units, such as `64 GiB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

impl Size {
    /// Reads `64GiB`, `64 GB`, `64g`, `1.5 GiB` or a plain number of bytes. Every unit is binary.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let shift = match unit.trim().to_ascii_lowercase().as_str() {
            "" | "b" | "bytes" => 0,
            "k" | "kb" | "ki" | "kib" => 10,
            "m" | "mb" | "mi" | "mib" => 20,
            "g" | "gb" | "gi" | "gib" => 30,
            "t" | "tb" | "ti" | "tib" => 40,
            _ => return None,
        };
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        // Whoever writes 1.5 has left out a unit.
        if shift == 0 && fraction.bytes().any(|digit| digit != b'0') {
            return None;
        }
        let digits: u128 = [whole, fraction].concat().parse().ok()?;
        let scale = 10u128.checked_pow(fraction.len().try_into().ok()?)?;
        (digits.checked_mul(1 << shift)? / scale).try_into().ok().map(Self)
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
