//! The Ascend half of a machine.

use std::fmt;

use input::Size;

use crate::Soc;
use crate::preset::Preset;

/// Ascend devices, all alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ascend {
    pub soc: &'static Soc,
    /// From 1 to [`Self::MAX_DEVICES`].
    pub devices: u32,
    /// Bytes per device that programs can have.
    pub memory: u64,
    /// Bytes per device that the card keeps besides.
    pub reserved: u64,
}

impl Ascend {
    pub const MAX_DEVICES: u32 = 64;
    /// What the monitoring tools show: an idle card, since heat and power are not modelled.
    pub const IDLE_CELSIUS: i32 = 40;
    pub const IDLE_WATTS: i32 = 90;
    /// The variable that hides devices from a program.
    pub const VISIBLE_DEVICES: &str = "ASCEND_RT_VISIBLE_DEVICES";

    /// The usual server with that SoC.
    pub fn of(soc: &'static Soc) -> Self {
        let preset = Preset::ALL.iter().find(|preset| preset.product.name == soc.product.name);
        let devices = preset.expect("every product has a preset").devices;
        let reserved = soc.reserve().bytes;
        Self { soc, devices, memory: soc.memory - reserved, reserved }
    }

    /// The bytes that a device is built with.
    pub fn installed(&self) -> u64 {
        self.memory + self.reserved
    }

    /// What `npu-smi` shows as used on an idle device, and counts in its total.
    pub fn idle_use(&self) -> u64 {
        self.reserved.saturating_sub(self.soc.reserve().unlisted)
    }

    pub fn cards(&self) -> u32 {
        self.devices.div_ceil(self.soc.product.chips_per_card)
    }

    /// The devices on a card.
    pub fn chips(&self, card: u32) -> std::ops::Range<u32> {
        let first = card * self.soc.product.chips_per_card;
        first..self.devices.min(first + self.soc.product.chips_per_card)
    }

    /// The devices that this process's environment leaves visible, in the order of their user ids.
    pub fn visible_devices(&self) -> Vec<u32> {
        match std::env::var_os(Self::VISIBLE_DEVICES) {
            Some(list) => parse(list.as_encoded_bytes(), self.devices),
            None => (0..self.devices).collect(),
        }
    }
}

impl fmt::Display for Ascend {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} x {} ({}, {}", self.devices, self.soc.product.title, self.soc.name, Size(self.installed()))?;
        if self.reserved > 0 {
            write!(out, ", {} free", Size(self.memory))?;
        }
        out.write_str(")")
    }
}

/// Keeps the ids before the first flaw. Ids that do not rise hide every device.
fn parse(list: &[u8], count: u32) -> Vec<u32> {
    const LONGEST: usize = 128;
    let clean = list.iter().take(LONGEST).take_while(|&&byte| byte.is_ascii_digit() || byte == b',');
    let clean: String = clean.copied().map(char::from).collect();
    let ids: Vec<_> = clean.split(',').map_while(|id| id.parse().ok().filter(|&id| id < count)).collect();
    if ids.is_sorted_by(|a, b| a < b) { ids } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn the_list_is_read_as_the_vendor_reads_it() {
        let table: [(&[&str], &[u32]); 4] = [
            (&["1,2,3"], &[1, 2, 3]),
            (&["1, 2", "1,,2", "1,", "1x", "1,99999999999"], &[1]),
            (&["1,3,8,4"], &[1, 3]),
            (&["3,1", "1,1", "", "-1", " 1", "8", ",1"], &[]),
        ];
        for (lists, visible) in table {
            for list in lists {
                assert_eq!(parse(list.as_bytes(), 8), visible, "{list:?}");
            }
        }
    }
}
