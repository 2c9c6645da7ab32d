//! The tiling keys of an operator's kernel: those of `TILING_KEY_IS`, or those that select a template's arguments.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use input::operator::package::Need;
use input::operator::types;

use crate::notes::{List, number};
use crate::tokens::{Token, closing};

/// What `TILING_KEY_VAR` is, unless the command line defines it.
pub const KEY: &str = "npushim_key";
const MOST_KEYS: usize = 1 << 16;
/// `ASCENDC_TPL_INPUT(0)` and `ASCENDC_TPL_OUTPUT(0)`.
const FIRST_INPUT: u64 = 100_000_000;
const FIRST_OUTPUT: u64 = 900_000_000;

/// What a key means to a kernel that is a template.
#[derive(Clone, Default)]
pub struct Choice {
    pub arguments: Vec<String>,
    /// An `ASCENDC_TPL_` kernel type.
    pub cores: Option<u64>,
    pub tiling: Option<String>,
    pub needs: Vec<Need>,
}

struct Declared {
    kind: String,
    name: String,
    bits: u64,
    values: Vec<u64>,
}

/// The values of a UINT: a form, and then ranges, single values or both.
fn expand(list: &List, numbers: &[u64]) -> Result<Vec<u64>> {
    let (ranges, singles) = match numbers {
        [1, singles @ ..] => Some((&[][..], singles)),
        [0 | 2, count, rest @ ..] => rest.split_at_checked((*count as usize).saturating_mul(2)),
        _ => None,
    }
    .with_context(|| {
        format!("{}: {} needs ASCENDC_TPL_UI_LIST, or as many ranges as it says", list.place(), list.text(1))
    })?;
    let singles = if numbers[0] == 0 { &[] } else { singles };
    let values = ranges.chunks(2).flat_map(|range| range[0]..=range[1]).chain(singles.iter().copied());
    let values: Vec<_> = values.take(MOST_KEYS + 1).collect();
    ensure!(values.len() <= MOST_KEYS, "{}: {} has more than {MOST_KEYS} values", list.place(), list.text(1));
    Ok(values)
}

impl Declared {
    fn new(list: &List) -> Result<Self> {
        let (kind, numbers) = (list.text(0), list.numbers(2)?);
        let (bits, values) = match (&*kind, &numbers[..]) {
            ("number", [bits, rest @ ..]) => (*bits, expand(list, rest)?),
            ("flag", _) => (1, numbers),
            _ => (8, numbers),
        };
        Ok(Self { kind, name: list.text(1), bits, values })
    }

    /// Adds one of its values to a choice, and gives its bits of the key.
    fn choose(&self, value: u64, choice: &mut Choice) -> Option<u64> {
        let index = self.values.iter().position(|&known| known == value)?;
        let argument =
            if self.kind == "type" { types::of(value as u32)?.in_kernel.to_owned() } else { value.to_string() };
        choice.arguments.push(argument);
        if self.kind == "cores" {
            choice.cores = Some(value);
        }
        if let Some(&tied) = self.values.iter().find(|&&known| known >= FIRST_INPUT && self.kind != "number") {
            let is_output = tied >= FIRST_OUTPUT;
            let index = (tied - if is_output { FIRST_OUTPUT } else { FIRST_INPUT }) as usize;
            choice.needs.push(Need { is_output, index, is_format: self.kind == "format", value: value as u32 });
        }
        Some(if self.kind == "number" { index as u64 } else { value })
    }
}

/// The keys of one `ASCENDC_TPL_ARGS_SEL`.
fn select(declared: &[Declared], selection: &List) -> Result<Vec<(u64, Choice)>> {
    let (place, parts) = (selection.place(), selection.lists(0)?);
    let cores = parts.iter().find(|part| part.is("own_cores")).map(|part| part.number(1)).transpose()?;
    let tiling = parts.iter().find(|part| part.is("tiling")).map(|part| part.text(1));
    let (mut keys, mut shift) = (vec![(0, Choice { cores, tiling, ..Choice::default() })], 0u64);
    for parameter @ Declared { name, bits, .. } in declared {
        let part = parts.iter().find(|part| part.text(1) == *name);
        let part = part.with_context(|| format!("{place}: an ASCENDC_TPL_ARGS_SEL says nothing of {name}"))?;
        let values = if part.is("number") { expand(part, &part.numbers(2)?)? } else { part.numbers(2)? };
        ensure!(shift < 64 && shift.saturating_add(*bits) <= 64, "{place}: with {name}, a key has more than 64 bits");
        ensure!(keys.len() * values.len() <= MOST_KEYS, "{place}: it selects more than {MOST_KEYS} keys");
        let mut longer = Vec::new();
        for (key, choice) in keys {
            for &value in &values {
                let mut choice = choice.clone();
                let field = parameter.choose(value, &mut choice);
                let field = field.with_context(|| format!("{place}: {value} is not a declared value of {name}"))?;
                ensure!(u128::from(field) >> bits == 0, "{place}: {value} does not fit the {bits} bits of {name}");
                longer.push((key | field << shift, choice));
            }
        }
        (keys, shift) = (longer, shift + bits);
    }
    Ok(keys)
}

/// Empty if the source declares no template arguments.
pub fn of_template(notes: &[List]) -> Result<BTreeMap<u64, Choice>> {
    let Some(declaration) = notes.iter().rfind(|note| note.is("declared")) else { return Ok(BTreeMap::new()) };
    let declared = declaration.lists(1)?.iter().map(Declared::new).collect::<Result<Vec<_>>>()?;
    let mut keys = BTreeMap::new();
    for note in notes.iter().filter(|note| note.is("selected")) {
        for selection in note.lists(1)? {
            keys.extend(select(&declared, &selection)?);
            ensure!(keys.len() <= MOST_KEYS, "{}: it selects more than {MOST_KEYS} keys", note.place());
        }
    }
    ensure!(!keys.is_empty(), "{}: no ASCENDC_TPL_SEL selects any of these arguments", declaration.place());
    Ok(keys)
}

/// Those of each `TILING_KEY_IS`, or else 0.
pub fn compared(tokens: &[Token]) -> Result<BTreeMap<u64, Choice>> {
    let mut keys = BTreeMap::new();
    for (index, run) in tokens.windows(4).enumerate() {
        if run.iter().map(|token| token.text).eq([KEY, "=", "=", "("]) {
            let key = &tokens[index + 3..=closing(tokens, index + 3).unwrap_or(index + 3)];
            let Token { file, line, .. } = run[0];
            let given = || key.iter().map(|token| token.text).collect::<String>();
            let wrong = || format!("{file}:{line}: TILING_KEY_IS{} needs a number, or a macro for one", given());
            keys.insert(number(key).with_context(wrong)?, Choice::default());
        }
    }
    if keys.is_empty() {
        keys.insert(0, Choice::default());
    }
    Ok(keys)
}
