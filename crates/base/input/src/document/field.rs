//! TOML values that know their key and their place.

use std::ops::RangeInclusive;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Mistake, Size, name, quote};

/// One value of a file.
#[derive(Clone)]
pub struct Field<'a> {
    /// With its table, such as `ascend.devices`.
    key: String,
    value: &'a Spanned<DeValue<'a>>,
    source: &'a str,
}

/// The values of `keys` in `table`, which may hold no other key. `prefix` goes before each key in messages.
pub(super) fn fields<'a, const N: usize>(
    table: &'a DeTable<'a>,
    prefix: &str,
    keys: [&str; N],
    source: &'a str,
) -> Result<[Option<Field<'a>>; N], Mistake> {
    let mut found = [const { None }; N];
    let bare = keys.map(|key| key.trim_matches(['[', ']']));
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    for (typed, value) in entries {
        let mistake = |cause| Mistake::at(source, typed.span().start, cause);
        let Some(index) = bare.iter().position(|key| name::same(key, typed.get_ref())) else {
            let place = match prefix.strip_suffix('.') {
                Some(table) => format!("[{table}] takes {}", name::list(keys)),
                None if keys.iter().all(|key| key.starts_with('[')) => {
                    format!("the file takes the tables {}", keys.join(" and "))
                }
                None => format!("the file takes {}", name::list(keys)),
            };
            return Err(mistake(format!("unknown key {}; {place}", quote(typed.get_ref()))));
        };
        let key = format!("{prefix}{}", bare[index]);
        if found[index].is_some() {
            return Err(mistake(format!("{key} is given twice")));
        }
        found[index] = Some(Field { key, value, source });
    }
    Ok(found)
}

impl<'a> Field<'a> {
    pub fn mistake(&self, cause: impl AsRef<str>) -> Mistake {
        Mistake::at(self.source, self.value.span().start, format!("{}: {}", self.key, cause.as_ref()))
    }

    /// A mistake that shows the value and says what it should have been.
    pub fn is_not(&self, allowed: impl AsRef<str>) -> Mistake {
        self.mistake(format!("{} is not {}", quote(self.text()), allowed.as_ref()))
    }

    /// A string's content, or any other value as it was typed.
    pub fn text(&self) -> &'a str {
        self.value.get_ref().as_str().or_else(|| self.source.get(self.value.span())).unwrap_or_default()
    }

    /// As [`Self::text`], for free text such as a path. It refuses a list, a table and bytes that were not UTF-8.
    pub fn string(&self) -> Result<&'a str, Mistake> {
        match self.value.get_ref() {
            DeValue::Array(_) | DeValue::Table(_) => Err(self.is_not("a string")),
            _ if self.text().contains(char::REPLACEMENT_CHARACTER) => Err(self.is_not("UTF-8; save the file as UTF-8")),
            _ => Ok(self.text()),
        }
    }

    pub fn table<const N: usize>(&self, keys: [&str; N]) -> Result<[Option<Self>; N], Mistake> {
        let not_a_table = || self.mistake(format!("must be one table, headed [{}]", self.key));
        let table = self.value.get_ref().as_table().ok_or_else(not_a_table)?;
        fields(table, &format!("{}.", self.key), keys, self.source)
    }

    /// The items of an array; `shape` says what was expected of anything else.
    pub fn items(&self, shape: &str) -> Result<Vec<Self>, Mistake> {
        self.as_array().ok_or_else(|| self.is_not(shape))
    }

    /// The items, if this is an array.
    pub fn as_array(&self) -> Option<Vec<Self>> {
        let items = self.value.get_ref().as_array()?;
        Some(items.iter().map(|value| Self { key: self.key.clone(), value, source: self.source }).collect())
    }

    pub fn integer(&self) -> Option<u64> {
        match self.value.get_ref() {
            DeValue::Integer(integer) => u64::from_str_radix(integer.as_str(), integer.radix()).ok(),
            _ => {
                let text = self.text().trim();
                let whole = text.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
                whole.map_or(text, |(whole, _)| whole).parse().ok()
            }
        }
    }

    /// A whole number within `range`; `noun` says what it counts.
    pub fn number(&self, noun: &str, range: RangeInclusive<u32>) -> Result<u32, Mistake> {
        let number = self.integer().and_then(|number| number.try_into().ok()).filter(|number| range.contains(number));
        number.ok_or_else(|| self.is_not(format!("{noun} from {} to {}", range.start(), range.end())))
    }

    /// A number of bytes within `range`.
    pub fn size(&self, range: RangeInclusive<u64>) -> Result<u64, Mistake> {
        let bytes = self.integer().or_else(|| Size::parse(self.text()).map(|size| size.0));
        bytes.filter(|bytes| range.contains(bytes)).ok_or_else(|| {
            let least = Size(*range.start());
            let most = Size(*range.end());
            self.is_not(format!("a size from {least} to {most}; write a number and a unit, such as \"64GiB\""))
        })
    }
}
