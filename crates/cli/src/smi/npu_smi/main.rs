//! Huawei's `npu-smi`.
#![forbid(unsafe_code)]

mod lists;
mod server;
mod table;

use std::process::ExitCode;

use server::Server;
use smi::{Host, Refusal};

const USAGE: &str = "\
Usage: npu-smi info                           memory and processes
       npu-smi info -l                        the cards
       npu-smi info -m                        the chips
       npu-smi info -t board -i NPU [-c CHIP] one card, or one of its chips
Shows npushim's simulated Ascend devices.";

fn main() -> ExitCode {
    smi::run("npu-smi", report)
}

fn report(arguments: &[&str]) -> Result<String, Refusal> {
    let mut words = match arguments {
        ["-h" | "--help"] | ["info", "-h" | "--help"] => return Ok(format!("{USAGE}\n")),
        ["info", options @ ..] => options.iter().copied(),
        [other, ..] => return Err(smi::not_simulated(other, USAGE)),
        [] => return Err(Refusal(format!("give a command\n{USAGE}"))),
    };
    let (mut list, mut kind, mut card, mut chip) = (None, None, None, None);
    while let Some(word) = words.next() {
        match word {
            "-l" | "-m" if list.is_none() => list = Some(word),
            "-t" => kind = Some(words.next().unwrap_or_default()),
            "-i" => card = Some(words.next()),
            "-c" => chip = Some(words.next()),
            other => return Err(smi::not_simulated(other, USAGE)),
        }
    }
    let no_devices = "the machine has no Ascend device; choose a preset such as atlas-a2, or add an [ascend] table";
    let host = Host::open()?;
    let server = Server::new(host.machine.ascend.as_ref().ok_or_else(|| Refusal(no_devices.into()))?);
    match (list, kind, card, chip) {
        (None, None, None, None) => Ok(table::info(&server, &host)),
        (Some("-l"), None, None, None) => Ok(lists::cards(&server)),
        (Some(_), None, None, None) => Ok(lists::chips(&server)),
        (None, Some("board"), card, chip) => {
            let card = smi::id("-i", card.flatten(), server.cards())?;
            let chips: Vec<_> = server.chips(card).collect();
            let chip = chip.map(|chip| smi::id("-c", chip, chips.len() as u32)).transpose()?;
            Ok(chip.map_or_else(|| lists::board(&server, card), |chip| lists::chip(&server, chips[chip as usize])))
        }
        (None, Some(other), ..) => Err(Refusal(format!("Error parameter of -t: {other:?} is not simulated\n{USAGE}"))),
        _ => Err(smi::not_simulated(&arguments.join(" "), USAGE)),
    }
}
