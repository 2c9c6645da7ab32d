//! Rank tables of versions 1.0 and 1.2, which list servers and their devices.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use collective::RankPlacement;
use input::quote;

use super::field::{Checked, RootHint, TableField, make_room};
use crate::products::TableRules;

const LONGEST_ID: usize = 64;
/// For one device. A card has a few ports.
const MAX_ADDRESSES: usize = 8;

pub fn places(top: &TableField) -> Checked<Vec<RankPlacement>> {
    let servers = top.required("server_list")?;
    let devices = |server: TableField| Checked::Ok(server.required("device")?.objects()?.len());
    let size = servers.objects()?.map(devices).sum::<Checked<usize>>()?;
    make_room(size)?;

    let mut ids = BTreeMap::new();
    let mut paths = BTreeMap::new();
    let mut places = BTreeMap::new();
    for server in servers.objects()? {
        let id = server.required("server_id")?;
        let name = id.short_text(LONGEST_ID)?;
        id.unique(name, &mut ids)?;
        let list = server.required("device")?;
        let mut devices = BTreeMap::new();
        let mut ranks = BTreeSet::new();
        for entry in list.objects()? {
            let device_id = entry.required("device_id")?;
            let rank_id = entry.required("rank_id")?;
            let device = device_id.quoted_number(machine::Ascend::MAX_DEVICES - 1)?;
            let rank = rank_id.quoted_number(u32::MAX)?;
            device_id.unique(device, &mut devices)?;
            rank_id.unique(rank, &mut paths)?;
            ranks.insert(rank);
            places.insert(rank, RankPlacement { server: name.to_owned(), device });
        }
        if ranks.first().zip(ranks.last()).is_some_and(|(first, last)| (last - first) as usize >= ranks.len()) {
            return Err(list.error(format!("has the rank_id values {ranks:?}, which are not one unbroken run")));
        }
    }
    if let Some((rank, path)) = paths.range(size as u32..).next() {
        return Err(format!("{path} is \"{rank}\", but {size} devices must be ranks 0 to {}", size - 1));
    }
    Ok(places.into_values().collect())
}

pub fn root(top: &TableField) -> Option<RootHint> {
    let number = |entry: &TableField, key| entry.optional(key)?.quoted_number(u16::MAX.into()).ok();
    top.optional("server_list")?.objects().ok()?.find_map(|server| {
        let entry = server.optional("device")?.objects().ok()?.find(|entry| number(entry, "rank_id") == Some(0))?;
        let address = ["host_ip", "server_id"].iter().find_map(|key| server.optional(key)?.text().ok()?.parse().ok());
        Some(RootHint { address, port: number(&entry, "host_port").map(|port| port as u16).filter(|&port| port > 0) })
    })
}

/// Checks what only a card uses. With `uses_roce`, even the devices of one server need the network.
pub fn check_network(top: &TableField, rules: &TableRules, uses_roce: bool) -> Checked<()> {
    let servers = top.required("server_list")?;
    let server_count = servers.objects()?.len();
    if let Some(count) = top.optional("server_count")
        && count.quoted_number(u32::MAX)? as usize != server_count
    {
        return Err(count.is_not(format!("the length of server_list, {server_count}")));
    }
    let has_pods = top.required("version")?.text()? == "1.2";
    let pod_count =
        top.optional("super_pod_list").filter(|_| has_pods).map_or(Ok(1), |pods| check_pods(&pods, &servers))?;
    let needed_by = match server_count {
        _ if uses_roce => Some("HCCL_INTRA_ROCE_ENABLE=1 needs"),
        2.. if !rules.has_super_pods => Some("several servers need"),
        2.. if pod_count > 1 => Some("several super pods need"),
        _ => None,
    };

    let mut addresses = BTreeMap::new();
    for server in servers.objects()? {
        let host = server.optional("host_ip").map(|field| address(&field, field.text()?)).transpose()?;
        let needed_by = needed_by.filter(|_| host.is_none() || !rules.takes_host_network);
        for entry in server.required("device")?.objects()? {
            if let Some(needed_by) = needed_by {
                entry.required("device_ip").map_err(|missing| format!("{missing}, and {needed_by} it"))?;
            }
            for (key, is_unique) in [("device_ip", true), ("backup_device_ip", false)] {
                let Some(field) = entry.optional(key) else { continue };
                for (index, text) in field.text()?.split_terminator(',').enumerate() {
                    if index == MAX_ADDRESSES {
                        return Err(field.error(format!("has more than {MAX_ADDRESSES} addresses")));
                    }
                    let address = address(&field, text)?;
                    if is_unique {
                        field.unique(address, &mut addresses)?;
                    }
                }
            }
            for port in ["device_port", "host_port", "backup_device_port"].iter().filter_map(|key| entry.optional(key))
            {
                port.quoted_number(u16::MAX.into())?;
            }
            entry.optional("super_device_id").map(|id| id.quoted_number(u32::MAX)).transpose()?;
        }
    }
    Ok(())
}

fn address(field: &TableField, text: &str) -> Checked<IpAddr> {
    text.parse().map_err(|_| field.is_not("an IP address"))
}

/// Gives the number of super pods, each of which has servers of its own.
fn check_pods(pods: &TableField, servers: &TableField) -> Checked<usize> {
    let mut known = BTreeMap::new();
    for server in servers.objects()? {
        let id = server.required("server_id")?;
        id.unique(id.text()?, &mut known)?;
    }
    let mut ids = BTreeMap::new();
    let mut placed = BTreeMap::new();
    for pod in pods.objects()? {
        let id = pod.required("super_pod_id")?;
        id.unique(id.text()?, &mut ids)?;
        for server in pod.required("server_list")?.objects()? {
            let id = server.required("server_id")?;
            if !known.contains_key(id.text()?) {
                return Err(id.is_not("in the top-level server_list"));
            }
            id.unique(id.text()?, &mut placed)?;
        }
    }
    let unplaced = known.iter().find(|(id, _)| !placed.contains_key(*id));
    unplaced
        .map_or(Ok(ids.len()), |(id, path)| Err(format!("{path} is {}, which no super_pod_list entry has", quote(id))))
}
