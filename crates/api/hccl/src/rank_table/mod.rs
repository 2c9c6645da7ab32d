//! Reads and checks rank tables. It touches only that file.
//!
//! Each version has two passes: one finds where the ranks are, and the other checks the network, which only a card uses.

mod field;
mod levels;
mod servers;

use std::path::Path;
use std::time::{Duration, Instant};

use collective::RankPlacement;
use input::{file, json, quote, show};

pub use self::field::RootHint;
use self::field::TableField;
use crate::prelude::*;
use crate::products::HcclRules;

const MAX_BYTES: u64 = 64 << 20;
const MAX_DEPTH: usize = 64;
const LONGEST_PATH: usize = 4095;
const REREAD_EVERY: Duration = Duration::from_secs(1);
const REREAD_FOR: Duration = Duration::from_secs(30 * 60);

/// What a table must suit.
#[derive(Clone, Copy)]
pub struct TableSetting {
    pub rules: &'static HcclRules,
    pub uses_roce: bool,
}

type Refusal = (HcclResult, String);

struct RankTable {
    places: Vec<RankPlacement>,
    root: RootHint,
    /// Why a card refuses it, although the simulator could use it.
    broken_rule: Option<Refusal>,
}

/// Where each rank is, in their order. There is at least one. It waits for the table's status to be "completed".
pub fn read(path: &Path, setting: TableSetting) -> Reply<(Vec<RankPlacement>, RootHint)> {
    ensure!(path.as_os_str().len() <= LONGEST_PATH, invalid, "clusterInfo is longer than {LONGEST_PATH} bytes");
    let start = Instant::now();
    let shown = show::path(path);
    let table = loop {
        match load(path, setting) {
            Err((HcclResult::HCCL_E_TIMEOUT, cause)) if start.elapsed() < REREAD_FOR => {
                check::stderr::say_once(path, &format!("waiting for the rank table {shown}: {cause}"));
                std::thread::sleep(REREAD_EVERY);
            }
            table => break table.map_err(|(code, cause)| refuse(code, format!("the rank table {shown}: {cause}")))?,
        }
    };
    if let Some((code, cause)) = table.broken_rule {
        let title = setting.rules.product.title;
        card_rule::broken(refuse(code, format!("the rank table {shown}, on {title}: {cause}")))?;
    }
    Ok((table.places, table.root))
}

/// A table that is not completed yet gives `HCCL_E_TIMEOUT`.
fn load(path: &Path, TableSetting { rules, uses_roce }: TableSetting) -> Result<RankTable, Refusal> {
    let bytes = file::read_bytes(path, "a rank table", MAX_BYTES).map_err(|error| error.to_string());
    let value = bytes.and_then(|bytes| json::parse(&bytes, MAX_DEPTH));
    let value = value.map_err(|cause| (HcclResult::HCCL_E_INTERNAL, cause))?;
    let top = TableField::top(&value);
    let bad_field = |cause| (HcclResult::HCCL_E_PARA, cause);
    let bad_version = |version: TableField, known| (HcclResult::HCCL_E_NOT_SUPPORT, version.is_not(known));

    // This version's status is not read.
    if let Some(version) = top.optional("version").filter(|version| version.text() == Ok("2.0")) {
        let places = levels::places(&top).map_err(bad_field)?;
        let broken_rule = if rules.tables.reads_version_2 {
            levels::check_network(&top).err().map(bad_field)
        } else {
            Some(bad_version(version, "\"1.0\" or \"1.2\""))
        };
        return Ok(RankTable { places, root: levels::root(&top).unwrap_or_default(), broken_rule });
    }
    let status = top.required("status").and_then(|status| status.text()).map_err(bad_field)?;
    if status != "completed" {
        return Err((HcclResult::HCCL_E_TIMEOUT, format!("status is {}, not \"completed\"", quote(status))));
    }
    let version = top.required("version").map_err(bad_field)?;
    if !matches!(version.text().map_err(bad_field)?, "1.0" | "1.2") {
        return Err(bad_version(version, "\"1.0\", \"1.2\" or \"2.0\""));
    }
    let places = servers::places(&top).map_err(bad_field)?;
    Ok(RankTable {
        places,
        root: servers::root(&top).unwrap_or_default(),
        broken_rule: servers::check_network(&top, &rules.tables, uses_roce).err().map(bad_field),
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    const SAMPLE: &str = r#"{"status": "completed", "version": "1.2", "server_count": "2", "server_list": [
{"server_id": "a", "host_ip": "10.1.1.1", "device": [
  {"device_id": "3", "rank_id": "1", "device_ip": "10.0.0.1"}, {"device_id": "1", "rank_id": "0", "device_ip": "::2"}]},
{"server_id": "b", "device": [{"device_id": "5", "rank_id": "2", "device_ip": "10.0.0.3", "device_port": "16667"}]}],
"super_pod_list": [{"super_pod_id": "p", "server_list": [{"server_id": "a"}]},
  {"super_pod_id": "q", "server_list": [{"server_id": "b"}]}]}
"#;

    const LEVELS: &str = r#"{"version": "2.0", "rank_count": 3, "detour": "false", "rank_list": [
{"rank_id": 2, "local_id": 64, "replaced_local_id": 9, "device_id": 1, "level_list": [
  {"net_layer": 0, "net_instance_id": "rack", "net_type": "TOPO_FILE_DESC", "net_attr": "",
   "rank_addr_list": [{"addr_type": "EID", "addr": "000000000000002000100000df001001", "ports": ["0/0", "0/1"]}]}]},
{"rank_id": 0, "local_id": 1, "device_id": 1, "device_port": 16666, "level_list": [
  {"net_layer": 0, "net_instance_id": "rack", "rank_addr_list": [{"addr_type": "IPV4", "addr": "10.0.0.1", "ports": ["0/2"]}]},
  {"net_layer": 3, "net_instance_id": "all", "rank_addr_list": []}],
 "control_plane": {"addr_type": "IPV6", "addr": "::2", "listen_port": 8000}},
{"rank_id": 1, "local_id": 2, "device_id": 2, "level_list": [
  {"net_layer": 0, "net_instance_id": "rack", "rank_addr_list": [{"addr_type": "IPV4", "addr": "10.0.0.2", "ports": ["1/2"]}]}]}]}
"#;

    fn setting() -> TableSetting {
        TableSetting { rules: crate::products::rules_of(&machine::Product::ATLAS_350), uses_roce: false }
    }

    /// Each rank's server and device.
    fn open(path: &Path) -> Result<Vec<(String, u32)>, String> {
        let table = load(path, setting()).map_err(|(_, cause)| cause)?;
        table.broken_rule.map_or(Ok(()), |(_, cause)| Err(cause))?;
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
    fn in_version_2_a_repeated_device_starts_another_server() {
        let places = [("rack/0", 1), ("rack/0", 2), ("rack/1", 1)].map(|(server, device)| (server.to_owned(), device));
        for content in input::testing::resaved(LEVELS).into_iter().chain([LEVELS.replace(": 3,", ": 3.0,").into()]) {
            assert_eq!(input::testing::read(content, open).unwrap(), places);
        }
    }

    #[test]
    fn each_bad_field_of_version_2_is_named() {
        for (from, to, cause) in [
            ("count\": 3", "count\": 4", "rank_count is 4, which is not the length of rank_list, 3"),
            ("count\": 3", "count\": \"3\"", "version 2.0 wants numbers without quotes"),
            ("rank_id\": 1", "rank_id\": 0", "rank_list[2].rank_id repeats rank_list[1].rank_id"),
            ("rank_id\": 1", "rank_id\": 3", "rank_list[2].rank_id is 3"),
            ("local_id\": 2", "local_id\": 9", "rank_list[2].local_id is the one that the spare device replaces"),
            ("local_id\": 2", "local_id\": 64", "rank_list[2].local_id repeats"),
            ("replaced_local_id", "replaced", "rank_list[0].replaced_local_id is missing"),
            ("\"false\"", "false", "detour is false"),
            ("16666", "0", "device_port is 0"),
            ("8000", "70000", "control_plane.listen_port is 70000"),
            ("layer\": 3", "layer\": 0", "level_list[1].net_layer is 0, which is not above"),
            ("TOPO_FILE_DESC", "RING", "net_type is \"RING\""),
            ("EID", "eid", "addr_type is \"eid\""),
            ("df001001", "df", "which is not 32 hexadecimal digits"),
            ("10.0.0.2", "::1", "which is not an IPv4 address"),
            ("0/1", "0/0", "ports[1] repeats"),
            ("[\"1/2\"]", "[]", "ports has 0 items, and takes 1 to 16"),
            ("3, \"net_instance_id\": \"all\"", "3", "net_instance_id is missing"),
            ("[{\"addr_type\": \"IPV4\", \"addr\": \"10.0.0.2\", \"ports\": [\"1/2\"]}]", "[]", "has 0 addresses"),
        ] {
            let message = input::testing::read(LEVELS.replace(from, to), open).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn a_table_has_at_most_65536_ranks() {
        let table = |servers: u32| {
            let device = |rank: u32| format!(r#"{{"device_id":"{}","rank_id":"{rank}"}}"#, rank % 8);
            let server = |id: u32| {
                let devices = Vec::from_iter((8 * id..8 * id + 8).map(device)).join(",");
                format!(r#"{{"server_id":"{id}","device":[{devices}]}}"#)
            };
            let list = Vec::from_iter((0..servers).map(server)).join(",");
            input::testing::read(format!(r#"{{"status":"completed","version":"1.0","server_list":[{list}]}}"#), open)
        };
        assert_eq!(table(8192).unwrap()[65_535], ("8191".to_owned(), 7));
        assert_eq!(table(8193).unwrap_err(), "it has 65544 ranks, and may have at most 65536");
    }

    #[test]
    fn a_table_is_bounded() {
        input::testing::assert_bounded(64 << 20, "64 MiB", |path| {
            read(path, setting()).map(drop).map_err(|rejection| rejection.message().to_owned())
        });
    }

    #[test]
    fn a_damaged_table_is_refused_or_gives_each_rank_its_own_device() {
        input::testing::fuzz(
            &[SAMPLE.as_bytes(), LEVELS.as_bytes()],
            "null a b p 1.0 2.0 device rank_id server_id super_device_id EID IPV4 64 level_list net_layer",
            |path| {
                let places = open(path)?;
                assert!(!places.is_empty() && places.iter().collect::<BTreeSet<_>>().len() == places.len());
                Ok(())
            },
        );
    }
}
