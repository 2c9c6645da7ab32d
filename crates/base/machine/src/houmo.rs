//! The Houmo half of a machine, and its topology.

use std::fmt;

use input::{Size, name};

use crate::{GIB, MIB};

/// A Houmo chip family.
#[derive(Debug, PartialEq, Eq)]
pub struct HoumoProduct {
    /// The name in machine files and presets.
    pub name: &'static str,
    /// The name in messages.
    pub title: &'static str,
    /// The value of `HOUMO_TARGET`.
    pub target: &'static str,
    /// The TCIM backend, as `GetSupportedBackend` names it.
    pub backend: &'static str,
    /// Other names that select the backend.
    pub backend_aliases: &'static [&'static str],
    /// Whether chips form cards and CTC groups. Otherwise a device's group and chip ids are its device id.
    pub has_card_topology: bool,
    pub cores: u32,
    /// Bytes per device, unless the machine file says otherwise.
    pub memory: u64,
}

impl HoumoProduct {
    pub const M50: Self = Self {
        name: "m50",
        title: "M50",
        target: "xh2",
        backend: "Xh2HalBackend",
        backend_aliases: &["xh2", "Xh2aHalBackend"],
        has_card_topology: true,
        cores: 2,
        memory: 24448 * MIB,
    };

    /// The core count and the memory are assumptions: the vendor publishes neither.
    pub const M30: Self = Self {
        name: "m30",
        title: "M30",
        target: "xh1",
        backend: "Xh1HdiBackend",
        backend_aliases: &["xh1"],
        has_card_topology: false,
        cores: 4,
        memory: 16 * GIB,
    };

    pub const ALL: [&'static Self; 2] = [&Self::M50, &Self::M30];

    /// The product of that name or target, such as `m50`, `Houmo M50` or `xh2`.
    pub fn find(text: &str) -> Option<&'static Self> {
        Self::ALL.into_iter().find(|product| {
            [product.name, product.target, &format!("houmo-{}", product.name)].iter().any(|name| name::same(name, text))
        })
    }

    /// Whether TCIM takes `name` for this product's backend.
    pub fn has_backend(&self, name: &str) -> bool {
        self.backend == name || self.backend_aliases.contains(&name)
    }

    pub fn names() -> String {
        name::list(Self::ALL.map(|product| product.name))
    }
}

/// Where one device sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chip {
    /// What `GetDeviceGroupId` returns.
    pub group_id: u32,
    /// What `GetDeviceChipId` returns.
    pub chip_id: u32,
    /// The index in `ctc_groups` of the set that the chip is linked to.
    pub ctc_set: Option<u32>,
    /// The group that SMI shows. It never equals `group_id`, so a program that confuses them fails here.
    pub smi_group_id: u32,
}

/// Houmo devices, all alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Houmo {
    pub product: &'static HoumoProduct,
    /// Bytes per device.
    pub memory: u64,
    /// By device id: from 1 to [`Self::MAX_DEVICES`].
    pub chips: Vec<Chip>,
}

impl Houmo {
    pub const MAX_DEVICES: u32 = 32;
    pub(crate) const USUAL_DEVICES: u32 = 4;

    /// Four devices, in two CTC pairs where the product has such links.
    pub fn of(product: &'static HoumoProduct) -> Self {
        let pairs = if product.has_card_topology { vec![vec![0, 1], vec![2, 3]] } else { Vec::new() };
        Self::linked(product, Self::USUAL_DEVICES, &pairs, &[])
    }

    /// Each device is in at most one of the sets, and its place there is its chip id.
    pub(crate) fn linked(
        product: &'static HoumoProduct,
        devices: u32,
        ctc_groups: &[Vec<u32>],
        cards: &[Vec<u32>],
    ) -> Self {
        let mut chips: Vec<Chip> = Vec::new();
        let mut groups = 0;
        for device in 0..devices {
            let link = locate(ctc_groups, device);
            let ctc_set = link.map(|(set, _)| set);
            let peer = chips.iter().find(|chip| ctc_set.is_some() && chip.ctc_set == ctc_set);
            let group_id = peer.map_or(groups, |chip| chip.group_id);
            groups = groups.max(group_id + 1);
            let place = link.or_else(|| locate(cards, device)).map_or(0, |(_, place)| place);
            let chip_id = if product.has_card_topology { place } else { device };
            chips.push(Chip { group_id, chip_id, ctc_set, smi_group_id: group_id + 1 });
        }
        Self { product, memory: product.memory, chips }
    }
}

/// The index of the set that holds `device`, and the device's place in it.
fn locate(sets: &[Vec<u32>], device: u32) -> Option<(u32, u32)> {
    (0..).zip(sets).find_map(|(index, set)| Some((index, set.iter().position(|&member| member == device)? as u32)))
}

impl fmt::Display for Houmo {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} x {} ({}", self.chips.len(), self.product.title, Size(self.memory))?;
        match self.chips.iter().filter_map(|chip| chip.ctc_set).max() {
            None => out.write_str(")"),
            Some(0) => out.write_str(", 1 CTC group)"),
            Some(last) => write!(out, ", {} CTC groups)", last + 1),
        }
    }
}
