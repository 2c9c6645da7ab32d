//! A finding as a workflow command, which GitHub Actions shows at its line of the user's sources.

use input::show;

use crate::record::Record;
use crate::{Severity, SourceRoot};

pub fn are_wanted() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&show::escape(text)).replace(':', "%3A").replace(',', "%2C")
}

/// Writes the command to stderr, which the runner reads as it does stdout.
pub fn write(record: &Record, severity: Severity, root: &SourceRoot) {
    crate::stderr::write(&line(record, severity, root));
}

fn line(record: &Record, severity: Severity, root: &SourceRoot) -> String {
    let place = record.place(root).and_then(|frame| Some((frame.file.as_deref()?, frame.line?)));
    let place = place.map(|(file, line)| format!("file={},line={line},", property(&root.shorten(file))));
    let title = property(&format!("npushim: {}", record.title()));
    format!("::{} {}title={title}::{}\n", severity.name(), place.unwrap_or_default(), data(record.text().trim_end()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Operation;
    use crate::stack::Frame;

    #[test]
    fn a_users_text_ends_neither_a_property_nor_the_line() {
        let frame = Frame { file: Some("/top/a,b::c%0A.c".into()), line: Some(7), ..Frame::default() };
        let used = Operation { what: "used".into(), call: "f".into(), stack: vec![frame], ..Operation::default() };
        let message = "x\n::error::y".to_owned();
        let record =
            Record { kind: "race".into(), call: "f".into(), message, operations: vec![used], ..Record::default() };
        assert_eq!(
            line(&record, Severity::Error, &SourceRoot("/top".into())),
            "::error file=a%2Cb%3A%3Ac%250A.c,line=7,title=npushim%3A race in f::\
             race in f: x\\n::error::y%0A  used by f%0A    #0 /top/a,b::c%250A.c:7\n"
        );
    }
}
