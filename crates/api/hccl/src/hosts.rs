//! For ranks on several hosts: the address and port that the variables choose, and the job's secret.

use std::net::{IpAddr, SocketAddr};
use std::os::unix::ffi::OsStrExt;

use collective::{NetworkRequest, RankPlacement, RootState, fingerprint};
use input::options::var;
use input::quote;
use network::Secret;
use network::interface::{self, Interface};
use sim::DeviceId;

use crate::prelude::*;
use crate::products::rules;
use crate::rank_table::RootHint;
use crate::variables::{self, EnvSettings, PORT_RANGES};
use crate::{failure, job};

/// The vendor's, where no variable names others.
const FIRST_PORT: u16 = 60000;
const PORTS: u16 = 32;
const SHORTEST_SECRET: usize = 16;

fn chosen_interface() -> Option<&'static str> {
    ffi::process::options().ok()?.network.as_deref()
}

/// Prefixes with commas between them. A `^` in front excludes them, and a `=` then makes them whole names.
fn choose_by_names(all: &[Interface], names: &str) -> Result<Interface, String> {
    let (excludes, names) = names.strip_prefix('^').map_or((false, names), |rest| (true, rest));
    let (is_exact, names) = names.strip_prefix('=').map_or((false, names), |rest| (true, rest));
    let names = || names.split(',').map(str::trim).filter(|name| !name.is_empty());
    let matches = |interface: &Interface, name: &str| {
        if is_exact { interface.name == name } else { interface.name.starts_with(name) }
    };
    if excludes {
        let is_left = |interface: &Interface| !names().any(|name| matches(interface, name));
        let leads_out =
            |interface: &Interface| !interface.address.is_loopback() && !interface.name.starts_with("docker");
        return interface::find(all, |interface| is_left(interface) && leads_out(interface))
            .or_else(|_| interface::find(all, is_left));
    }
    let found = names().find_map(|name| interface::find(all, |interface| matches(interface, name)).ok());
    found.map_or_else(|| interface::find(all, |_| false), Ok)
}

/// The only address at which this process listens. The vendor's variables win over the `chosen` interface.
fn own_address(chosen: &str) -> Reply<IpAddr> {
    let all = interface::all().map_err(|error| failure::of_call(&error.into()))?;
    let names = variables::read("HCCL_SOCKET_IFNAME", "a list of names", |text| Some(text.to_owned()))?;
    let (setting, found) = match (variables::interface_address()?, names) {
        (Some(address), _) => {
            (format!("HCCL_IF_IP is {address}"), interface::find(&all, |interface| interface.address == address))
        }
        (None, Some(names)) => (format!("HCCL_SOCKET_IFNAME is {}", quote(&names)), choose_by_names(&all, &names)),
        (None, None) => (
            format!("--network ({}) is {}", var::NETWORK, quote(chosen)),
            interface::find(&all, |interface| interface.name == chosen),
        ),
    };
    let Interface { name, address } = found.map_err(|cause| invalid(format!("{setting}, and {cause}")))?;
    if name != chosen {
        check::stderr::say_once(
            &name,
            &format!("HCCL uses {name} ({address}) and not {}, since {setting}", quote(chosen)),
        );
    }
    Ok(address)
}

/// The ports at which a root on `device` may listen, best first. Zero is any that is free.
fn root_ports(device: DeviceId) -> Reply<Vec<u16>> {
    let ranges = variables::read("HCCL_HOST_SOCKET_PORT_RANGE", PORT_RANGES, variables::port_ranges)?;
    Ok(match (ranges, variables::base_port()?) {
        (Some(ranges), _) if ranges.is_empty() => vec![0],
        (Some(ranges), _) => ranges.into_iter().flat_map(|(first, last)| first as u16..=last as u16).collect(),
        (None, Some(base)) => {
            let past_the_end =
                |_| invalid(format!("HCCL_IF_BASE_PORT is {base}, which leaves no port for device {device}"));
            vec![u16::try_from(base + device).map_err(past_the_end)?]
        }
        (None, None) => (FIRST_PORT..FIRST_PORT + PORTS).chain([0]).collect(),
    })
}

/// Starts to listen for one communicator's ranks, if the network is on.
pub fn start_root(device: DeviceId) -> Reply<Option<(SocketAddr, Secret)>> {
    let Some(chosen) = chosen_interface() else { return Ok(None) };
    let address = own_address(chosen)?;
    let addresses: Vec<_> = root_ports(device)?.into_iter().map(|port| SocketAddr::new(address, port)).collect();
    let secret = Secret::random().map_err(|error| failure::of_call(&error.into()))?;
    let root = collective::start_root(&addresses, secret, EnvSettings::read(rules()?)?.connect_timeout);
    Ok(Some((root.map_err(|error| failure::of_call(&error))?, secret)))
}

pub fn request_for_root((root, secret): (SocketAddr, Secret)) -> Reply<NetworkRequest> {
    let chosen = chosen_interface().ok_or_else(|| {
        invalid(format!(
            "rootInfo was made at {} with the network on, so every rank needs --network ({})",
            root.ip(),
            var::NETWORK
        ))
    })?;
    Ok(NetworkRequest { address: own_address(chosen)?, root, root_state: RootState::Started, secret })
}

/// `None` if the ranks meet without the network: it is off, or they are known to be on this host.
pub fn request_for_table(places: &[RankPlacement], hint: RootHint, rank: u32) -> Reply<Option<NetworkRequest>> {
    let Some(chosen) = chosen_interface() else { return Ok(None) };
    let parse = |text: &str| match text.trim().parse::<SocketAddr>() {
        Ok(address) => (address.port() != 0).then_some((address.ip(), Some(address.port()))),
        Err(_) => Some((text.trim().parse().ok()?, None)),
    };
    let given = variables::read(var::RENDEZVOUS, "an IP address, with or without a port", parse)?;
    let has_one_server = places.iter().all(|place| place.server == places[0].server);
    if (has_one_server && given.is_none()) || job::is_one_run(places.len() as u32) {
        return Ok(None);
    }

    let phrase = std::env::var_os(var::SECRET).unwrap_or_default();
    let phrase = phrase.as_bytes().trim_ascii();
    ensure!(
        phrase.len() >= SHORTEST_SECRET,
        invalid,
        "a rank table on several hosts needs {}: the same {SHORTEST_SECRET} or more characters on every host, such as `openssl rand -hex 16` prints",
        var::SECRET
    );
    let ip = given.map(|(ip, _)| ip).or(hint.address).ok_or_else(|| {
        invalid(format!("the rank table gives no host_ip for rank 0; set {} to its host's address", var::RENDEZVOUS))
    })?;
    let port = match given.and_then(|(_, port)| port).or(hint.port) {
        Some(port) => port,
        // Nobody could tell the others which port was free.
        None => root_ports(places[0].device)?.into_iter().find(|&port| port != 0).unwrap_or(FIRST_PORT),
    };
    let address = own_address(chosen)?;
    ensure!(
        rank != 0 || address == ip,
        invalid,
        "the ranks look for rank 0 at {ip}, and its address is {address}; correct the rank table, or set {}",
        var::RENDEZVOUS
    );
    Ok(Some(NetworkRequest {
        address,
        root: SocketAddr::new(ip, port),
        root_state: if rank == 0 { RootState::Own } else { RootState::Awaited },
        secret: Secret::from_phrase(phrase).derive("table", fingerprint(places)),
    }))
}
