//! Reads and checks rank tables of versions 1.0 and 1.2. It touches only that file.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::path::Path;
use std::time::{Duration, Instant};

use collective::RankPlacement;
use input::{file, json, quote, show};
use serde_json::Value;

use crate::prelude::*;

const MAX_BYTES: u64 = 64 << 20;
const MAX_DEPTH: usize = 64;
const LONGEST_PATH: usize = 4095;
const LONGEST_ID: usize = 64;
const REREAD_EVERY: Duration = Duration::from_secs(1);
const REREAD_FOR: Duration = Duration::from_secs(30 * 60);

pub struct RankTable {
    /// In the order of the ranks. Never empty.
    pub places: Vec<RankPlacement>,
}

/// A value, with the way to it.
struct TableField<'a> {
    path: String,
    value: &'a Value,
}

/// A field's path, and what is wrong with it.
type Checked<T> = Result<T, String>;

impl<'a> TableField<'a> {
    fn error(&self, cause: impl AsRef<str>) -> String {
        format!("{} {}", self.path, cause.as_ref())
    }

    fn is_not(&self, allowed: impl AsRef<str>) -> String {
        self.error(format!("is {}, which is not {}", json::brief(self.value), allowed.as_ref()))
    }

    fn child(&self, key: &str) -> String {
        if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) }
    }

    /// An empty string counts as left out.
    fn optional(&self, key: &str) -> Option<Self> {
        self.value.get(key).filter(|value| *value != "").map(|value| Self { path: self.child(key), value })
    }

    fn required(&self, key: &str) -> Checked<Self> {
        self.optional(key).ok_or_else(|| {
            let hint =
                json::misspelt(self.value, key).map(|given| format!(" (HCCL does not take {} for it)", quote(given)));
            format!("{} is missing or empty{}", self.child(key), hint.unwrap_or_default())
        })
    }

    fn items(&self) -> Checked<Vec<Self>> {
        let items = self.value.as_array().filter(|items| !items.is_empty() && items.iter().all(Value::is_object));
        let items = items.ok_or_else(|| self.is_not("a list of one or more objects"))?;
        Ok(items
            .iter()
            .enumerate()
            .map(|(index, value)| Self { path: format!("{}[{index}]", self.path), value })
            .collect())
    }

    fn text(&self) -> Checked<&'a str> {
        self.value.as_str().ok_or_else(|| self.is_not("a string; HCCL wants numbers in quotes too"))
    }

    fn id(&self) -> Checked<&'a str> {
        let fits = |id: &&str| id.len() <= LONGEST_ID;
        Some(self.text()?).filter(fits).ok_or_else(|| self.error(format!("is longer than {LONGEST_ID} characters")))
    }

    fn number(&self, most: u32) -> Checked<u32> {
        let number = self.text()?.trim().parse().ok().filter(|&number| number <= most);
        number.ok_or_else(|| self.is_not(format!("a whole number from 0 to {most}")))
    }

    /// Adds `key` to `seen`, unless an earlier field had it.
    fn unique<K: Ord>(&self, key: K, seen: &mut BTreeMap<K, String>) -> Checked<()> {
        seen.insert(key, self.path.clone()).map_or(Ok(()), |first| Err(self.error(format!("repeats {first}"))))
    }

    /// The network plays no part here, but a table that hardware refuses must not pass.
    fn check_network(&self, addresses: &[&str], ports: &[&str]) -> Checked<()> {
        for field in addresses.iter().filter_map(|key| self.optional(key)) {
            field.text()?.parse::<IpAddr>().map_err(|_| field.is_not("an IP address"))?;
        }
        ports.iter().filter_map(|key| self.optional(key)).try_for_each(|field| field.number(u16::MAX.into()).map(drop))
    }
}

impl RankTable {
    /// Waits for the table's status to be "completed".
    pub fn read(path: &Path) -> Reply<Self> {
        ensure!(path.as_os_str().len() <= LONGEST_PATH, invalid, "clusterInfo is longer than {LONGEST_PATH} bytes");
        let start = Instant::now();
        let shown = show::path(path);
        loop {
            match Self::load(path) {
                Err((HcclResult::HCCL_E_TIMEOUT, cause)) if start.elapsed() < REREAD_FOR => {
                    check::stderr::say_once(path, &format!("waiting for the rank table {shown}: {cause}"));
                    std::thread::sleep(REREAD_EVERY);
                }
                table => {
                    return table.map_err(|(code, cause)| refuse(code, format!("the rank table {shown}: {cause}")));
                }
            }
        }
    }

    /// A table that is not completed yet gives `HCCL_E_TIMEOUT`.
    fn load(path: &Path) -> Result<Self, (HcclResult, String)> {
        let bytes = file::read_bytes(path, "a rank table", MAX_BYTES).map_err(|error| error.to_string());
        let value = bytes.and_then(|bytes| json::parse(&bytes, MAX_DEPTH));
        let value = value.map_err(|cause| (HcclResult::HCCL_E_INTERNAL, cause))?;
        if value["version"] == "2.0" {
            let cause = "version is \"2.0\", which npushim does not read; use \"1.0\" or \"1.2\"";
            return Err((HcclResult::HCCL_E_NOT_SUPPORT, cause.to_owned()));
        }
        let top = TableField { path: String::new(), value: &value };
        let bad_field = |cause| (HcclResult::HCCL_E_PARA, cause);
        match top.required("status").and_then(|status| status.text()).map_err(bad_field)? {
            "completed" => Self::parse(&top).map_err(bad_field),
            status => Err((HcclResult::HCCL_E_TIMEOUT, format!("status is {}, not \"completed\"", quote(status)))),
        }
    }

    fn parse(top: &TableField) -> Checked<Self> {
        let version = top.required("version")?;
        let has_super_pods = match version.text()? {
            "1.0" => false,
            "1.2" => true,
            _ => return Err(version.is_not("\"1.0\" or \"1.2\"")),
        };
        let servers = top.required("server_list")?.items()?;
        let count = if has_super_pods { top.optional("server_count") } else { Some(top.required("server_count")?) };
        if let Some(count) = count
            && count.number(u32::MAX)? as usize != servers.len()
        {
            return Err(count.is_not(format!("the length of server_list, {}", servers.len())));
        }

        let pods = top.optional("super_pod_list").filter(|_| has_super_pods);
        // Inside one super pod, devices reach each other without the network.
        let is_one_pod = pods.as_ref().is_some_and(|pods| pods.items().is_ok_and(|pods| pods.len() == 1));
        let mut seen = Seen { needs_addresses: servers.len() > 1 && !is_one_pod, ..Seen::default() };
        servers.iter().try_for_each(|server| seen.add_server(server))?;
        pods.map_or(Ok(()), |pods| seen.check_pods(&pods))?;

        let size = seen.places.len() as u32;
        if let Some((rank, path)) = seen.ranks.range(size..).next() {
            return Err(format!("{path} is \"{rank}\", but {size} devices must be ranks 0 to {}", size - 1));
        }
        Ok(Self { places: seen.places.into_values().collect() })
    }
}

/// What the servers so far have used, each with the path of its field.
#[derive(Default)]
struct Seen<'a> {
    needs_addresses: bool,
    servers: BTreeMap<&'a str, String>,
    ranks: BTreeMap<u32, String>,
    addresses: BTreeMap<&'a str, String>,
    places: BTreeMap<u32, RankPlacement>,
}

impl<'a> Seen<'a> {
    fn add_server(&mut self, server: &TableField<'a>) -> Checked<()> {
        let id = server.required("server_id")?;
        id.unique(id.id()?, &mut self.servers)?;
        server.check_network(&["host_ip"], &[])?;

        let list = server.required("device")?;
        let mut devices = BTreeMap::new();
        let mut ranks = BTreeSet::new();
        for entry in list.items()? {
            let device_id = entry.required("device_id")?;
            let rank_id = entry.required("rank_id")?;
            let device = device_id.number(machine::Ascend::MAX_DEVICES - 1)?;
            let rank = rank_id.number(u32::MAX)?;
            device_id.unique(device, &mut devices)?;
            rank_id.unique(rank, &mut self.ranks)?;
            entry.check_network(
                &["device_ip", "backup_device_ip"],
                &["device_port", "host_port", "backup_device_port"],
            )?;
            entry.optional("super_device_id").map(|id| id.number(u32::MAX)).transpose()?;
            if self.needs_addresses {
                let address =
                    entry.required("device_ip").map_err(|missing| missing + ", and several servers need it")?;
                address.unique(address.text()?, &mut self.addresses)?;
            }
            ranks.insert(rank);
            self.places.insert(rank, RankPlacement { server: id.text()?.to_owned(), device });
        }
        match ranks.first().zip(ranks.last()) {
            Some((first, last)) if (last - first) as usize >= ranks.len() => {
                Err(list.error(format!("has the rank_id values {ranks:?}, which are not one unbroken run")))
            }
            _ => Ok(()),
        }
    }

    fn check_pods(&self, pods: &TableField<'a>) -> Checked<()> {
        let mut ids = BTreeMap::new();
        let mut placed = BTreeMap::new();
        for pod in pods.items()? {
            let id = pod.required("super_pod_id")?;
            id.unique(id.text()?, &mut ids)?;
            for server in pod.required("server_list")?.items()? {
                let id = server.required("server_id")?;
                if !self.servers.contains_key(id.text()?) {
                    return Err(id.is_not("in the top-level server_list"));
                }
                id.unique(id.text()?, &mut placed)?;
            }
        }
        let unplaced = self.servers.iter().find(|(id, _)| !placed.contains_key(*id));
        unplaced.map_or(Ok(()), |(id, path)| Err(format!("{path} is {}, which no super_pod_list entry has", quote(id))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = r#"{"status": "completed", "version": "1.2", "server_count": "2", "server_list": [
{"server_id": "a", "host_ip": "10.1.1.1", "device": [
  {"device_id": "3", "rank_id": "1", "device_ip": "10.0.0.1"}, {"device_id": "1", "rank_id": "0", "device_ip": "::2"}]},
{"server_id": "b", "device": [{"device_id": "5", "rank_id": "2", "device_ip": "10.0.0.3", "device_port": "16667"}]}],
"super_pod_list": [{"super_pod_id": "p", "server_list": [{"server_id": "a"}]},
  {"super_pod_id": "q", "server_list": [{"server_id": "b"}]}]}
"#;

    /// Each rank's server and device.
    fn open(path: &Path) -> Result<Vec<(String, u32)>, String> {
        let table = RankTable::load(path).map_err(|(_, cause)| cause)?;
        Ok(table.places.into_iter().map(|place| (place.server, place.device)).collect())
    }

    #[test]
    fn a_table_reads_the_same_in_any_form_of_utf8() {
        let places = [("a", 1), ("a", 3), ("b", 5)].map(|(server, device)| (server.to_owned(), device));
        for content in input::testing::resaved(SAMPLE).into_iter().chain([SAMPLE.replace("\"5\"", "\" 5 \"").into()]) {
            assert_eq!(input::testing::read(content, open).unwrap(), places);
        }
    }

    #[test]
    fn what_hccl_refuses_is_refused_by_cause() {
        for content in input::testing::in_utf16(SAMPLE) {
            assert!(input::testing::read(content, open).unwrap_err().ends_with("save it as UTF-8"));
        }
        for (from, to, cause) in [
            ("rank_id", "Rank_ID", "device[0].rank_id is missing or empty (HCCL does not take \"Rank_ID\" for it)"),
            ("completed", "Completed", "status is \"Completed\", not \"completed\""),
            ("\"5\"", "5", "device_id is 5, which is not a string; HCCL wants numbers in quotes too"),
            (": ", ":\u{a0}", "at line 1 column 11, at \"\\u{a0}"),
            ("[\n", &"[".repeat(100_000), "it nests deeper than 64"),
        ] {
            let message = input::testing::read(SAMPLE.replace(from, to), open).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn a_table_is_bounded() {
        input::testing::assert_bounded(64 << 20, "64 MiB", |path| {
            RankTable::read(path).map(drop).map_err(|rejection| rejection.message().to_owned())
        });
    }

    #[test]
    fn a_damaged_table_is_refused_or_gives_each_rank_its_own_device() {
        input::testing::fuzz(
            &[SAMPLE.as_bytes()],
            "null a b p 1.0 2.0 device rank_id server_id super_device_id",
            |path| {
                let places = open(path)?;
                assert!(!places.is_empty() && places.iter().collect::<BTreeSet<_>>().len() == places.len());
                Ok(())
            },
        );
    }
}
