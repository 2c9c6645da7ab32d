//! Reads and checks the `HCCL_*` environment variables. It keeps nothing.

use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::time::Duration;

use HcclOpExpansionMode as Mode;

use crate::prelude::*;

/// The vendor waits this much longer than it is told to.
const CONNECT_GRACE: Duration = Duration::from_secs(20);
const LONGEST_ON_VECTOR_CORES: Duration = Duration::from_secs(1091);

pub struct EnvSettings {
    pub connect_timeout: Duration,
    /// Zero is for ever.
    pub exec_timeout: Duration,
    pub buffer_megabytes: u32,
    pub expansion: Option<Mode>,
    pub compares_first_calls: bool,
}

/// An empty variable counts as unset.
fn read<T>(name: &str, allowed: &str, parse: impl FnOnce(&str) -> Option<T>) -> Reply<Option<T>> {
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

impl EnvSettings {
    pub fn read() -> Reply<Self> {
        // These change nothing here, but a bad value stops a job on hardware.
        deterministic()?;
        number("HCCL_IF_BASE_PORT", "a port", 1024..=65520)?;
        read("HCCL_IF_IP", "an IP address", |text| text.split('%').next()?.parse::<IpAddr>().ok())?;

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
