//! The tables of plain `npu-smi info`. Build scripts count their lines and words.

use std::fs;
use std::iter::zip;

use machine::{Ascend, MIB, MemoryKind};
use smi::Host;

use crate::server::{AscendChip, AscendServer, DRIVER_VERSION};

struct Table {
    widths: Vec<usize>,
    text: String,
}

impl Table {
    fn rule(&mut self, line: &str, widths: &[usize]) {
        self.text.extend(widths.iter().map(|&width| format!("+{}", line.repeat(width))));
        self.text += "+\n";
    }

    fn thin_rule(&mut self) {
        self.rule("-", &self.widths.clone());
    }

    fn thick_rule(&mut self) {
        self.rule("=", &self.widths.clone());
    }

    fn inner_width(&self) -> usize {
        self.widths.iter().sum::<usize>() + self.widths.len() - 1
    }

    fn cells(&mut self, cells: &[String], widths: &[usize]) {
        self.text.extend(zip(cells, widths).map(|(cell, width)| format!("| {cell:width$}", width = width - 1)));
        self.text += "|\n";
    }

    fn banner(&mut self, text: String) {
        self.cells(&[text], &[self.inner_width()]);
    }

    /// `ids` share the first cell, the second of them at `indent`, unless the table has a cell for each.
    fn row(&mut self, ids: [&str; 2], indent: usize, middle: &str, last: String) {
        let [first, second] = ids;
        let mut cells = if self.widths.len() == 3 {
            vec![format!("{first:indent$}{second}")]
        } else {
            ids.map(String::from).into()
        };
        cells.extend([middle.to_owned(), last]);
        self.cells(&cells, &self.widths.clone());
    }
}

pub fn info(server: &AscendServer, host: &Host) -> String {
    let mut table = Table { widths: server.style.widths.into(), text: String::new() };
    table.rule("-", &[table.inner_width()]);
    table.banner(format!("npu-smi {DRIVER_VERSION:25}Version: {DRIVER_VERSION}"));
    devices(server, host, &mut table);
    processes(server, host, &mut table);
    table.text
}

fn devices(server: &AscendServer, host: &Host, table: &mut Table) {
    let style = server.style;
    let idle = (server.hardware.idle_use() / MIB) as u32;
    let has_hbm = server.hardware.soc.product.memory_kind == MemoryKind::Hbm;
    let (watts, celsius) = (format!("{}.0", Ascend::IDLE_WATTS), Ascend::IDLE_CELSIUS.to_string());
    let numbered = |text: String| if style.numbers_chips() { text } else { String::new() };
    let usage =
        |used: u32, total: u32| format!("{used:<width$}/ {total}", width = if style.numbers_chips() { 5 } else { 6 });
    let (indent, first) = if has_hbm { (6, 12) } else { (8, 13) };
    let readings = |[a, b, c]: [&str; 3]| format!("{a:first$}{b:18}{c}");

    table.thin_rule();
    let heading = if style.numbers_chips() { "NPU" } else { "NPU ID" };
    table.row([heading, "Name"], indent, "Health", readings(["Power(W)", "Temp(C)", "Hugepages-Usage(page)"]));
    let headings = readings([style.load_heading, "Memory-Usage(MB)", if has_hbm { "HBM-Usage(MB)" } else { "" }]);
    table.row([&numbered("Chip".into()), style.device_heading.unwrap_or_default()], indent, "Bus-Id", headings);
    table.thick_rule();
    for card in 0..server.cards() {
        for chip in server.chips(card) {
            if chip.index > 0 {
                table.rule("-", &[table.inner_width()]);
            }
            let power = if !style.has_power_meter {
                "NA"
            } else if chip.index > 0 {
                "-"
            } else {
                &watts
            };
            table.row([&card.to_string(), server.names().0], indent, "OK", readings([power, &celsius, &usage(0, 0)]));

            let memory = host.memory(chip.device);
            let used = usage(memory.used + idle, memory.total + idle);
            let none = usage(0, 0);
            let last = readings(if has_hbm { ["0", &none, &used] } else { ["0", &used, ""] });
            let device = style.device_heading.map(|_| chip.device.to_string()).unwrap_or_default();
            table.row([&numbered(chip.index.to_string()), &device], indent, &chip.bus(), last);
        }
        table.thick_rule();
    }
}

fn processes(server: &AscendServer, host: &Host, table: &mut Table) {
    let numbers_chips = server.style.numbers_chips();
    if !numbers_chips {
        let merged = table.widths.remove(0) + 1;
        table.widths[0] += merged;
    }
    let last = |name: &str, memory: &str| format!("{name:25}| {memory}");
    table.thin_rule();
    let headings = if numbers_chips { ["NPU", "Chip"] } else { ["NPU ID", ""] };
    table.row(headings, 8, "Process id", last("Process name", "Process memory(MB)"));
    table.thick_rule();
    for card in 0..server.cards() {
        let users_of =
            |chip: AscendChip| host.ledger.processes(chip.device).into_iter().map(move |user| (chip.index, user));
        let users: Vec<_> = server.chips(card).flat_map(users_of).collect();
        for &(chip, (pid, bytes)) in &users {
            let chip = if numbers_chips { chip.to_string() } else { String::new() };
            let memory = bytes.div_ceil(MIB).to_string();
            table.row([&card.to_string(), &chip], 8, &pid.to_string(), last(&process_name(pid), &memory));
        }
        if users.is_empty() {
            table.banner(format!("No running processes found in NPU {card}"));
        }
        table.thick_rule();
    }
}

/// The kernel keeps 15 bytes of it. Nothing in it may break the table.
fn process_name(pid: u32) -> String {
    let name = fs::read(format!("/proc/{pid}/comm")).unwrap_or_default();
    let plain = |&byte: &u8| if byte == b' ' || (byte.is_ascii_graphic() && byte != b'|') { byte as char } else { '?' };
    name.trim_ascii_end().iter().map(plain).collect()
}
