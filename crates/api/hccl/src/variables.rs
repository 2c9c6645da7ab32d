//! Reads and checks the `HCCL_*` environment variables. It keeps nothing.

use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::time::Duration;

use HcclOpExpansionMode as Mode;

use crate::prelude::*;
use crate::products::HcclRules;

/// The vendor waits this much longer than it is told to.
const CONNECT_GRACE: Duration = Duration::from_secs(20);
const LONGEST_ON_VECTOR_CORES: Duration = Duration::from_secs(1091);
pub const PORT_RANGES: &str = "auto, or ports and ranges that do not overlap, such as 60000-60050,60100";

pub struct EnvSettings {
    pub connect_timeout: Duration,
    /// Zero is for ever.
    pub exec_timeout: Duration,
    pub buffer_megabytes: u32,
    pub expansion: Option<Mode>,
    pub compares_first_calls: bool,
    /// The devices of one server talk over the network.
    pub uses_roce: bool,
}

/// An empty variable counts as unset.
pub fn read<T>(name: &str, allowed: &str, parse: impl FnOnce(&str) -> Option<T>) -> Reply<Option<T>> {
    let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) else { return Ok(None) };
    let parsed = value.to_str().and_then(parse);
    parsed.map(Some).ok_or_else(|| invalid(format!("{name} is {value:?}, which is not {allowed}")))
}

fn whole(text: &str, range: RangeInclusive<u32>) -> Option<u32> {
    text.parse().ok().filter(|number| range.contains(number) && text.bytes().all(|byte| byte.is_ascii_digit()))
}

fn number(name: &str, unit: &str, range: RangeInclusive<u32>) -> Reply<Option<u32>> {
    read(name, &format!("{unit} from {} to {}", range.start(), range.end()), |text| whole(text, range.clone()))
}

fn word<T: Copy>(name: &str, words: &[(&str, T)]) -> Reply<Option<T>> {
    let allowed = format!("one of {}", words.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", "));
    read(name, &allowed, |text| words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|word| word.1))
}

pub fn deterministic() -> Reply<Option<i32>> {
    word("HCCL_DETERMINISTIC", &[("false", 0), ("true", 1), ("strict", 2)])
}

pub fn base_port() -> Reply<Option<u32>> {
    number("HCCL_IF_BASE_PORT", "a port", 1024..=65520)
}

pub fn interface_address() -> Reply<Option<IpAddr>> {
    read("HCCL_IF_IP", "an IP address", |text| text.split('%').next()?.parse().ok())
}

fn exec_timeout(text: &str) -> Option<Duration> {
    let (seconds, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let hundredths = whole(&format!("{fraction:0<2}"), 0..=99).filter(|_| (1..=2).contains(&fraction.len()))?;
    Some(Duration::new(whole(seconds, 0..=i32::MAX as u32)?.into(), hundredths * 10_000_000))
}

/// The list has other keys too, which tune diagnostics that do not exist here.
fn inconsistent_check(text: &str) -> Option<bool> {
    let mut pairs = text.split(',').filter_map(|pair| pair.split_once(':'));
    let found = pairs.rfind(|(key, _)| key.trim().eq_ignore_ascii_case("inconsistent_check"));
    match found.map(|(_, value)| value.trim().to_ascii_lowercase()).as_deref() {
        None | Some("first" | "on") => Some(true),
        Some("off") => Some(false),
        Some(_) => None,
    }
}

/// Ports and ranges with commas between them, of which no two overlap.
pub fn port_ranges(text: &str) -> Option<Vec<(u32, u32)>> {
    let packed = text.replace(' ', "");
    if text == "auto" || packed.is_empty() {
        return Some(Vec::new());
    }
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let first = whole(first, 1..=65535)?;
        Some((first, whole(last, first..=65535)?))
    };
    let mut ranges: Vec<_> = packed.split(',').map(range).collect::<Option<_>>()?;
    ranges.sort_unstable();
    ranges.windows(2).all(|pair| pair[0].1 < pair[1].0).then_some(ranges)
}

/// Whether RoCE is chosen for the links inside a server.
fn intra_links() -> Reply<bool> {
    let alone = |name, other| invalid(format!("{name} is 0, which needs {other} to be set too"));
    let [pcie, roce] = ["HCCL_INTRA_PCIE_ENABLE", "HCCL_INTRA_ROCE_ENABLE"];
    match (number(pcie, "a number", 0..=1)?, number(roce, "a number", 0..=1)?) {
        (Some(0), None) => Err(alone(pcie, roce)),
        (None, Some(0)) => Err(alone(roce, pcie)),
        (Some(1), Some(1)) => Err(invalid(format!("{pcie} and {roce} are both 1, and at most one may be"))),
        (_, roce) => Ok(roce == Some(1)),
    }
}

/// The variables that tune a card's network, which the simulator does not need. Gives [`EnvSettings::uses_roce`].
fn check_network(rules: &HcclRules) -> Reply<bool> {
    let on_card = |checked: Reply| {
        checked.or_else(|rejection| {
            let reason = format!("on {}, {}", rules.product.title, rejection.message());
            card_rule::broken(Rejection::because(rejection.code(), reason))
        })
    };
    let rules = &rules.variables;
    let traffic_class = |text: &str| whole(text, 0..=255).filter(|class| class % 4 == 0);
    on_card(read("HCCL_RDMA_TC", "a multiple of 4 from 0 to 252", traffic_class).map(drop))?;
    on_card(number("HCCL_RDMA_SL", "a number", 0..=7).map(drop))?;
    on_card(number("HCCL_RDMA_RETRY_CNT", "a number", 1..=7).map(drop))?;
    on_card(number("HCCL_RDMA_TIMEOUT", "a number", rules.rdma_timeouts.clone()).map(drop))?;
    if rules.reads_port_ranges {
        on_card(read("HCCL_HOST_SOCKET_PORT_RANGE", PORT_RANGES, port_ranges).map(drop))?;
        on_card(read("HCCL_NPU_SOCKET_PORT_RANGE", PORT_RANGES, port_ranges).map(drop))?;
    }
    let mut uses_roce = false;
    if rules.reads_intra_links {
        on_card(intra_links().map(|chosen| uses_roce = chosen))?;
    }
    Ok(uses_roce)
}

impl EnvSettings {
    pub fn read(rules: &HcclRules) -> Reply<Self> {
        // These change nothing here, but a bad value stops a job on hardware.
        if deterministic()? == Some(2) && !rules.variables.takes_strict {
            let reason = format!("on {}, HCCL_DETERMINISTIC takes false, true; not strict", rules.product.title);
            card_rule::broken(not_supported(reason))?;
        }
        let uses_roce = check_network(rules)?;
        base_port()?;
        interface_address()?;

        let expansion = word(
            "HCCL_OP_EXPANSION_MODE",
            &[
                ("HOST", Mode::HCCL_OP_EXPANSION_MODE_HOST),
                ("HOST_TS", Mode::HCCL_OP_EXPANSION_MODE_HOST_TS),
                ("AI_CPU", Mode::HCCL_OP_EXPANSION_MODE_AI_CPU),
                ("AICPU_TS", Mode::HCCL_OP_EXPANSION_MODE_AI_CPU),
                ("AIV", Mode::HCCL_OP_EXPANSION_MODE_AIV),
                ("CCU_MS", Mode::HCCL_OP_EXPANSION_CCU_MS),
                ("CCU_SCHED", Mode::HCCL_OP_EXPANSION_CCU_SCHED),
            ],
        )?;
        let connect_timeout = number("HCCL_CONNECT_TIMEOUT", "a whole number of seconds", 120..=7200)?.unwrap_or(120);
        let exec_timeout = read("HCCL_EXEC_TIMEOUT", "a number of seconds from 0 to 2147483647", exec_timeout)?;
        let checks = read("HCCL_DFS_CONFIG", "a list with inconsistent_check:first, on or off", inconsistent_check)?;
        Ok(Self {
            connect_timeout: Duration::from_secs(connect_timeout.into()) + CONNECT_GRACE,
            exec_timeout: exec_timeout.unwrap_or(Duration::from_secs(1836)),
            buffer_megabytes: number("HCCL_BUFFSIZE", "a whole number of MB", 1..=u32::MAX)?
                .unwrap_or(HCCL_COMM_DEFAULT_BUFFSIZE),
            expansion,
            compares_first_calls: checks.unwrap_or(true),
            uses_roce,
        })
    }

    /// How long a task waits for its peers on the engine `mode`.
    pub fn run_timeout(&self, mode: Mode) -> Option<Duration> {
        let timeout = Some(self.exec_timeout).filter(|timeout| !timeout.is_zero());
        if matches!(mode, Mode::HCCL_OP_EXPANSION_MODE_AIV | Mode::HCCL_OP_EXPANSION_AIV_ONLY) {
            return Some(timeout.map_or(LONGEST_ON_VECTOR_CORES, |timeout| timeout.min(LONGEST_ON_VECTOR_CORES)));
        }
        timeout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_execution_timeout_takes_hundredths() {
        for (text, milliseconds) in [("0", 0), ("17", 17_000), ("0.5", 500), ("1.25", 1250), ("2.05", 2050)] {
            assert_eq!(exec_timeout(text), Some(Duration::from_millis(milliseconds)), "{text}");
        }
        for text in ["-1", "+1", "1.", ".5", "1.234", "1e3", "2147483648", "1 ", "1.+"] {
            assert_eq!(exec_timeout(text), None, "{text}");
        }
    }
}
