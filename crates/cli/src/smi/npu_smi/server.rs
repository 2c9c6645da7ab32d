//! The machine as `npu-smi` sees it: cards of chips, in their product's style.

use machine::{Ascend, Product};

pub const DRIVER_VERSION: &str = "25.2.0";
pub const FIRMWARE_VERSION: &str = "7.7.0.6.236";

/// How `npu-smi` differs between products.
pub struct Style {
    /// Of the main table's cells. With four, the card's id and its name have one each, and chips have no number.
    pub widths: &'static [usize],
    /// The heading of the device id beside the chip's number, if it is shown.
    pub device_heading: Option<&'static str>,
    pub load_heading: &'static str,
    pub has_power_meter: bool,
    /// The SoC's name is a family and a model, as in Ascend910_9391, and only the board's details have the model.
    pub hides_model: bool,
    pub pci_device: u16,
}

const A2: Style = Style {
    widths: &[27, 15, 52],
    device_heading: None,
    load_heading: "AICore(%)",
    has_power_meter: true,
    hides_model: false,
    pci_device: 0xd802,
};
const A310P: Style =
    Style { widths: &[31, 17, 54], device_heading: Some("Device"), has_power_meter: false, pci_device: 0xd500, ..A2 };

static STYLES: [(&Product, Style); 6] = [
    (&Product::ATLAS_A2, A2),
    (&Product::ATLAS_A3, Style { device_heading: Some("Phy-ID"), hides_model: true, pci_device: 0xd803, ..A2 }),
    (
        &Product::ATLAS_350,
        Style { widths: &[8, 18, 15, 53], load_heading: "NPU Util(%)", hides_model: true, pci_device: 0xd806, ..A2 },
    ),
    (&Product::ASCEND_310P, A310P),
    (&Product::ASCEND_310B, Style { pci_device: 0xd105, ..A310P }),
    (&Product::ASCEND_910, Style { pci_device: 0xd801, ..A2 }),
];

impl Style {
    pub fn numbers_chips(&self) -> bool {
        self.widths.len() == 3
    }
}

pub struct AscendServer {
    pub hardware: &'static Ascend,
    pub style: &'static Style,
}

#[derive(Clone, Copy)]
pub struct AscendChip {
    pub card: u32,
    /// On its card.
    pub index: u32,
    pub device: u32,
}

impl AscendChip {
    pub fn bus(self) -> String {
        format!("0000:{:02X}:00.0", 0x10 + self.device)
    }
}

impl AscendServer {
    pub fn new(hardware: &'static Ascend) -> Self {
        let style = STYLES.iter().find(|(product, _)| *product == hardware.soc.product);
        Self { hardware, style: style.map_or(&A2, |(_, style)| style) }
    }

    pub fn cards(&self) -> u32 {
        self.hardware.cards()
    }

    pub fn chips(&self, card: u32) -> impl Iterator<Item = AscendChip> {
        self.hardware.chips(card).zip(0..).map(move |(device, index)| AscendChip { card, index, device })
    }

    /// `910B3`, or `Ascend910` with its model `9391`.
    pub fn names(&self) -> (&'static str, Option<&'static str>) {
        let soc = self.hardware.soc.name;
        match soc.split_once('_').filter(|_| self.style.hides_model) {
            Some((family, model)) => (family, Some(model)),
            None => (soc.trim_start_matches("Ascend"), None),
        }
    }
}
