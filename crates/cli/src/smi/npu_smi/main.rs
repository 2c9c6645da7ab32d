//! Huawei's `npu-smi`.
#![forbid(unsafe_code)]

mod lists;
mod server;
mod table;

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use server::AscendServer;
use smi::Host;

/// Shows npushim's simulated Ascend devices
#[derive(clap::Parser)]
#[command(name = "npu-smi", disable_help_subcommand = true)]
enum Command {
    /// Show each chip's memory and processes, or what an option selects
    Info(Query),
}

#[derive(clap::Args)]
#[command(args_override_self = true)]
struct Query {
    /// List the cards
    #[arg(short = 'l', conflicts_with_all = ["chips", "topic", "card", "chip"])]
    cards: bool,
    /// List the chips
    #[arg(short = 'm', conflicts_with_all = ["topic", "card", "chip"])]
    chips: bool,
    /// Show the details of one card, or of one of its chips
    #[arg(short = 't', value_name = "board")]
    topic: Option<String>,
    /// The card
    #[arg(short = 'i', value_name = "NPU", requires = "topic")]
    card: Option<u32>,
    /// The chip on that card
    #[arg(short = 'c', value_name = "CHIP", requires = "topic")]
    chip: Option<u32>,
}

fn main() -> ExitCode {
    smi::run(|Command::Info(query)| report(query))
}

fn report(query: Query) -> Result<String> {
    let no_devices = "the machine has no Ascend device; choose a preset such as atlas-a2, or add an [ascend] table";
    let host = Host::open()?;
    let server = AscendServer::new(host.machine.ascend.as_ref().context(no_devices)?);
    if query.cards {
        return Ok(lists::cards(&server));
    }
    if query.chips {
        return Ok(lists::chips(&server));
    }
    let Some(topic) = query.topic else { return Ok(table::info(&server, &host)) };
    // The message starts as the vendor's does.
    ensure!(topic == "board", "Error parameter of -t: {topic:?} is not simulated; only board is");
    let card = smi::id("-i", query.card.context("-t board needs a card, as in -i 0")?, server.cards())?;
    let Some(chip) = query.chip else { return Ok(lists::board(&server, card)) };
    let chips: Vec<_> = server.chips(card).collect();
    let chip = smi::id("-c", chip, chips.len() as u32)?;
    Ok(lists::chip(&server, chips[chip as usize]))
}
