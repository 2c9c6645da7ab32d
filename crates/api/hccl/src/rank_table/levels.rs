//! Rank tables of version 2.0, the Atlas 350's, which list ranks and their addresses on each level of the network.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, Ipv6Addr};

use collective::RankPlacement;

use super::field::{Checked, MAX_RANKS, RootHint, TableField, make_room};

/// The `local_id` of the device that stands in for a broken one.
const SPARE: u32 = 64;
const LONGEST_ID: usize = 1024;
const MAX_LEVELS: usize = 8;
const NET_TYPES: [&str; 6] = ["1DMESH", "2DMESH", "A3_SERVER", "A2_AX_SERVER", "TOPO_FILE_DESC", "CLOS"];

/// The table names no servers. Ranks share one if they share layer 0, until a device id comes again, as in a rack.
pub fn places(top: &TableField) -> Checked<Vec<RankPlacement>> {
    let list = top.required("rank_list")?;
    let size = list.objects()?.len() as u32;
    let count = top.required("rank_count")?;
    if count.number(1..=MAX_RANKS as u32)? != size {
        return Err(count.is_not(format!("the length of rank_list, {size}")));
    }
    make_room(size as usize)?;

    let mut paths = BTreeMap::new();
    let mut ranks = BTreeMap::new();
    for entry in list.objects()? {
        let rank_id = entry.required("rank_id")?;
        let rank = rank_id.number(0..=size - 1)?;
        rank_id.unique(rank, &mut paths)?;
        let mut instance = "";
        for level in entry.required("level_list")?.list(0..=MAX_LEVELS)? {
            if layer(&level)? == 0 {
                instance = level.required("net_instance_id")?.short_text(LONGEST_ID)?;
            }
        }
        ranks.insert(rank, (instance, entry.required("device_id")?.number(0..=64)?));
    }
    let mut uses = BTreeMap::<_, u32>::new();
    let place = |(instance, device)| {
        let earlier = uses.entry((instance, device)).and_modify(|count| *count += 1).or_default();
        RankPlacement { server: format!("{instance}/{earlier}"), device }
    };
    Ok(ranks.into_values().map(place).collect())
}

/// This version has no address of a host.
pub fn root(top: &TableField) -> Option<RootHint> {
    let number = |entry: &TableField, key, range| entry.optional(key)?.number(range).ok();
    let entry = top.optional("rank_list")?.objects().ok()?.find(|entry| number(entry, "rank_id", 0..=0).is_some())?;
    Some(RootHint { address: None, port: number(&entry, "host_port", 1..=65535).map(|port| port as u16) })
}

fn layer(level: &TableField) -> Checked<u32> {
    level.required("net_layer")?.number(0..=MAX_LEVELS as u32 - 1)
}

/// Checks what only a card uses.
pub fn check_network(top: &TableField) -> Checked<()> {
    top.optional("detour").map(|detour| detour.word(&["true", "false"])).transpose()?;
    let list = top.required("rank_list")?;
    check_spare(&list)?;
    let mut address_counts = BTreeMap::new();
    for entry in list.objects()? {
        for port in ["device_port", "host_port"].iter().filter_map(|key| entry.optional(key)) {
            port.number(1..=65535)?;
        }
        if let Some(plane) = entry.optional("control_plane") {
            check_address(&plane)?;
            plane.required("listen_port")?.number(1..=65536)?;
        }
        let mut previous = None;
        for level in entry.required("level_list")?.list(0..=MAX_LEVELS)? {
            let layer = layer(&level)?;
            if previous.replace(layer) >= Some(layer) {
                return Err(level.required("net_layer")?.is_not("above that of the level before it"));
            }
            let instance = level.required("net_instance_id")?.short_text(LONGEST_ID)?;
            let count = check_level(&level)?;
            let first = *address_counts.entry((layer, instance)).or_insert(count);
            if count != first {
                let others = "an earlier rank of its net_layer and net_instance_id";
                return Err(level.error(format!("has {count} addresses, and {others} has {first}")));
            }
        }
    }
    Ok(())
}

fn check_spare(list: &TableField) -> Checked<()> {
    let mut spares = BTreeMap::new();
    let mut replaced = None;
    for entry in list.objects()? {
        let local_id = entry.required("local_id")?;
        if local_id.number(0..=SPARE)? == SPARE {
            local_id.unique(SPARE, &mut spares)?;
            replaced = Some(entry.required("replaced_local_id")?.number(0..=SPARE - 1)?);
        }
    }
    for entry in list.objects()? {
        let local_id = entry.required("local_id")?;
        if Some(local_id.number(0..=SPARE)?) == replaced {
            return Err(local_id.error("is the one that the spare device replaces"));
        }
    }
    Ok(())
}

/// Gives the number of its addresses.
fn check_level(level: &TableField) -> Checked<usize> {
    level.optional("net_type").map(|kind| kind.word(&NET_TYPES)).transpose()?;
    level.optional("net_attr").map(|attribute| attribute.text()).transpose()?;
    let Some(addresses) = level.optional("rank_addr_list") else { return Ok(0) };
    let addresses = addresses.list(0..=24)?;
    let count = addresses.len();
    for address in addresses {
        check_address(&address)?;
        let mut ports = BTreeMap::new();
        for port in address.required("ports")?.list(1..=16)? {
            port.unique(port.short_text(32)?, &mut ports)?;
        }
        address.optional("plane_id").map(|plane| plane.short_text(LONGEST_ID)).transpose()?;
        if let Some(backups) = address.optional("backup_addr") {
            backups.list(0..=16)?.try_for_each(|backup| backup.text().map(drop))?;
        }
    }
    Ok(count)
}

fn check_address(owner: &TableField) -> Checked<()> {
    let kind = owner.required("addr_type")?.word(&["EID", "IPV4", "IPV6"])?;
    let field = owner.required("addr")?;
    let text = field.text()?;
    let (is_valid, wanted) = match kind {
        "IPV4" => (text.parse::<Ipv4Addr>().is_ok(), "an IPv4 address"),
        "IPV6" => (text.parse::<Ipv6Addr>().is_ok(), "an IPv6 address"),
        _ => (text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit()), "32 hexadecimal digits"),
    };
    if is_valid { Ok(()) } else { Err(field.is_not(wanted)) }
}
