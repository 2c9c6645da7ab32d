//! `npushim explain`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

use crate::output::{say, verdict};

const TABLE: &str = include_str!("codes.tsv");

/// Say what an ACL, aclnn, HCCL or TCIM result code means, and what usually causes it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  npushim explain 107002\n  npushim explain HCCL_E_PARA\n  npushim explain capture")]
pub struct Explain {
    /// A number, decimal or with 0x, or a name or part of one
    #[arg(allow_negative_numbers = true)]
    code: String,
}

struct Code {
    number: i64,
    name: &'static str,
    meaning: &'static str,
    causes: &'static str,
}

impl Explain {
    pub fn execute(self, out: &mut impl Write) -> Result<ExitCode> {
        let found = find(&self.code);
        if found.is_empty() {
            say(format_args!("{:?} is not the number or the name of an ACL, aclnn, HCCL or TCIM result", self.code));
        }
        for (index, Code { number, name, meaning, causes }) in found.iter().enumerate() {
            writeln!(out, "{}{number} {name}\n{meaning}", if index == 0 { "" } else { "\n" })?;
            if !causes.is_empty() {
                writeln!(out, "Usual causes:\n  - {}.", causes.replace("; ", ".\n  - "))?;
            }
        }
        Ok(verdict(!found.is_empty()))
    }
}

fn codes() -> impl Iterator<Item = Code> {
    TABLE.lines().skip(1).map(|row| {
        let mut cells = row.split('\t');
        let [number, name, meaning, causes] = std::array::from_fn(|_| cells.next().unwrap_or_default());
        Code { number: number.parse().expect("each row starts with a number"), name, meaning, causes }
    })
}

/// The codes with that number or that name, or else those whose names contain it.
fn find(query: &str) -> Vec<Code> {
    // A code pasted from a log often brings its punctuation along.
    let query = query.trim_matches(|c: char| !c.is_alphanumeric() && c != '-').to_ascii_uppercase();
    let number = query.strip_prefix("0X").map_or_else(|| query.parse(), |digits| i64::from_str_radix(digits, 16));
    let name = query.replace([' ', '-'], "_");
    match number {
        Ok(number) => codes().filter(|code| code.number == number).collect(),
        Err(_) if codes().any(|code| code.name == name) => codes().filter(|code| code.name == name).collect(),
        Err(_) => codes().filter(|code| !name.is_empty() && code.name.contains(&name)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;
    use std::path::Path;

    use super::*;

    fn text_below(path: &Path) -> String {
        match fs::read_dir(path) {
            Ok(entries) => entries.map(|entry| text_below(&entry.unwrap().path())).collect(),
            Err(_) => fs::read_to_string(path).unwrap(),
        }
    }

    /// The result code that a line of C defines, as a macro, a constant or an enumerator.
    fn definition(line: &str) -> Option<(&str, i64)> {
        let line = Some(line.trim()).filter(|line| !line.starts_with(['/', '*']))?;
        let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
        let name =
            words.find(|word| ["ACL_ERROR_", "ACLNN_ERR_", "HCCL_E_"].iter().any(|prefix| word.starts_with(prefix)))?;
        ["#define ", "static const ", name].iter().find(|start| line.starts_with(*start))?;
        Some((name, words.find_map(|word| word.trim_end_matches('U').parse().ok())?))
    }

    #[test]
    fn every_error_in_the_headers_is_explained() {
        let headers = text_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../include"));
        let defined: Vec<_> = headers.lines().filter_map(definition).collect();
        for (name, number) in &defined {
            assert!(codes().any(|code| (code.name, code.number) == (name, *number)), "{name} = {number}");
        }
        for code in codes().filter(|code| code.name.starts_with("ACL_ERROR_")) {
            assert!(defined.contains(&(code.name, code.number)), "{} is in no header", code.name);
        }
    }

    #[test]
    fn every_status_of_tcim_is_explained() {
        let header = text_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../include/tcim/tcim_status.h"));
        let statuses: Vec<_> =
            header.lines().filter_map(|line| line.trim().strip_suffix(',')?.split_once(" = ")).collect();
        assert!(statuses.contains(&("ERR_UNDEFINED", "-1")));
        for (name, number) in statuses {
            assert!(names(number).contains(&format!("TCIM_{name}").as_str()), "{name} = {number}");
        }
    }

    /// The libraries return only named constants, and some of those are in no header.
    #[test]
    fn every_code_in_the_libraries_is_explained() {
        let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let sources = text_below(&crates.join("api")) + &text_below(&crates.join("boundary"));
        let words = sources.split(|c: char| !c.is_alphanumeric() && c != '_');
        let prefixes = ["ACL_ERROR_", "ACLNN_ERR_", "HCCL_E_"];
        let is_code = |word: &&str| prefixes.iter().any(|prefix| word.starts_with(prefix)) && !word.ends_with('_');
        let used: BTreeSet<_> = words.filter(is_code).collect();
        assert!(used.contains("ACLNN_ERR_INNER_FIND_KERNEL_ERROR"));
        for name in used {
            assert!(codes().any(|code| code.name == name), "{name}");
        }
    }

    fn names(query: &str) -> Vec<&'static str> {
        find(query).iter().map(|code| code.name).collect()
    }

    #[test]
    fn a_code_is_found_however_it_is_written() {
        for query in ["107002", " [107002].", "0x1a1fa", "ACL_ERROR_RT_CONTEXT_NULL", "context null"] {
            assert_eq!(names(query), ["ACL_ERROR_RT_CONTEXT_NULL"], "{query}");
        }
        assert_eq!(names("ACL_ERROR_RT_STREAM_CAPTURED"), ["ACL_ERROR_RT_STREAM_CAPTURED"]);
        assert_eq!(names("acl_error_invalid_file"), ["ACL_ERROR_INVALID_FILE"]);
        assert_eq!(names("hccl_e_tcp"), ["HCCL_E_TCP_CONNECT", "HCCL_E_TCP_TRANSFER"]);
        for query in ["", "-2", "107999", "99999999999999999999", "cudaError"] {
            assert!(names(query).is_empty(), "{query}");
        }
    }

    #[test]
    fn every_error_has_one_row_with_a_meaning_and_a_cause() {
        for code in codes() {
            assert_eq!(names(code.name), [code.name]);
            assert!(code.meaning.ends_with('.') && (code.number == 0 || !code.causes.is_empty()), "{}", code.name);
        }
    }
}
