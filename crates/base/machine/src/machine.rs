//! A whole machine.

use std::ffi::OsStr;
use std::fmt;
use std::iter::repeat_n;

use crate::preset::Preset;
use crate::{Ascend, Houmo, HoumoProduct, Soc};

/// The devices that a program finds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Machine {
    pub ascend: Option<Ascend>,
    pub houmo: Option<Houmo>,
}

impl Machine {
    /// Ascend devices and Houmo chips together.
    pub fn device_count(&self) -> u32 {
        self.ascend.as_ref().map_or(0, |ascend| ascend.devices)
            + self.houmo.as_ref().map_or(0, |houmo| houmo.chips.len() as u32)
    }

    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        let ascend = Preset::ALL.iter().map(|preset| preset.product.name);
        ascend.chain(HoumoProduct::ALL.map(|product| product.name))
    }

    /// The machine that a preset's or a SoC's name stands for, or two of them with a comma between.
    pub fn named(name: &OsStr) -> Option<Self> {
        match &Self::each_named(name)?[..] {
            [only] => Some(only.clone()),
            [one, other] if one.ascend.is_some() != other.ascend.is_some() => Some(Self {
                ascend: one.ascend.clone().or(other.ascend.clone()),
                houmo: one.houmo.clone().or(other.houmo.clone()),
            }),
            _ => None,
        }
    }

    /// The machine of each name in a list, if all are known.
    pub(crate) fn each_named(names: &OsStr) -> Option<Vec<Self>> {
        let named = |name: &str| match Soc::resolve(name) {
            Ok(soc) => Some(Self { ascend: Some(Ascend::of(soc)), houmo: None }),
            Err(_) => Some(Self { ascend: None, houmo: Some(Houmo::of(HoumoProduct::find(name)?)) }),
        };
        names.to_str()?.split(',').map(str::trim).map(named).collect()
    }

    /// What the device at a position is called, and its number among its vendor's devices.
    pub fn device_name(&self, position: u32) -> (&'static str, u32) {
        match position.checked_sub(self.first_houmo_device()).filter(|_| self.houmo.is_some()) {
            Some(chip) => ("Houmo device", chip),
            None => ("device", position),
        }
    }

    /// The bytes of each device, by its position in the machine: Ascend devices from 0, and then the Houmo chips.
    pub fn capacities(&self) -> Vec<u64> {
        let ascend = self.ascend.iter().flat_map(|ascend| repeat_n(ascend.memory, ascend.devices as usize));
        ascend.chain(self.houmo.iter().flat_map(|houmo| repeat_n(houmo.memory, houmo.chips.len()))).collect()
    }

    /// The position of the first Houmo chip.
    pub fn first_houmo_device(&self) -> u32 {
        self.ascend.as_ref().map_or(0, |ascend| ascend.devices)
    }
}

impl Default for Machine {
    /// 8 Atlas A2 and 4 M50.
    fn default() -> Self {
        Self { ascend: Soc::resolve("atlas-a2").ok().map(Ascend::of), houmo: Some(Houmo::of(&HoumoProduct::M50)) }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.ascend, &self.houmo) {
            (Some(ascend), Some(houmo)) => write!(out, "{ascend} and {houmo}"),
            (Some(ascend), None) => ascend.fmt(out),
            (None, Some(houmo)) => houmo.fmt(out),
            (None, None) => out.write_str("no devices"),
        }
    }
}
