//! The findings of a sweep's runs, and which of them the run with no fault did not have.

use std::collections::BTreeMap;

use serde_json::Value;

/// One line of a report.
#[derive(Clone)]
pub struct Found(pub Value);

impl Found {
    /// The findings among the lines of a run's file.
    pub fn read(lines: &[u8]) -> Vec<Self> {
        let values = lines.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok());
        values.filter(|value| value["severity"].is_string()).map(Self).collect()
    }

    pub fn kind(&self) -> &str {
        text(&self.0["kind"])
    }

    pub fn label(&self) -> String {
        match self.kind() {
            "leak" => format!("leaked memory of {}", text(&self.0["call"])),
            kind => format!("{kind} in {}", text(&self.0["call"])),
        }
    }

    /// The label, with the program's line that it is about.
    pub fn place(&self) -> Option<String> {
        let frame = self.0.pointer("/operations/0/stack/0")?;
        let function = frame["function"].as_str().unwrap_or(text(&frame["module"]));
        let line = frame["file"].as_str().map(|file| format!(" {file}:{}", frame["line"])).unwrap_or_default();
        Some(format!("{}: {} in {function}{line}", self.kind(), text(&self.0["call"])))
    }

    /// Equal in two runs only if the whole stacks are.
    fn identity(&self) -> (String, Vec<String>) {
        let operations = self.0["operations"].as_array().into_iter().flatten();
        let mut stacks: Vec<_> = operations.map(|operation| operation["stack"].to_string()).collect();
        stacks.sort();
        (self.label(), stacks)
    }

    /// How many blocks a leak has. Other findings have none.
    fn blocks(&self) -> u64 {
        self.0["blocks"].as_u64().unwrap_or(0)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// For each identity, the blocks of all processes, and the most of one.
fn amounts(findings: &[Found]) -> BTreeMap<(String, Vec<String>), (u64, u64)> {
    let mut amounts = BTreeMap::<_, (u64, u64)>::new();
    for found in findings {
        let (all, most) = amounts.entry(found.identity()).or_default();
        *all += found.blocks();
        *most = found.blocks().max(*most);
    }
    amounts
}

/// One of each finding that `first` lacks, or has with fewer blocks.
pub fn new_ones(findings: &[Found], first: &[Found]) -> Vec<Found> {
    let before = amounts(first);
    let mut now = amounts(findings);
    now.retain(|identity, (all, most)| before.get(identity).is_none_or(|before| *all > before.0 || *most > before.1));
    findings.iter().filter(|found| now.remove(&found.identity()).is_some()).cloned().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn leak(caller: u32, blocks: u64) -> Found {
        let stack = json!([{"offset": 1}, {"offset": caller}]);
        Found(json!({"kind": "leak", "call": "aclrtMalloc", "blocks": blocks, "operations": [{"stack": stack}]}))
    }

    #[test]
    fn a_leak_is_new_with_another_caller_or_more_blocks() {
        let first = [leak(7, 2), leak(7, 2)];
        let count = |findings: &[Found]| new_ones(findings, &first).len();
        assert_eq!(count(&[leak(7, 2), leak(7, 1)]), 0);
        assert_eq!(count(&[leak(8, 1), leak(8, 1)]), 1);
        assert_eq!(count(&[leak(7, 3)]), 1);
        assert_eq!(count(&[leak(7, 2), leak(7, 2), leak(7, 1)]), 1);
    }
}
