//! Puts ranks on devices. More ranks than the machine has devices get more machines like it, as servers.

use std::env;
use std::ffi::OsString;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::Result;
use input::options::{Backend, var};
use serde_json::{Value, json};

use super::job::LaunchedJob;
use crate::sdk::Variables;
use crate::settings::RunSettings;

pub const MAX_RANKS: i64 = 1024;

/// The variables of each rank.
pub fn variables(size: u32, settings: &RunSettings, job: &mut LaunchedJob) -> Result<Vec<Variables>> {
    let simulated = settings.machine.ascend.as_ref().filter(|_| settings.options.backend == Backend::Sim);
    let visible = simulated.map(|ascend| ascend.visible_devices()).filter(|visible| !visible.is_empty());
    let devices = visible.unwrap_or_else(|| (0..size).collect());
    let ranks: Vec<_> = (0..size).collect();
    let servers: Vec<_> = ranks.chunks(devices.len()).collect();
    let table = job.share("npushim-rank-table", &serde_json::to_vec_pretty(&rank_table(&servers, &devices))?)?;

    let rendezvous = rendezvous()?;
    let number = |number: usize| OsString::from(number.to_string());
    let mut all = Vec::new();
    for (server, ranks) in servers.iter().enumerate() {
        let mut shared = vec![
            (var::JOB, job.id_of_ranks(size)),
            ("WORLD_SIZE", number(size as usize)),
            ("RANK_SIZE", number(size as usize)),
            ("LOCAL_WORLD_SIZE", number(ranks.len())),
            ("RANK_TABLE_FILE", table.clone()),
        ];
        shared.extend(rendezvous.clone());
        if server > 0 {
            shared.extend([(var::RUN_SERVER, number(server)), (var::RUN_LEDGER, job.add_server()?)]);
        }
        for (local, &rank) in ranks.iter().enumerate() {
            let own = [("RANK", rank as usize), ("RANK_ID", rank as usize), ("LOCAL_RANK", local)];
            all.push(shared.iter().cloned().chain(own.map(|(name, value)| (name, number(value)))).collect());
        }
    }
    Ok(all)
}

/// Where the ranks of `torch.distributed` meet, as far as the user has not said.
fn rendezvous() -> Result<Variables> {
    let is_unset = |name| env::var_os(name).is_none_or(|value| value.is_empty());
    let mut variables = Vec::from_iter(is_unset("MASTER_ADDR").then(|| ("MASTER_ADDR", "127.0.0.1".into())));
    // A machine with no network at all can still run ranks that need none.
    if is_unset("MASTER_PORT")
        && let Ok(listener) = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
    {
        variables.push(("MASTER_PORT", listener.local_addr()?.port().to_string().into()));
    }
    Ok(variables)
}

fn rank_table(servers: &[&[u32]], devices: &[u32]) -> Value {
    let entry = |(rank, device): (&u32, &u32)| {
        // Several servers and some HCCL variables want an address, to which nothing is ever sent.
        let address = format!("10.0.{}.{}", rank / 128, rank % 128 + 1);
        json!({"device_id": device.to_string(), "rank_id": rank.to_string(), "device_ip": address})
    };
    let server = |(index, ranks): (usize, &&[u32])| {
        let entries = Value::from_iter(ranks.iter().zip(devices).map(entry));
        json!({"server_id": format!("server-{index}"), "device": entries})
    };
    json!({
        "status": "completed",
        "version": "1.0",
        "server_count": servers.len().to_string(),
        "server_list": Value::from_iter(servers.iter().enumerate().map(server)),
    })
}
