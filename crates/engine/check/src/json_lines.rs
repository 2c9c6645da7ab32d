//! Files of JSON Lines that several processes add to.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use input::json;
use serde::Serialize;

/// One write to a file opened for appending, so that processes can share it and a crash loses nothing.
pub fn append_line(path: &Path, line: &impl Serialize) -> std::io::Result<()> {
    let text = json::escape(serde_json::to_string(line)?) + "\n";
    OpenOptions::new().append(true).create(true).open(path)?.write_all(text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_stays_one_line_of_plain_json() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "\"}\n\x1b[2J\u{9b}1m\x7f\u{202e}模";
        append_line(file.path(), &text).unwrap();
        let line = std::fs::read_to_string(file.path()).unwrap();
        input::testing::assert_plain(line.strip_suffix('\n').unwrap());
        assert_eq!(serde_json::from_str::<String>(&line).unwrap(), text);
    }
}
