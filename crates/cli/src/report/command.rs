//! `npushim report`.

use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use check::record::Record;
use input::{file, show};

use super::results::{Results, Verdict, command_line};
use super::{document, summary};

const MAX_BYTES: u64 = 512 << 20;

const AFTER_HELP: &str = "\
It is for tests that run without `npushim run`, and for joining the reports of several jobs. A page that is made so has
the findings, but no memory or streams.

Examples:
  NPUSHIM_REPORT=$PWD/findings.jsonl ctest; npushim report findings.jsonl -o findings.sarif
  npushim report a2.jsonl a3.jsonl -o findings.html -o findings.xml";

/// Sum up reports in JSON Lines, and convert them to SARIF, JUnit or HTML
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct ReportCommand {
    /// Reports in JSON Lines
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    /// Write this file: .sarif, .xml (JUnit) or .html; repeat it for several formats
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Show warnings as failures too
    #[arg(long)]
    strict: bool,
}

fn read(path: &Path) -> Result<Vec<Record>> {
    let text = file::read_text(path, "a report", MAX_BYTES).with_context(|| format!("cannot read {path:?}"))?;
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let parse = |(number, line): (u32, &str)| {
        serde_json::from_str(line).map_err(|error| {
            let cause = show::escape(&error.to_string().replace(" line 1 ", " ").chars().take(200).collect::<String>());
            anyhow!("{}:{number}: this is not a finding in JSON Lines: {cause}", show::path(path))
        })
    };
    lines.map(parse).collect()
}

impl ReportCommand {
    pub fn execute(self) -> Result<ExitCode> {
        let outputs = self.output.iter().map(path::absolute).collect::<Result<Vec<_>, _>>().context("bad --output")?;
        outputs.iter().try_for_each(|path| document::check(path))?;
        let command = command_line(self.reports.iter().map(|path| path.to_string_lossy()));
        let mut results = Results { command, status: Some(0), ..Results::default() };
        for path in &self.reports {
            for record in read(path)? {
                let verdict = Verdict::of(record.severity, self.strict);
                results.findings.push((record, verdict));
            }
        }
        summary::print(&results, true);
        document::write_all(&outputs, &results).map(|()| ExitCode::SUCCESS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{junit, sarif};

    const SAMPLE: &str = concat!(
        r#"{"kind":"leak","severity":"warning","message":"m","call":"f","pid":7,"signature":"ab","operations":"#,
        r#"[{"what":"used","call":"f","thread":7,"stack":[{"file":"a.c","line":3,"module":"a","offset":9}]}]}"#,
        "\n",
        r#"{"kind":"hang","severity":"error","call":"f","pid":7,"fault":{"call":"f","stack":["main a.c:3"],"repeat":null}}"#,
        "\n",
    );

    fn texts(path: &Path) -> Result<Vec<String>, String> {
        Ok(read(path).map_err(|error| format!("{error:#}"))?.iter().map(Record::text).collect())
    }

    #[test]
    fn a_report_reads_the_same_however_it_was_saved() {
        let expected = ["leak in f: m\n  used by f, thread 7\n    #0 a.c:3\n", "hang in f: \n"].map(String::from);
        for content in input::testing::resaved(SAMPLE) {
            assert_eq!(input::testing::read(content, texts).unwrap(), expected);
        }
    }

    #[test]
    fn a_damaged_report_is_refused_or_converted() {
        input::testing::fuzz(&[SAMPLE.as_bytes()], "null deadlock race \"rank\":1, \"line\":0,", |path| {
            let records = read(path).map_err(|error| format!("{error:#}"))?;
            let findings = records.into_iter().map(|record| (record, Verdict::Fails)).collect();
            let results = Results { findings, ..Results::default() };
            assert!(sarif::is_ours(sarif::render(&results).unwrap().as_bytes()));
            assert!(junit::render(&results).unwrap().contains(junit::MARK));
            Ok(())
        });
    }
}
