//! Houmo's `hm_smi`.
#![forbid(unsafe_code)]

use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::{Context, Result};
use houmo::{BoardSpec, HoumoDevice, Megabytes, NoSuchDevice, version};
use smi::Host;

/// Shows the details of npushim's simulated M50 devices
#[derive(clap::Parser)]
#[command(name = "hm_smi", args_override_self = true)]
struct Arguments {
    /// Show every detail, as is done without this flag too
    #[arg(short = 'a')]
    _all: bool,
    /// Show only this device
    #[arg(short)]
    device: Option<u32>,
}

/// The width of a name with its indent, and so the colon's column counted from 0.
const BUILD_NAMES: usize = 17;
const DEVICE_NAMES: usize = 25;
const DDR_SENSORS: [u32; 4] = [0, 2, 4, 5];

fn main() -> ExitCode {
    smi::run(report)
}

fn report(arguments: Arguments) -> Result<String> {
    let host = Host::open()?;
    let hardware = host.machine.houmo.as_ref().ok_or(NoSuchDevice::All)?;
    let other_product = || format!("only the M50's layout is simulated, and the machine has {hardware}");
    let board = BoardSpec::of(hardware.product).with_context(other_product)?;
    let count = hardware.chips.len() as u32;
    let ids = match arguments.device {
        Some(id) => smi::id("-d", id, count)?..id + 1,
        None => 0..count,
    };

    let build = [("Build_Time", version::BUILD_TIME), ("HMSW_Version", &release()), ("HM_SMI_Version", "V1.0.0")];
    let mut blocks = vec![
        "  sdk build infos\n".to_owned(),
        build.iter().map(|(name, value)| field(2, BUILD_NAMES, name, value)).collect(),
        format!("  {}\n", houmo::clock::local(SystemTime::now(), c"%a %b %e %T %Z %Y")),
    ];
    for id in ids {
        let memory = host.memory(host.machine.first_houmo_device() + id);
        blocks.extend([format!("  device{id} detail infos\n"), details(HoumoDevice { hardware, id }, board, memory)]);
    }
    let rule = format!("{}\n", "-".repeat(80));
    Ok(format!("{rule}{}{rule}", blocks.join(&rule)))
}

fn release() -> String {
    version::RELEASE.to_uppercase()
}

fn field(indent: usize, names: usize, name: &str, value: &str) -> String {
    let line = format!("{:indent$}{name:width$}: {value}", "", width = names - indent);
    format!("{}\n", line.trim_end())
}

fn details(device: HoumoDevice, board: &BoardSpec, memory: Megabytes) -> String {
    let top = |name: &str, value: &str| field(2, DEVICE_NAMES, name, value);
    let nested = |name: &str, value: &str| field(4, DEVICE_NAMES, name, value);
    let clock = |megahertz| format!("{megahertz}.0 Mhz");
    let chip = device.chip();
    let cores = device.hardware.product.cores;
    let idle = "0.0 %";
    let warm = &format!("{:.1} C", board.celsius);
    [
        top("Driver_Version", &release()),
        top("Vendor", "Houmo"),
        top("BDF", &device.pci_address()),
        top("Dev", &device.id.to_string()),
        top("Cur_BandWidth", &format!("{} x {}lane", board.link_speed, board.lanes)),
        top("Power_Management", ""),
        nested("DVFS_Mode", "performance"),
        nested("Cur_Ipu_Freq", &clock(board.top_megahertz)),
        nested("Lock_Ipu_Max_Clock", &clock(board.top_megahertz)),
        nested("Lock_Ipu_Min_Clock", &clock(board.idle_megahertz)),
        nested("IPU_Load", idle),
        top("Firmware_Version", &release()),
        top("IPU_Infos", ""),
        nested("Core_Num", &cores.to_string()),
        nested("Core_Freq", &clock(board.top_megahertz)),
        nested("Voltage", &format!("{:.1} mV", board.millivolts)),
        (0..cores).map(|core| nested(&format!("Core{core}_Util"), idle)).collect(),
        nested("Average_Util", idle),
        top("Group_Id", &chip.smi_group_id.to_string()),
        top("Chip_Id", &chip.chip_id.to_string()),
        top("SN", &device.serial_number()),
        top("PN", "NPUSHIM0"),
        top("Model", &board.model_name(device)),
        top("DDR_Memory_Infos", ""),
        nested("DDR_Memory_Free", &format!("{}.0MB", memory.free)),
        nested("DDR_Memory_Total", &format!("{}.0MB", memory.total)),
        top("Temperature", ""),
        DDR_SENSORS.iter().map(|sensor| nested(&format!("DDR{sensor}"), warm)).collect(),
        (0..cores).map(|core| nested(&format!("Core{core}"), warm)).collect(),
        top("Board_Power", &format!("{:.2} W", board.watts)),
    ]
    .concat()
}
