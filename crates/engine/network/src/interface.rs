//! This host's network interfaces, and what tells it from other hosts.

use std::io;
use std::net::IpAddr;
use std::os::unix::fs::MetadataExt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface {
    pub name: String,
    pub address: IpAddr,
}

/// One for each address, by name, with IPv4 first. Link-local IPv6 addresses are left out.
pub fn all() -> io::Result<Vec<Interface>> {
    let listed = if_addrs::get_if_addrs()?.into_iter();
    let mut all: Vec<_> = listed.map(|listed| Interface { address: listed.ip(), name: listed.name }).collect();
    all.sort_by_key(|interface| (interface.name.clone(), interface.address.is_ipv6()));
    Ok(all)
}

/// The first that `is_wanted`. The error lists those that there are.
pub fn find(all: &[Interface], is_wanted: impl Fn(&Interface) -> bool) -> Result<Interface, String> {
    all.iter().find(|interface| is_wanted(interface)).cloned().ok_or_else(|| {
        let known: Vec<_> = all.iter().map(|Interface { name, address }| format!("{name} ({address})")).collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        format!("this host has no such interface with an address; it has {known}")
    })
}

/// Equal for processes that can share memory. Containers share a boot id, and clones of a machine a namespace too.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct HostId {
    pub address: IpAddr,
    boot: Option<String>,
    namespace: Option<u64>,
    user: u32,
}

impl HostId {
    pub fn own(address: IpAddr) -> Self {
        Self {
            address,
            boot: std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok(),
            namespace: std::fs::metadata("/proc/thread-self/ns/net").ok().map(|namespace| namespace.ino()),
            user: nix::unistd::geteuid().as_raw(),
        }
    }
}
