//! The attributes in the vendor's graphs, whose names and texts may be indices into the model's lists.

use std::collections::BTreeMap;

use input::ensure;
use model::ModelError;
use model::wire::{self, Field, Value};

/// Bounds the memory that a damaged file takes.
pub const MAX_ITEMS: usize = 1 << 16;

/// The fields of a message that have this number.
pub fn fields(message: &[u8], number: u32) -> Result<Vec<Field<'_>>, ModelError> {
    let wanted = wire::fields(message).filter(|field| field.as_ref().map_or(true, |field| field.number == number));
    let found = wanted.take(MAX_ITEMS + 1).collect::<Result<Vec<_>, _>>()?;
    ensure!(found.len() <= MAX_ITEMS, "a list has more than {MAX_ITEMS} items");
    Ok(found)
}

/// A nested message or a text, which is empty if it is left out.
pub fn bytes(message: &[u8], number: u32) -> Result<&[u8], ModelError> {
    fields(message, number)?.last().map_or(Ok(&[]), Field::bytes)
}

pub fn texts(message: &[u8], number: u32) -> Result<Vec<&str>, ModelError> {
    fields(message, number)?.iter().map(Field::text).collect()
}

pub fn text(message: &[u8], number: u32) -> Result<&str, ModelError> {
    Ok(texts(message, number)?.pop().unwrap_or_default())
}

pub fn integers(message: &[u8], number: u32) -> Result<Vec<i64>, ModelError> {
    let mut all = Vec::new();
    fields(message, number)?.iter().try_for_each(|field| field.push_integers(&mut all, MAX_ITEMS))?;
    Ok(all)
}

mod field {
    pub const LIST: u32 = 1;
    pub const TEXT: u32 = 2;
    pub const INTEGER: u32 = 3;
    pub const BOOLEAN: u32 = 5;
    pub const NESTED: u32 = 10;
    pub const LISTS: u32 = 14;
}

/// The lists that compressed attributes point into.
#[derive(Default)]
pub struct Dictionary<'a> {
    names: Vec<&'a str>,
    /// For each name, whether its integers stand for texts.
    has_texts: Vec<i64>,
    texts: Vec<&'a [u8]>,
}

impl<'a> Dictionary<'a> {
    pub fn of(model: &Attributes<'a>) -> Result<Self, ModelError> {
        Ok(Self {
            names: texts(model.list("attr_name_enum")?, field::TEXT)?,
            has_texts: integers(model.list("attrs_use_string_value")?, field::BOOLEAN)?,
            texts: fields(model.list("attr_value_enum")?, field::TEXT)?
                .iter()
                .map(Field::bytes)
                .collect::<Result<_, _>>()?,
        })
    }

    /// A key's name, and whether its integers stand for texts.
    fn name(&self, key: &'a [u8]) -> Option<(&'a str, bool)> {
        let [0, digits @ ..] = key else { return Some((str::from_utf8(key).ok()?, false)) };
        let add = |index: usize, &digit: &u8| index.checked_mul(127)?.checked_add(usize::from(digit).checked_sub(1)?);
        let index = digits.iter().rev().try_fold(0, add)?;
        Some((self.names.get(index)?, self.has_texts.get(index) == Some(&1)))
    }
}

pub struct Attributes<'a> {
    /// Each one's message, and whether its integers stand for texts.
    values: BTreeMap<&'a str, (&'a [u8], bool)>,
    dictionary: &'a Dictionary<'a>,
}

impl<'a> Attributes<'a> {
    /// Those in the map that is field `number` of `message`.
    pub fn read(message: &'a [u8], number: u32, dictionary: &'a Dictionary<'a>) -> Result<Self, ModelError> {
        let mut values = BTreeMap::new();
        for entry in fields(message, number)? {
            let (key, value) = (bytes(entry.bytes()?, 1)?, bytes(entry.bytes()?, 2)?);
            values.extend(dictionary.name(key).map(|(name, has_texts)| (name, (value, has_texts))));
        }
        Ok(Self { values, dictionary })
    }

    pub fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    fn get(&self, name: &str) -> (&'a [u8], bool) {
        self.values.get(name).copied().unwrap_or_default()
    }

    fn list(&self, name: &str) -> Result<&'a [u8], ModelError> {
        bytes(self.get(name).0, field::LIST)
    }

    pub fn integer(&self, name: &str) -> Result<Option<i64>, ModelError> {
        Ok(integers(self.get(name).0, field::INTEGER)?.pop())
    }

    pub fn integers(&self, name: &str) -> Result<Vec<i64>, ModelError> {
        integers(self.list(name)?, field::INTEGER)
    }

    /// A list of lists of two.
    pub fn pairs(&self, name: &str) -> Result<Vec<[i64; 2]>, ModelError> {
        let pair = |list: &Field| Ok(integers(list.bytes()?, 1)?.try_into().unwrap_or([0, -1]));
        fields(bytes(self.get(name).0, field::LISTS)?, 1)?.iter().map(pair).collect()
    }

    /// One text or a list of them.
    pub fn texts(&self, name: &str) -> Result<Vec<&'a str>, ModelError> {
        let (value, has_texts) = self.get(name);
        let message = Some(self.list(name)?).filter(|list| !list.is_empty()).unwrap_or(value);
        let look_up = |index: i64| {
            let text = self.dictionary.texts.get(index as usize).and_then(|text| str::from_utf8(text).ok());
            text.ok_or_else(|| ModelError::Invalid(format!("the attribute {name} names a text that is not there")))
        };
        if has_texts {
            integers(message, field::INTEGER)?.into_iter().map(look_up).collect()
        } else {
            texts(message, field::TEXT)
        }
    }

    pub fn text(&self, name: &str) -> Result<&'a str, ModelError> {
        Ok(self.texts(name)?.pop().unwrap_or_default())
    }

    /// The numbers and switches of a nested map, as a text file would spell them.
    pub fn spelled(&self, name: &str) -> Result<Vec<(&'a str, String)>, ModelError> {
        let nested = Self::read(bytes(self.get(name).0, field::NESTED)?, 2, self.dictionary)?;
        let spell = |(key, (value, _)): (&'a str, (&[u8], bool))| match wire::fields(value).next()?.ok()?.value {
            Value::Varint(number) => Some((key, (number as i64).to_string())),
            Value::Fixed32(bits) => Some((key, f32::from_bits(bits).to_string())),
            _ => None,
        };
        Ok(nested.values.into_iter().filter_map(spell).collect())
    }
}
