//! What `--fault` takes: rules, or a file of them.

use std::ffi::OsStr;
use std::path::Path;

use options::{Backend, pattern};

use crate::{Action, Rule};

/// Whether `spec` names a file. Rules have a colon, and no slash before it.
fn is_file(spec: &OsStr) -> bool {
    Path::new(spec).exists() || spec.to_string_lossy().split_once(':').is_none_or(|(action, _)| action.contains('/'))
}

pub fn load(spec: &OsStr) -> Result<Vec<Rule>, String> {
    if !is_file(spec) {
        return parse(&spec.to_string_lossy());
    }
    let unreadable =
        |error| format!("the fault {spec:?} is no rule such as fail:aclrtMalloc,nth=2, and no file of rules: {error}");
    let text = pattern::read(spec.as_ref()).map_err(unreadable)?;
    read(&text, |line| format!("{}:{line}: ", Path::new(spec).display()))
}

/// Reads rules that are separated by semicolons or line ends.
pub fn parse(text: &str) -> Result<Vec<Rule>, String> {
    read(text, |_| String::new())
}

fn read(text: &str, place: impl Fn(usize) -> String) -> Result<Vec<Rule>, String> {
    let rules = pattern::lines(text).flat_map(|(number, line)| line.split(';').map(move |rule| (number, rule.trim())));
    let parse = |(number, rule): (usize, &str)| {
        rule.parse().map_err(|error| format!("{}the fault {:?}: {error}", place(number), shorten(rule)))
    };
    rules.filter(|(_, rule)| !rule.is_empty()).map(parse).collect()
}

fn shorten(text: &str) -> String {
    text.chars().take(120).collect()
}

/// The control API is the test's, not the program's.
pub fn can_target(function: &str) -> bool {
    !function.starts_with("npushim_")
}

/// Refuses a rule that `backend` cannot serve, or that matches none of `functions`.
pub fn check(rules: &[Rule], functions: &[&str], backend: Backend) -> Result<(), String> {
    let needs_simulator = |rule: &&Rule| !matches!(rule.action, Action::Fail(_) | Action::Kill | Action::Delay(_));
    if let Some(rule) = rules.iter().find(needs_simulator).filter(|_| backend == Backend::Vendor) {
        return Err(format!(
            "the fault {:?} needs the simulator; the vendor backend takes fail, kill and delay",
            shorten(&rule.text)
        ));
    }
    let is_known = |rule: &&Rule| functions.iter().any(|function| pattern::matches(&rule.function, function));
    let Some(rule) = rules.iter().find(|rule| !is_known(rule)) else { return Ok(()) };
    let given = shorten(&rule.function);
    let distance = |function: &&&str| strsim::osa_distance(&function.to_lowercase(), &given.to_lowercase());
    let hint = functions.iter().min_by_key(distance).map(|nearest| format!("; did you mean {nearest}?"));
    Err(format!("the fault {:?}: no function is named {given}{}", shorten(&rule.text), hint.unwrap_or_default()))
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

    #[test]
    fn a_file_names_its_bad_line() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), "# first\nfail:aclInit\r\nfail\n").unwrap();
        assert!(load(file.path().as_os_str()).unwrap_err().contains(":3: the fault \"fail\""));
    }
}
