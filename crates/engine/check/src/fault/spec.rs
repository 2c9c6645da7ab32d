//! What `--fault` takes: rules, or a file of them.

use std::ffi::OsStr;
use std::path::Path;

use input::options::Backend;
use input::{Mistake, file, quote, rules};

use crate::fault::{Action, FaultRule};
use crate::stderr::say_once;

/// `npushim run` hands the rules on in a variable, and Linux allows one 128 KiB.
const MAX_BYTES: u64 = 64 << 10;

/// Whether `spec` names a file. Rules have a colon, and no slash before it.
fn is_file(spec: &OsStr) -> bool {
    Path::new(spec).exists() || spec.to_string_lossy().split_once(':').is_none_or(|(action, _)| action.contains('/'))
}

pub fn load(spec: &OsStr) -> Result<Vec<FaultRule>, String> {
    if !is_file(spec) {
        return parse(&spec.to_string_lossy());
    }
    let unreadable =
        |error| format!("the fault {spec:?} is no rule such as fail:aclrtMalloc,nth=2, and no file of rules: {error}");
    let text = file::read_text(spec.as_ref(), "a fault file", MAX_BYTES).map_err(unreadable)?;
    let rules = read(&text).map_err(|mistake| mistake.in_file(spec.as_ref()))?;
    if rules.is_empty() {
        say_once(spec, &format!("the fault file {spec:?} has no rules, so nothing is injected"));
    }
    Ok(rules)
}

/// Reads rules that are separated by semicolons or line ends.
pub fn parse(text: &str) -> Result<Vec<FaultRule>, String> {
    read(text).map_err(|mistake| mistake.cause)
}

fn read(text: &str) -> Result<Vec<FaultRule>, Mistake> {
    let parse = |rule: &str| rule.parse().map_err(|error| format!("the fault {}: {error}", quote(rule)));
    let parse_line = |line: &str| line.split(';').map(str::trim).filter(|rule| !rule.is_empty()).map(parse).collect();
    rules::parse::<Vec<_>>(text, parse_line).map(|lines| lines.concat())
}

/// npushim's own functions never fail on purpose, since a test uses them to set its faults up.
pub fn can_target(function: &str) -> bool {
    !function.starts_with("npushim_")
}

/// Refuses a rule for a device that a machine with `count` devices lacks.
pub fn check_devices<'a>(rules: impl IntoIterator<Item = &'a FaultRule>, count: u32) -> Result<(), String> {
    match rules.into_iter().find(|rule| rule.device.is_some_and(|device| device >= count)) {
        Some(rule) => Err(format!("the fault {}: the machine has only {count} devices", quote(&rule.text))),
        None => Ok(()),
    }
}

/// Refuses a rule that `backend` cannot serve, or that matches none of `functions`.
pub fn check(rules: &[FaultRule], functions: &[&str], backend: Backend) -> Result<(), String> {
    const LONGEST_NAME: usize = 120;
    let needs_simulator = |rule: &&FaultRule| !matches!(rule.action, Action::Fail(_) | Action::Kill | Action::Delay(_));
    if let Some(rule) = rules.iter().find(needs_simulator).filter(|_| backend == Backend::Vendor) {
        return Err(format!(
            "the fault {} needs the simulator; the vendor backend takes fail, kill and delay",
            quote(&rule.text)
        ));
    }
    let is_known = |rule: &&FaultRule| functions.iter().any(|function| rule.function.matches(function));
    let Some(rule) = rules.iter().find(|rule| !is_known(rule)) else { return Ok(()) };
    let given: String = rule.function.to_string().chars().take(LONGEST_NAME).collect();
    let distance = |function: &&&str| strsim::osa_distance(&function.to_lowercase(), &given.to_lowercase());
    let hint = functions.iter().min_by_key(distance).map(|nearest| format!("; did you mean {nearest}?"));
    Err(format!("the fault {}: no function is named {given}{}", quote(&rule.text), hint.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_name_gets_the_nearest() {
        let functions = ["aclrtMallocHost", "aclrtMalloc", "aclrtFree"];
        let check = |text| check(&parse(text).unwrap(), &functions, Backend::Vendor);
        assert_eq!(check("fail:aclrtMalloc; kill:*Free;"), Ok(()));
        assert!(check("oom:1GiB").unwrap_err().contains("needs the simulator"));
        assert!(check("fail:aclrtFree;fail:aclRtMaloc").unwrap_err().ends_with("did you mean aclrtMalloc?"));
    }

    const SAMPLE: &str = "# the plan\nfail:aclrtMalloc,nth=2,code=0x10\noom:64GiB,device=1 # half\n\
                          stall:acl*,for=1.5s,chance=5%,seed=7; kill:HcclSend,rank=1\n";

    fn open(path: &Path) -> Result<Vec<FaultRule>, String> {
        Ok(load(path.as_ref())?.into_iter().map(|rule| FaultRule { text: String::new(), ..rule }).collect())
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        assert_eq!(input::testing::read(SAMPLE, open).unwrap()[1].action, Action::Oom(64 << 30));
        let changes =
            [("64GiB", "64 GB"), ("64GiB", "64g"), ("fail", "FAIL"), ("nth", "Nth"), ("=", " = "), (",", ",\u{a0}")];
        input::testing::assert_reads_alike(SAMPLE, &changes.map(|(from, to)| SAMPLE.replace(from, to)), open);
    }

    #[test]
    fn a_file_names_its_bad_line() {
        let error = input::testing::read("# first\nfail:aclInit\r\nfail\n", open).unwrap_err();
        assert!(error.starts_with("FILE:3: the fault \"fail\""), "{error}");
        assert!(input::testing::read("fail:aclInit，nth=2", open).unwrap_err().contains("， is U+FF0C"));
    }

    #[test]
    fn a_file_is_bounded() {
        input::testing::assert_bounded(64 << 10, "64 KiB", open);
    }

    #[test]
    fn damaged_rules_are_refused_or_can_be_handed_on() {
        let words = "fail: task: stall: lose: delay: oom: ,for= ,from=3 ,chance= ,code= ,rank= min us % GB aclrtFree";
        input::testing::fuzz(
            &[SAMPLE.as_bytes(), b"delay:*,for=2min,from=3\ntask:a*b,code=-1\nlose:x"],
            words,
            |path| {
                let rules = load(path.as_ref())?;
                let texts: Vec<_> = rules.iter().map(|rule| rule.text.as_str()).collect();
                assert_eq!(parse(&texts.join(";")).as_ref(), Ok(&rules));
                check(&rules, &["aclrtMalloc", "HcclSend", "ab", "x"], Backend::Sim)
            },
        );
    }
}
