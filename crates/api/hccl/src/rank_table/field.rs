//! One value of a rank table, read as a given kind. Its errors name the way to it.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::ops::RangeInclusive;

use input::{json, quote, room};
use serde_json::Value;

/// The most that version 2.0 can have, and the limit for the others.
pub const MAX_RANKS: usize = 65_536;

/// Refuses a table with too many ranks, or one whose checks would not fit in memory.
pub fn make_room(ranks: usize) -> Checked<()> {
    if ranks > MAX_RANKS {
        return Err(format!("it has {ranks} ranks, and may have at most {MAX_RANKS}"));
    }
    room::for_tree(ranks * 2048).map_err(|error| error.to_string())
}

/// What a table says of where rank 0 listens.
#[derive(Clone, Copy, Default)]
pub struct RootHint {
    pub address: Option<IpAddr>,
    pub port: Option<u16>,
}

/// A value, with the way to it.
pub struct TableField<'a> {
    path: String,
    value: &'a Value,
}

/// A field's path, and what is wrong with it.
pub type Checked<T> = Result<T, String>;

impl<'a> TableField<'a> {
    pub fn top(value: &'a Value) -> Self {
        Self { path: String::new(), value }
    }

    pub fn error(&self, cause: impl AsRef<str>) -> String {
        format!("{} {}", self.path, cause.as_ref())
    }

    pub fn is_not(&self, allowed: impl AsRef<str>) -> String {
        self.error(format!("is {}, which is not {}", json::brief(self.value), allowed.as_ref()))
    }

    fn child(&self, key: &str) -> String {
        if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) }
    }

    /// An empty string counts as left out.
    pub fn optional(&self, key: &str) -> Option<Self> {
        self.value.get(key).filter(|value| *value != "").map(|value| Self { path: self.child(key), value })
    }

    pub fn required(&self, key: &str) -> Checked<Self> {
        self.optional(key).ok_or_else(|| {
            let hint =
                json::misspelt(self.value, key).map(|given| format!(" (HCCL does not take {} for it)", quote(given)));
            format!("{} is missing or empty{}", self.child(key), hint.unwrap_or_default())
        })
    }

    /// The items of a list, which must have one of these `lengths`.
    pub fn list(&self, lengths: RangeInclusive<usize>) -> Checked<impl ExactSizeIterator<Item = Self> + use<'a>> {
        let items = self.value.as_array().ok_or_else(|| self.is_not("a list"))?;
        if !lengths.contains(&items.len()) {
            return Err(self.error(format!(
                "has {} items, and takes {} to {}",
                items.len(),
                lengths.start(),
                lengths.end()
            )));
        }
        let path = self.path.clone();
        Ok(items.iter().enumerate().map(move |(index, value)| Self { path: format!("{path}[{index}]"), value }))
    }

    /// A list of one or more objects, of which there is at most one for each rank.
    pub fn objects(&self) -> Checked<impl ExactSizeIterator<Item = Self> + use<'a>> {
        if !self.value.as_array().is_some_and(|items| !items.is_empty() && items.iter().all(Value::is_object)) {
            return Err(self.is_not("a list of one or more objects"));
        }
        self.list(1..=MAX_RANKS)
    }

    pub fn text(&self) -> Checked<&'a str> {
        self.value.as_str().ok_or_else(|| self.is_not("a string; HCCL wants numbers in quotes too"))
    }

    pub fn short_text(&self, longest: usize) -> Checked<&'a str> {
        match self.text()? {
            "" => Err(self.error("is empty")),
            text if text.len() > longest => Err(self.error(format!("is longer than {longest} characters"))),
            text => Ok(text),
        }
    }

    pub fn word(&self, words: &[&str]) -> Checked<&'a str> {
        let word = self.value.as_str().filter(|word| words.contains(word));
        word.ok_or_else(|| self.is_not(format!("one of {words:?}")))
    }

    /// As versions 1.0 and 1.2 write it.
    pub fn quoted_number(&self, most: u32) -> Checked<u32> {
        let number = self.text()?.trim().parse().ok().filter(|&number| number <= most);
        number.ok_or_else(|| self.is_not(format!("a whole number from 0 to {most}")))
    }

    /// As version 2.0 writes it.
    pub fn number(&self, range: RangeInclusive<u32>) -> Checked<u32> {
        // HCCL takes 2.0 for 2.
        let number =
            self.value.as_f64().filter(|&number| f64::from(number as u32) == number).map(|number| number as u32);
        let hint = if self.value.is_string() { "; version 2.0 wants numbers without quotes" } else { "" };
        let refusal = || self.is_not(format!("a whole number from {} to {}{hint}", range.start(), range.end()));
        number.filter(|number| range.contains(number)).ok_or_else(refusal)
    }

    /// Adds `key` to `seen`, unless an earlier field had it.
    pub fn unique<K: Ord>(&self, key: K, seen: &mut BTreeMap<K, String>) -> Checked<()> {
        seen.insert(key, self.path.clone()).map_or(Ok(()), |first| Err(self.error(format!("repeats {first}"))))
    }
}
