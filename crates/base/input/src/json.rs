//! JSON, read as strictly as the vendors read it: a file that they refuse must not pass here.

use serde_json::Value;

use crate::mistake::line_at;
use crate::{name, quote, room, show};

/// A rank table of 100,000 ranks has less than half as many.
const MAX_VALUES: usize = 2_000_000;

/// Takes UTF-8, with a byte order mark or without. `max_depth` is below serde_json's own limit of 128.
///
/// It refuses a text whose tree would not fit in memory, and leaves room for a small struct for each value.
pub fn parse(bytes: &[u8], max_depth: usize) -> Result<Value, String> {
    if bytes.contains(&0) {
        return Err("it has NUL bytes, so it is binary, UTF-16 or UTF-32; save it as UTF-8".to_owned());
    }
    let text = str::from_utf8(bytes)
        .map_err(|error| format!("line {} is not UTF-8; save it as UTF-8", line_at(bytes, error.valid_up_to())))?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let census = Census::of(text);
    if census.depth > max_depth {
        return Err(format!("it nests deeper than {max_depth}"));
    }
    if census.values > MAX_VALUES {
        return Err(format!("it holds more than {MAX_VALUES} values"));
    }
    room::for_tree(census.tree_bytes() + 3 * text.len()).map_err(|error| error.to_string())?;
    serde_json::from_str(text).map_err(|error| format!("it is not JSON: {error}{}", excerpt(text, &error)))
}

/// The text at the error's position, since the cause may be a character that an editor does not show.
fn excerpt(text: &str, error: &serde_json::Error) -> String {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    match line.get(error.column().saturating_sub(1)..) {
        Some(rest) if !rest.is_empty() && !error.is_eof() => format!(", at {}", quote(rest)),
        _ => String::new(),
    }
}

/// What a text's punctuation says of its tree.
#[derive(Default)]
struct Census {
    depth: usize,
    /// Of any kind. An empty list or object counts twice.
    values: usize,
    objects: usize,
}

impl Census {
    fn of(text: &str) -> Self {
        let mut census = Self { values: 1, ..Self::default() };
        let mut open = 0usize;
        let mut in_string = false;
        let mut bytes = text.bytes();
        while let Some(byte) = bytes.next() {
            match byte {
                b'"' => in_string = !in_string,
                b'\\' if in_string => _ = bytes.next(),
                _ if in_string => {}
                b'[' | b'{' => {
                    open += 1;
                    census.depth = census.depth.max(open);
                    census.values += 1;
                    census.objects += usize::from(byte == b'{');
                }
                b']' | b'}' => open = open.saturating_sub(1),
                b',' => census.values += 1,
                _ => {}
            }
        }
        census
    }

    /// The most that the tree takes, apart from its strings' characters. An object starts with room for eleven keys.
    fn tree_bytes(&self) -> usize {
        self.values * 224 + self.objects * 656
    }
}

/// The key of `object` that was meant to be `key`, and differs in letter case, spaces or separators.
pub fn misspelt<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object.as_object()?.keys().map(String::as_str).find(|&given| given != key && name::same(given, key))
}

/// A value inside a message.
pub fn brief(value: &Value) -> String {
    match value {
        Value::String(text) => quote(text),
        Value::Array(items) => if items.is_empty() { "an empty list" } else { "a list" }.to_owned(),
        Value::Object(_) => "an object".to_owned(),
        plain => plain.to_string(),
    }
}

/// The same one line of JSON, with escapes for the control characters that JSON lets stand. TOML takes its strings.
pub fn escape(json: String) -> String {
    if !json.contains(show::is_active) {
        return json;
    }
    json.chars().map(|c| if show::is_active(c) { format!("\\u{:04x}", c as u32) } else { c.into() }).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_refusal_names_its_cause() {
        for (bytes, cause) in [
            (&b"\xff\xfe{\0}\0"[..], "UTF-16 or UTF-32; save it as UTF-8"),
            (b"{\0}\0", "UTF-16 or UTF-32; save it as UTF-8"),
            (b"[\n\"\xbb\xfa\"]", "line 2 is not UTF-8; save it as UTF-8"),
            (b"{\n // mine\n}", r#"it is not JSON: key must be a string at line 2 column 2, at "// mine""#),
            ("{“a”: 1}".as_bytes(), r#"at line 1 column 2, at "“a”: 1}""#),
            ("[\u{a0}1]".as_bytes(), r#"at "\u{a0}1]""#),
            (b"[[[1]]]", "it nests deeper than 2"),
            (&[b'['; 100_000], "it nests deeper than 2"),
        ] {
            let message = parse(bytes, 2).unwrap_err();
            assert!(message.ends_with(cause), "{message}");
        }
        assert_eq!(parse("\u{feff}[[1]]\r\n".as_bytes(), 2), Ok(json!([[1]])));
    }

    #[test]
    fn values_are_counted_before_the_tree_is_built() {
        let unfinished = format!("[{}", "0,".repeat(2_000_000));
        assert_eq!(parse(unfinished.as_bytes(), 2).unwrap_err(), "it holds more than 2000000 values");
        assert!(parse(format!("[\"{unfinished}\"]").as_bytes(), 2).is_ok());
    }

    #[test]
    fn brackets_in_strings_do_not_nest() {
        assert_eq!(parse(br#"[["[{\"[[", "\\"], ["]]"]]"#, 2), Ok(json!([["[{\"[[", "\\"], ["]]"]])));
        assert!(parse(br#"["]]\\", [[1]]]"#, 2).unwrap_err().ends_with("deeper than 2"));
    }

    #[test]
    fn escaping_keeps_the_value() {
        let value = json!({"a\u{9b}": "\x1b\x7f\u{202e}模\\"});
        let text = escape(value.to_string());
        assert_eq!(text, r#"{"a\u009b":"\u001b\u007f\u202e模\\"}"#);
        assert_eq!(parse(text.as_bytes(), 1), Ok(value));
    }
}
