//! The forms of `npu-smi info` whose lines start with a tab.

use crate::server::{AscendChip, AscendServer, DRIVER_VERSION, FIRMWARE_VERSION};

/// Leaves out the names that have no value on this product.
fn pairs(pairs: &[(&str, Option<String>)]) -> String {
    pairs.iter().filter_map(|(name, value)| Some(format!("\t{name:31}: {}\n", value.as_ref()?))).collect()
}

fn is(value: impl ToString) -> Option<String> {
    Some(value.to_string())
}

fn serial_number(card: u32) -> String {
    format!("NPUSHIM{card:05}")
}

pub fn cards(server: &AscendServer) -> String {
    let has_chips = server.style.numbers_chips();
    let block = |card| {
        pairs(&[
            ("NPU ID", is(card)),
            ("Chip Count", is(server.chips(card).count()).filter(|_| has_chips)),
            ("Product Name", is(server.hardware.soc.product.title).filter(|_| !has_chips)),
            ("Serial Number", is(serial_number(card)).filter(|_| !has_chips)),
        ])
    };
    let blocks: Vec<_> = (0..server.cards()).map(block).collect();
    format!("{}\n{}", pairs(&[("Total Count", is(server.cards()))]), blocks.join("\n"))
}

pub fn chips(server: &AscendServer) -> String {
    let has_physical_id = server.hardware.soc.product.chips_per_card > 1;
    let row = |card: &str, chip: &str, logical: &str, physical: &str, name: &str| {
        let physical = if has_physical_id { format!("{physical:31}") } else { String::new() };
        format!("\t{card:31}{chip:31}{logical:31}{physical}{name}\n")
    };
    let name = match server.names() {
        (name, None) => format!("Ascend {name}"),
        (family, Some(_)) => family.to_owned(),
    };
    let mut text = row("NPU ID", "Chip ID", "Chip Logic ID", "Chip Phy-ID", "Chip Name");
    for card in 0..server.cards() {
        for AscendChip { index, device, .. } in server.chips(card) {
            text += &row(&card.to_string(), &index.to_string(), &device.to_string(), &device.to_string(), &name);
        }
        text += &row(&card.to_string(), &server.chips(card).count().to_string(), "-", "-", "Mcu");
    }
    text
}

pub fn board(server: &AscendServer, card: u32) -> String {
    let (name, model) = server.names();
    let is_one_chip = |_: &String| !server.style.numbers_chips();
    pairs(&[
        ("NPU ID", is(card)),
        ("Product Name", is(server.hardware.soc.product.title)),
        ("NPU Name", model.and_then(is).filter(is_one_chip)),
        ("Chip Name", is(name).filter(is_one_chip)),
        ("Chip Version", is("V1").filter(is_one_chip)),
        ("Model", is("NA")),
        ("Manufacturer", is("Huawei")),
        ("Serial Number", is(serial_number(card))),
        ("Software Version", is(DRIVER_VERSION)),
        ("Firmware Version", is(FIRMWARE_VERSION)),
        ("Compatibility", is("OK")),
        ("Board ID", is("0x0")),
        ("Main Board ID", model.and(is("0x0"))),
        ("PCB ID", is("A")),
        ("BOM ID", is(1)),
        ("PCIe Bus Info", server.chips(card).next().map(AscendChip::bus)),
        ("Slot ID", is(card)),
        ("Class ID", is("NA")),
        ("PCI Vendor ID", is("0x19E5")),
        ("PCI Device ID", is(format!("{:#X}", server.style.pci_device))),
        ("Subsystem Vendor ID", is("0x19E5")),
        ("Subsystem Device ID", is("0x0000")),
        ("Chip Count", is(server.chips(card).count())),
    ])
}

pub fn chip(server: &AscendServer, chip: AscendChip) -> String {
    let (name, model) = server.names();
    pairs(&[
        ("NPU ID", is(chip.card)),
        ("NPU Name", model.and_then(is)),
        ("Chip ID", is(chip.index)),
        ("Chip Type", is("Ascend").filter(|_| model.is_none())),
        ("Chip Name", is(name)),
        ("Chip Version", is("V1")),
        ("Board ID", is("0x0")),
        ("PCB ID", is("NA")),
        ("BOM ID", is(1)),
        ("VDie ID", is("NA")),
        ("NDie ID", is("NA")),
        ("Chip Position ID", is(chip.device)),
        ("PCIe Bus Info", is(chip.bus())),
        ("Firmware Version", is(FIRMWARE_VERSION)),
    ])
}
